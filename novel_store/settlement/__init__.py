"""Making an approved chapter part of the book, and what a new version of one breaks."""
