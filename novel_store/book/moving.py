"""Finding a book's folder again after it has been moved or renamed."""

import os
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

from novel_store.book.folder import is_book


@contextmanager
def following(root: Path) -> Iterator[Callable[[], Path | None]]:
    """Yield a way to ask where the folder has gone: None if it is still there, deleted, or on another disk."""
    if os.name != "posix":  # Windows will not move a folder in which a stage holds its lock.
        yield lambda: None
        return
    folder = os.open(root, os.O_RDONLY)

    def moved_to() -> Path | None:
        with suppress(OSError):
            if os.path.samestat(os.fstat(folder), root.stat()):
                return None
        # The one way to have the path of an open folder that Linux and macOS share.
        with suppress(OSError), chdir(folder):
            return now if is_book(now := Path.cwd()) else None
        return None

    try:
        yield moved_to
    finally:
        os.close(folder)
