"""The books that a shelf's worker has open. One is opened by its first activity, and closed when it has had none."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path
from typing import TypeVar

import structlog
from filelock import BaseFileLock, FileLock, Timeout
from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.llm.models import Models
from activities.llm.shelf_limits import ShelfLimits
from activities.open_book import OpenBook
from activities.running import BookThread, RunningActivities
from activities.turns import Turns
from novel_store.book.folder import Book, is_book
from novel_store.book.served_shelf import ServedShelf, shelf_around, shelf_at
from schemas.user_config import UserConfig
from workers.identity import shelved_name, shelved_workflow_id

T = TypeVar("T")

_IDLE_SECONDS = 60
_MOST_IDLE = 50
_TRIES_FOR_A_BOOK = 6
"""A share may hide a book for a moment, or show a new one to this machine a little later than to another."""
_LULL = timedelta(seconds=5)


def names_on(shelf: ServedShelf) -> Iterator[str]:
    for entry in shelf.root.iterdir():
        with suppress(OSError):
            if _is_shelved(shelf, entry.name):
                yield entry.name


def _is_shelved(shelf: ServedShelf, name: str) -> bool:
    return _is_a_place_on(shelf, name) and is_book(root := shelf.root / name) and shelf_around(root) is not None


def _is_a_place_on(shelf: ServedShelf, name: str) -> bool:
    """Only a folder that is directly in the shelf's: no path, and no link."""
    if not (name.isprintable() and name == Path(name).name and name[:1] not in ("", ".")):
        return False
    return (root := shelf.root / name).resolve() == root


class OpenBooks:
    def __init__(self, shelf: ServedShelf, config: UserConfig) -> None:
        self.running = RunningActivities()
        self._shelf = shelf
        self.config = config
        self._limits, self.turns = ShelfLimits(shelf), Turns()
        self.indexes, self._own_indexes = _free_folder(shelf.indexes)
        self._open: dict[str, OpenBook] = {}
        self._used_at: dict[str, float] = {}
        self._last_task = datetime.now(UTC), -math.inf
        """When Temporal handed it out, by Temporal's clock, and when it came here."""

    def current(self) -> OpenBook:
        """Anyone who can reach Temporal can start a workflow, under any id."""
        name = shelved_name(self._shelf, (info := activity.info()).workflow_id or "")
        if not info.is_local:
            self._last_task = info.started_time, time.monotonic()
        if not shelf_at(self._shelf.root):
            raise ApplicationError("The shelf is out of this worker's reach", type="OSError")
        if not _is_shelved(self._shelf, name):
            is_final = not _is_a_place_on(self._shelf, name) or info.attempt >= _TRIES_FOR_A_BOOK
            raise ApplicationError("There is no such book on the shelf", type="book", non_retryable=is_final)
        structlog.contextvars.bind_contextvars(book=name)
        return self._opened(name)

    def may_yet_receive(self, handed_out: datetime) -> bool:
        """Tasks come nearly in order, and an overloaded worker may still be receiving earlier ones."""
        last, came_at = self._last_task
        return time.monotonic() - came_at < _LULL.total_seconds() and last < handed_out + _LULL

    async def ask(self, name: str, question: Callable[[Book], T]) -> T:
        """On the book's own thread."""
        opened = self._opened(name)
        return await opened.thread.ask(partial(question, opened.book))

    def _opened(self, name: str) -> OpenBook:
        if name not in self._open:
            book = Book(self._shelf.root / name, indexes=self.indexes, frugal=True)
            models = Models(book, self.config, self._limits)
            thread = BookThread(self.running, self.turns.event_loop())
            self._open[name] = OpenBook(book, models, thread, partial(shelved_workflow_id, self._shelf, name))
        self._used_at[name] = time.monotonic()
        return self._open[name]

    async def close_the_idle(self) -> None:
        """One that holds a reply which the disk would not take is not idle."""
        idle = [name for name, each in self._open.items() if each.thread.is_idle and not each.models.unrecorded]
        idle.sort(key=lambda name: -self._used_at[name])
        old = [name for name in idle[:_MOST_IDLE] if time.monotonic() - self._used_at[name] > _IDLE_SECONDS]
        await self._close([*old, *idle[_MOST_IDLE:]])

    async def close_all(self) -> None:
        await self._close(list(self._open))

    async def _close(self, names: list[str]) -> None:
        for name in names:
            del self._used_at[name]
        await asyncio.gather(*[self._open.pop(name).close() for name in names])


def _free_folder(indexes: Path) -> tuple[Path, BaseFileLock]:
    """A process that is paused keeps its locks on a database, so no two workers of a machine share their indexes."""
    for number in count(1):
        with suppress(Timeout):
            (lock := FileLock(indexes / f"worker-{number}.lock")).acquire(blocking=False)
            break
    return indexes / f"worker-{number}", lock
