"""An answer that is kept on disk, and holds for as long as every file and folder that it came from stays the same.

Recalling one is worth while only if it is quick, so this imports none of the book's models.
"""

import hashlib
import json
import math
import os
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR
from typing import Any

from novel_store.disk.cache import stamp_of


class Sources:
    """What an answer is being worked out from. Each path is noted before it is read."""

    def __init__(self, root: Path, began: int) -> None:
        """`began` is the present, in nanoseconds by the clock of the disk that holds `root`."""
        self._root, self._began = root, began
        self._states: dict[str, str | None] = {}

    def note(self, path: str) -> None:
        """A folder stands for the names in it, and for the files directly in it."""
        if path not in self._states:
            self._states[path] = _state(self._root / path, self._began)

    def record(self, answer: object) -> str | None:
        """What `recall` reads, or None if a source was too new to be trusted."""
        if None in self._states.values():
            return None
        return json.dumps({"maker": _maker(self._root), "sources": self._states, "answer": answer})


def recall(root: Path, name: str) -> Any:
    """The answer in this file, or None if there is none that still holds."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        record = json.loads((root / name).read_bytes())
        unchanged = (_state(root / path) == state for path, state in record["sources"].items())
        if record["maker"] == _maker(root) and all(unchanged):
            return record["answer"]
    return None


def _maker(root: Path) -> list[str]:
    """A record that came with a copy of the book, or from another installation, is not ours."""
    return [str(root), __file__, stamp_of(Path(__file__).stat())]


def _state(path: Path, began: float = math.inf) -> str | None:
    """None if it changed in the tick of the disk's clock in which the work began: a second change might not show."""
    try:
        found, names = [path.stat()], []
        if S_ISDIR(found[0].st_mode):
            with os.scandir(path) as listing:
                entries = list(listing)
            names, found = [entry.name for entry in entries], [entry.stat() for entry in entries if entry.is_file()]
    except OSError as error:
        return f"error {error.errno}"
    if any(stat.st_mtime_ns >= began or stat.st_ctime_ns >= began for stat in found):
        return None
    return hashlib.sha256(ascii([names, *map(stamp_of, found)]).encode()).hexdigest()
