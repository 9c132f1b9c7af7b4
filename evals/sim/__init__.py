"""A simulated model on the OpenAI protocol. It proves the engine, never the writing."""
