"""The context compiler: what each role is told about the book, within its budget."""
