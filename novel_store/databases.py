"""SQLite reports a full disk in the same way as a damaged file, and the two need opposite cures."""

import sqlite3

_REFUSALS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)


def raise_if_disk_refused(error: sqlite3.DatabaseError, path: str) -> None:
    """As an OSError, a command explains it and a stage tries again. Remaking the database would only fail too."""
    if getattr(error, "sqlite_errorcode", None) in _REFUSALS:
        raise OSError(f"{path}: {error}") from None
