"""The engine: the Temporal server, the connection to it, and the worker processes."""
