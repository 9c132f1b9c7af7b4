"""Story state: the fold of approved deltas, indexed so that it can be read as of any chapter."""
