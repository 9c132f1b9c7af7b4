"""What an author can do to a book. Every interface calls these."""
