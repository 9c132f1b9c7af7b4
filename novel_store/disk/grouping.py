"""Several atomic writes at once. Most of a write is waiting for the disk, and those waits can overlap.

Each file is still synced before it takes its name, and they take their names in the order in which they were written.
So a death or an error leaves just what the same writes would have left one by one: the first few, each whole.
"""

import errno
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import NamedTuple

from novel_store.disk import files
from novel_store.disk.cache import stamp_at


class _Write(NamedTuple):
    path: Path
    partial: Future[Path]
    may_lag: bool
    replaces: str
    """The stamp of the file that was there when the write was asked for."""


_THREADS = 6
_FENCE = None
_Queue = deque[_Write | None]
_open: ContextVar[_Queue | None] = ContextVar("group", default=None)


@contextmanager
def together() -> Iterator[None]:
    """Group the writes in a block, which must not read them back. A block inside another joins it."""
    if _open.get() is not None:
        yield
        return
    token = _open.set(queue := _Queue())
    try:
        yield
    finally:
        _open.reset(token)
        _finish(queue)


def write(path: Path, content: str | bytes, *, may_lag: bool = False, within: Path | None = None) -> None:
    if (queue := _open.get()) is None:
        files.write_atomically(path, content, may_lag=may_lag, within=within)
    else:
        replaces = stamp_at(path)
        queue.append(_Write(path, _threads().submit(files.write_beside, path, content, within), may_lag, replaces))


def write_in_bulk(contents: dict[Path, bytes], within: Path) -> None:
    """Each is whole or absent after a death. A power cut may leave any empty, for the caller to write again."""
    for path, content in contents.items():
        files.put_in_place(files.write_beside(path, content, within, durable=False), path)
    shares = (list(contents)[first::_THREADS] for first in range(_THREADS))
    list(_threads().map(files.sync_files, shares))
    _sync({path.parent for path in contents})


def fence() -> None:
    """Not even a power cut may keep a later write and lose an earlier one, unless that one may lag."""
    if queue := _open.get():
        queue.append(_FENCE)


def flush() -> None:
    """Finish the writes so far, so that they can be read."""
    if queue := _open.get():
        _finish(queue)


def _finish(queue: _Queue) -> None:
    folders, ours = set[Path](), set[Path]()
    try:
        while queue:
            if (due := queue[0]) is _FENCE:
                _sync(folders)
            else:
                partial = due.partial.result()
                # Whoever asked for the write had looked for a hand edit, and there is time for one since.
                if due.path not in ours and stamp_at(due.path) != due.replaces:
                    raise OSError(errno.EBUSY, "It was changed while Inkgate was writing it", str(due.path))
                files.put_in_place(partial, due.path)
                ours.add(due.path)
                if not due.may_lag:
                    folders.add(due.path.parent)
            queue.popleft()
    finally:
        while queue:
            if dropped := queue.pop():
                with suppress(OSError):
                    dropped.partial.result().unlink()
        _sync(folders)


def _sync(folders: set[Path]) -> None:
    if folders:
        first, *others = folders
        syncing = _threads().map(files.sync_folder, others)
        files.sync_folder(first)
        list(syncing)
        folders.clear()


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_THREADS, "write")
