"""What the disposable SQLite files have in common."""

import sqlite3
from pathlib import Path

_REFUSALS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)


def raise_if_disk_refused(error: sqlite3.DatabaseError, path: str) -> None:
    """SQLite reports a full disk as it does a damaged file, but remaking the database would only fail too.

    As an OSError, a command explains it and a stage tries again.
    """
    if getattr(error, "sqlite_errorcode", None) in _REFUSALS:
        raise OSError(f"{path}: {error}") from None


def discard(database: Path) -> None:
    for suffix in ("-journal", ""):
        database.with_name(database.name + suffix).unlink(missing_ok=True)
