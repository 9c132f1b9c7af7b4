"""Studying a reference novel: what is kept of it, and what its chapters add up to."""
