"""Changing a chapter that others have been built on."""
