"""The disposable SQLite files: a connection that one reader leaves to the next, and what to do when one fails."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

from novel_store.disk.cache import Cache, stamp_of

_REFUSALS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)

_CACHE_KB = 24_000
_MOST_ROWS = 12_000


def raise_if_disk_refused(error: sqlite3.DatabaseError, path: str) -> None:
    """SQLite reports a full disk as it does a damaged file, but remaking the database would only fail too.

    As an OSError, a command explains it and a stage tries again.
    """
    if getattr(error, "sqlite_errorcode", None) in _REFUSALS:
        raise OSError(f"{path}: {error}") from None


def discard(database: Path) -> None:
    for suffix in ("-journal", ""):
        database.with_name(database.name + suffix).unlink(missing_ok=True)


class Connection(sqlite3.Connection):
    def __init__(self, file: Path, *, frugal: bool = False) -> None:
        file.parent.mkdir(exist_ok=True)
        # One reader has it at a time, but not always on the same thread.
        super().__init__(file, timeout=120, isolation_level=None, check_same_thread=False)
        self._file, self._inode, self._left_as = file, file.stat().st_ino, ""
        self._caches, self._others_changes = Cache(2), 0
        self.rows: dict[int, Any] = {}
        """By id, committed rows that have been read. Whoever changes one through this connection takes it out."""
        self._most_rows = _MOST_ROWS // 8 if frugal else _MOST_ROWS
        self.execute("PRAGMA synchronous = OFF")
        self.execute(f"PRAGMA cache_size = -{_CACHE_KB // 16 if frugal else _CACHE_KB}")

    def __del__(self) -> None:
        with suppress(sqlite3.ProgrammingError):  # It could not be opened, and that has been reported.
            self.close()

    def cache(self, moment: int) -> Cache:
        """The same one, until this connection or any other changes the index."""
        [(others_changes,)] = self.execute("PRAGMA data_version")
        if others_changes != self._others_changes or len(self.rows) > self._most_rows:
            self.rows, self._others_changes = {}, others_changes
        return self._caches.get((moment, self.total_changes, others_changes), lambda: Cache(16))

    def rest(self) -> bool:
        """End any transaction, and say whether it may stay open. On Windows nobody could then delete the file."""
        with suppress(sqlite3.Error, OSError):
            self.rollback()
            self._left_as = stamp_of(self._file.stat())
            return os.name == "posix"
        return False

    def undisturbed(self) -> bool:
        """Whether nobody has deleted, replaced or written to the file while it rested."""
        with suppress(OSError):
            stat = self._file.stat()
            return (stat.st_ino, stamp_of(stat)) == (self._inode, self._left_as)
        return False
