"""What measures Inkgate from outside: the simulated model, the eval harness and the benchmarks."""
