"""Temporal may give up on an activity, and start it again, while the first attempt is still making its call.

That happens when the server is away for a while, or a worker is held up. The call is being paid for, so the first
attempt goes on, and the second, in whichever worker, waits for it and then finds the reply on record. On a shelf it
waits only while the first one's worker is heard from, and then shuts that one out.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import quote
from weakref import WeakValueDictionary

from activities.llm.throttle import one_of
from novel_store.book.folder import Book
from novel_store.book.paths import SCRATCH
from novel_store.book.served_shelf import in_stage, shelf_around
from novel_store.disk.files import make_folder
from novel_store.disk.leases import Lease
from schemas.workflow import StageInput

_POLL_SECONDS = 0.1
_CHAPTERS = 128
"""Chapters that are this far apart share their lock files, so that a long book has no more of them."""


class StageLocks:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._folder = book.root / SCRATCH / "stages"
        # The files may be deleted at any moment, which then matters only between workers.
        self._within = WeakValueDictionary[str, asyncio.Lock]()

    @asynccontextmanager
    async def holding(self, given: StageInput) -> AsyncIterator[None]:
        words = [str(given.target), *given.call.split()]
        name = "-".join(str(int(word) % _CHAPTERS) if word.isdecimal() else word for word in words)
        async with self._within.setdefault(name, asyncio.Lock()):
            if shelf := shelf_around(self._book.root):
                async with self._leased(shelf.lease(self._book.root, f"stage-{quote(name, safe='')}")):
                    yield
                return
            if given.local and not given.call:
                yield
                return
            make_folder(self._folder, self._book.root)  # The lock would make every folder above it.
            lock = await one_of([self._folder / f"{name}.lock"])
            try:
                yield
            finally:
                lock.release()

    @asynccontextmanager
    async def _leased(self, lease: Lease) -> AsyncIterator[None]:
        while not lease.take():
            if lease.is_abandoned():
                with self._book.lock():
                    lease.evict()
            await asyncio.sleep(_POLL_SECONDS)
        try:
            with in_stage(lease):
                yield
        finally:
            lease.release()
