"""Opening a book, migrating an old one, and `diagnose` and `repair`."""
