"""The work of each stage, as Temporal activities."""
