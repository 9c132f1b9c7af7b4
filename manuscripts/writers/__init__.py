"""Writing a book out, in each format."""
