"""Batches: their files, and what each does next."""
