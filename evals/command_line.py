"""How the harness, the storm and the benchmarks run the product: as an author would, in a process of its own."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path

_IN_TURN = """
import json, sys
from inkgate.cli.main import main
for words in sys.argv[1:]:
    try:
        main(json.loads(words))
    except SystemExit as end:
        if end.code:
            raise
"""


def inkgate_command(root: Path, *words: object) -> list[str]:
    # -P keeps the current folder, which may be a book, off the import path.
    return [sys.executable, "-P", "-m", "inkgate", "--root", str(root), *map(str, words)]


def inkgate_commands(commands: Iterable[Iterable[object]]) -> list[str]:
    """One process that runs them in turn, so that Python starts only once. It ends at the first that fails."""
    return [sys.executable, "-P", "-c", _IN_TURN, *(json.dumps(list(map(str, words))) for words in commands)]
