"""The prompts: a short file for each role, in each language."""
