"""The book folder: what is in it, and the only code that writes to it."""
