"""Answering the author's questions: what the model may see, the evidence, and the check on its quotes."""
