"""A folder of books that `inkgate worker --shelf` serves, perhaps from several machines, and who may write in them.

The first worker marks the folder. From then on, any process that writes one of its books does so under a lease.
"""

import errno
import json
import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import platformdirs

from novel_store.book import paths
from novel_store.disk.files import sync_folder, to_json, write_atomically
from novel_store.disk.leases import Fenced, Lease
from novel_store.disk.presence import Presence
from schemas.base import sha256
from schemas.errors import InkgateError
from schemas.words import _

MARK = ".inkgate-shelf"
SETTINGS = f"{MARK}/shelf.json"
LEASES = f"{paths.SCRATCH}/leases"
TAKEOVER_SECONDS = 15
LOCK_SECONDS = 30
_APART = "apart"
_TRY_SECONDS = 0.01
_TRIES_TO_AN_EVICTION = 25


@dataclass(frozen=True)
class ServedShelf:
    root: Path
    id: str
    """The same on every machine, wherever the folder is mounted."""
    presence: Presence

    @property
    def indexes(self) -> Path:
        """On this machine's own disk, since SQLite is not safe on a network share."""
        moved = os.environ.get("INKGATE_HOME")
        own = Path(moved).expanduser().resolve() if moved else platformdirs.user_cache_path("inkgate", appauthor=False)
        return own / "indexes" / sha256(f"{self.id}:{self.root}")[:12]

    def lease(self, root: Path, name: str) -> Lease:
        return Lease(root, root / LEASES / name, self.presence)


def mark_shelf(folder: Path, takeover_seconds: float = TAKEOVER_SECONDS) -> ServedShelf:
    """Of two workers that start at once, one makes the mark, and both read it."""
    if not (folder / MARK).exists():
        offer = folder / f"{MARK}-{os.urandom(6).hex()}"
        settings = offer / Path(SETTINGS).name
        write_atomically(settings, to_json({"id": os.urandom(6).hex(), "takeover_seconds": takeover_seconds}))
        try:
            offer.rename(folder / MARK)
        except OSError:
            with suppress(FileNotFoundError):
                settings.unlink()
                offer.rmdir()
        sync_folder(folder)
    if not (shelf := shelf_at(folder)):
        raise _damaged(folder)
    return shelf


def shelf_at(folder: Path) -> ServedShelf | None:
    try:
        stat = os.stat(f"{folder}{os.sep}{SETTINGS}")  # noqa: PTH116
    except (FileNotFoundError, NotADirectoryError):
        return None
    return _read(folder, stat.st_mtime_ns, os.getpid())


def shelf_around(root: Path) -> ServedShelf | None:
    """The shelf that a book stands on. A hidden folder is no book of a shelf's."""
    if root.name.startswith(".") or not (shelf := shelf_at(root.parent)):
        return None
    is_apart = (root / LEASES / _APART).exists() and not shelf.lease(root, _APART).is_abandoned()
    return None if is_apart else shelf


@contextmanager
def kept_apart(root: Path) -> Iterator[None]:
    """Meanwhile, a new book has a worker of its own wherever it stands: the shelf's would call their own models."""
    with ExitStack() as held:
        if (shelf := shelf_around(root)) and (lease := shelf.lease(root, _APART)).take():
            held.callback(lease.release)
        yield


@lru_cache(maxsize=64)
def _read(folder: Path, _written_at: int, _process: int) -> ServedShelf:
    try:
        settings = json.loads((folder / SETTINGS).read_bytes())
        if re.fullmatch("[0-9a-f]+", settings["id"]) and 0 < settings["takeover_seconds"] <= 600:
            return ServedShelf(folder, settings["id"], Presence(folder / MARK / "alive", settings["takeover_seconds"]))
    except (ValueError, TypeError, KeyError):
        pass
    raise _damaged(folder)


def _damaged(folder: Path) -> InkgateError:
    return InkgateError(
        _(
            "{file} is damaged. Stop the shelf's workers, delete the folder {mark}, and start them again.",
            file=folder / SETTINGS,
            mark=MARK,
        )
    )


class _Held(threading.local):
    def __init__(self) -> None:
        self.locks: dict[Path, Lease] = {}


_held = _Held()
_stage: ContextVar[Lease | None] = ContextVar("stage", default=None)


def held_lock(root: Path) -> Lease | None:
    return _held.locks.get(root)


@contextmanager
def shelf_lock(root: Path) -> Iterator[Lease | None]:
    """Hold the lock of a book on a served shelf. For any other book, this does nothing."""
    if (lease := held_lock(root)) or not (shelf := shelf_around(root)):
        if not lease and _stage.get():
            raise FileNotFoundError(errno.ENOENT, "The shelf has gone from under its worker", str(root.parent / MARK))
        yield lease
        return
    _wait_for(lease := shelf.lease(root, "book"), patient=bool(shelf.presence.worker))
    _held.locks[root] = lease
    try:
        require_the_stage()
        yield lease
    finally:
        del _held.locks[root]
        lease.release()


def _wait_for(lease: Lease, *, patient: bool) -> None:
    """Tries are counted, and not seconds, which also pass while this process is paused."""
    tries = 0
    while not lease.take():
        if tries % _TRIES_TO_AN_EVICTION == 0:
            lease.evict()
        if (tries := tries + 1) > LOCK_SECONDS / _TRY_SECONDS and not patient:
            raise long_wait()
        time.sleep(_TRY_SECONDS)


def long_wait() -> InkgateError:
    return InkgateError(
        _(
            "Another command has been writing to this book for {lock_seconds} s. Try again when it ends.",
            lock_seconds=LOCK_SECONDS,
        )
    )


@contextmanager
def in_stage(lease: Lease | None) -> Iterator[None]:
    """The book's lock is refused here once this lease has been taken away.

    That is done only under the book's lock, so it cannot come between the check and a write that succeeds.
    """
    token = _stage.set(lease)
    try:
        yield
    finally:
        _stage.reset(token)


def has_lost_the_stage() -> bool:
    return bool((lease := _stage.get()) and not lease.is_held())


def require_the_stage() -> None:
    if has_lost_the_stage():
        raise Fenced
