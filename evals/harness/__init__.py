"""`inkgate eval`: cases run under each condition through the command line, then scored, judged and reported."""
