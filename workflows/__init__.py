"""Temporal workflows: control flow only."""
