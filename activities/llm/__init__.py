"""Model backends, and the rules that every reply must pass."""
