"""The record of model calls, and what they cost."""
