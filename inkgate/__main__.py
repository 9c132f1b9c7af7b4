"""`python -m inkgate`."""

from inkgate.cli.main import main

main()
