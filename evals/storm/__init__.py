"""The parts of the crash storm, which `evals.benchmarks.storm` runs."""
