"""What each role is told about the book."""
