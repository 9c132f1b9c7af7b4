"""Files: atomic writes, and reading what authors type. It knows nothing of a book's layout."""
