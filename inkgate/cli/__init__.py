"""The command line: parses arguments, calls an author operation, prints the result."""
