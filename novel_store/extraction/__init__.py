"""The state, style and contradictions of a book that is already written."""
