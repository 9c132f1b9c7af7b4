"""Timings. Run each with `python -m evals.benchmarks.NAME`."""
