"""Reading a book that is already written: its state, its style and its contradictions."""
