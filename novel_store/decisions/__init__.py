"""Checking and recording the author's decisions, and those that a batch takes in their name."""
