"""The plan above chapters."""
