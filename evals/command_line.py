"""How the harness, the storm and the benchmarks run the product: as an author would, in a process of its own."""

import sys
from pathlib import Path


def inkgate_command(root: Path, *words: object) -> list[str]:
    # -P keeps the current folder, which may be a book, off the import path.
    return [sys.executable, "-P", "-m", "inkgate", "--root", str(root), *map(str, words)]
