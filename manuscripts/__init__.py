"""Text, Markdown, EPUB and DOCX, to and from chapters. It knows nothing of books."""
