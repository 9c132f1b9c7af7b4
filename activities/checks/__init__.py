"""Pure functions that judge a text, or a model's claims about it."""
