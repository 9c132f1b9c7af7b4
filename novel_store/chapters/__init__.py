"""A chapter's journal, and the drafts, reports and position that follow from it."""
