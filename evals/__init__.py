"""What measures Inkgate from outside: the simulated model and the benchmarks."""
