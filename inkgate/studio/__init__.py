"""The studio: a local page for reading, deciding and asking. It calls the same operations as the command line."""
