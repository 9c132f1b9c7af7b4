"""The book's folder: its paths, settings, set-up and lock, and who may write where."""
