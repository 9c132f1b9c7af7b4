"""Reading a book that is already written: what is extracted from it, and what an audit finds."""
