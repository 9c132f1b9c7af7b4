"""Manuscripts: reading the file that an author has, taking it into a book, and writing the book out again."""
