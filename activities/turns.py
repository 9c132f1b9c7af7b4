"""Temporal may give up on an attempt at a stage, and start another, while the first is still making its call.

That happens when the server is away for some seconds, or a worker is held up. The call is being paid for, so the first
attempt goes on, and the second, in whichever worker, waits for it and then finds the work done.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from typing import TypeVar

from temporalio import activity

from activities.llm.throttle import one_of
from novel_store.book import Book
from novel_store.files import make_folder
from novel_store.paths import SCRATCH
from novel_store.work import marked_at
from schemas.workflow import StageInput, Target

_LOCK_FILES = 128
"""Chapters that are this far apart share one, so that a long book has no more of them."""
_LOOK_SECONDS = 0.2

T = TypeVar("T")


class Turns:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._folder = book.root / SCRATCH / "turns"
        # The files may be deleted at any moment, which then matters only between workers.
        self._within: defaultdict[Target, asyncio.Lock] = defaultdict(asyncio.Lock)

    @asynccontextmanager
    async def at(self, due: StageInput) -> AsyncIterator[None]:
        name = due.target % _LOCK_FILES if isinstance(due.target, int) else due.target
        async with self._within[due.target]:
            make_folder(self._folder, self._book.root)  # The lock would make every folder above it.
            lock = None if due.brief else await one_of([self._folder / f"{name}.lock"])
            try:
                yield
            finally:
                if lock:
                    lock.release()

    async def to_its_end(self, target: Target, stage: Awaitable[T]) -> T:
        """A cancellation counts only if the files show that the work has moved on, or the worker is stopping."""
        began_at, task = marked_at(self._book, target), asyncio.ensure_future(stage)
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            while not (task.done() or activity.is_worker_shutdown()) and marked_at(self._book, target) == began_at:
                await asyncio.wait([task], timeout=_LOOK_SECONDS)
            raise
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)
