"""Guests' comments and votes. Nothing that builds a prompt, an index or an export imports this."""
