"""Changes that reach through the whole book at once: a new name, and a chapter more or less."""
