"""What the page asks of the book: a module for each of its parts."""
