"""Reading an EPUB."""
