"""Importing a manuscript into a book, and choosing what an export holds."""
