"""An endpoint's limits, and its pause after a 429, for all the books and all the workers of a shelf.

A worker's calls wait in one line for each endpoint, in which a book has one place at a time. The head of each worker's
line then competes for the leases in the shelf's folder. The lines have a thread of their own, so that a book whose
thread is busy holds up no other.
"""

import asyncio
import os
import threading
from collections import defaultdict
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

from activities.llm.failures import LONGEST_RETRY_AFTER, CallFailed
from activities.llm.throttle import endpoint_key
from novel_store.book.served_shelf import MARK, ServedShelf
from novel_store.disk.files import make_folder
from novel_store.disk.leases import Fenced, Lease
from schemas.user_config import Command, Endpoint

_POLL_SECONDS = 0.02
_POLLS_TO_AN_EVICTION = 25
_PAUSE_SECONDS = 1
"""After a 429 that does not say how long."""


class ShelfLimits:
    def __init__(self, shelf: ServedShelf) -> None:
        self._root = shelf.root / MARK
        self._presence = shelf.presence
        self._lines = defaultdict[Path, asyncio.Lock](asyncio.Lock)
        self._places = WeakValueDictionary[tuple[Path, str], asyncio.Lock]()
        self._shares = WeakValueDictionary[tuple[Path, str], asyncio.Semaphore]()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="limits", daemon=True).start()

    @asynccontextmanager
    async def throttled(self, endpoint: Endpoint | Command, book: str) -> AsyncIterator[None]:
        folder, admitted = self._root / "endpoints" / endpoint_key(endpoint), Future[None]()
        admitted.set_running_or_notify_cancel()
        holding = asyncio.run_coroutine_threadsafe(self._hold(endpoint, folder, book, admitted), self._loop)
        try:
            await asyncio.wrap_future(admitted)
            yield
        except CallFailed as failure:
            if (failure.cause, failure.status) == ("transient", 429):
                self._pause(folder, min(failure.retry_after or _PAUSE_SECONDS, LONGEST_RETRY_AFTER))
            raise
        finally:
            holding.cancel()

    async def _hold(self, endpoint: Endpoint | Command, folder: Path, book: str, admitted: Future[None]) -> None:
        """Wait for the call's turn, and keep its slot until cancelled."""
        async with AsyncExitStack() as held:
            try:
                if slots := endpoint.concurrency:  # No book takes the last one, in case its calls hang.
                    share = self._shares.setdefault((folder, book), asyncio.Semaphore(max(1, slots - 1)))
                    await held.enter_async_context(share)
                async with self._places.setdefault((folder, book), asyncio.Lock()), self._lines[folder]:
                    await self._admit(endpoint, folder, held)
            except Exception as error:
                admitted.set_exception(error)
            else:
                admitted.set_result(None)
                await asyncio.Event().wait()

    async def _admit(self, endpoint: Endpoint | Command, folder: Path, held: AsyncExitStack) -> None:
        slot = None
        while True:
            if endpoint.concurrency and not (slot and slot.is_held()):  # It is lost if this process was paused.
                slot = await self._one_of([folder / f"slot-{number}" for number in range(endpoint.concurrency)])
                held.callback(slot.release)
            wait = self._paused_for(folder)
            if not wait and endpoint.requests_per_minute:
                wait = await self._too_early_by(folder, 60 / endpoint.requests_per_minute)
            if not wait:
                return
            await asyncio.sleep(wait)

    async def _one_of(self, locks: list[Path]) -> Lease:
        leases = [Lease(self._root, lock, self._presence) for lock in locks]
        while True:
            for __ in range(_POLLS_TO_AN_EVICTION):
                if lease := next((each for each in leases if each.take()), None):
                    return lease
                await asyncio.sleep(_POLL_SECONDS)
            for lease in leases:
                lease.evict()

    async def _too_early_by(self, folder: Path, spacing: float) -> float:
        """Nothing, once this call has been noted as the last to begin."""
        lease, last = await self._one_of([folder / "pace"]), folder / "last"
        try:
            with suppress(FileNotFoundError, ValueError):
                if 0 < (early := float(last.read_text()) + spacing - self._presence.now()) < spacing + 1:
                    return early
            lease.write(last, repr(self._presence.now()), may_lag=True)
        except Fenced:
            return spacing
        finally:
            lease.release()
        return 0

    def _pause(self, folder: Path, seconds: float) -> None:
        """Each pause is a file that is named for its end, so that a short one never replaces a long one."""
        with suppress(OSError):
            make_folder(folder / "pauses", self._root)
            (folder / "pauses" / str(round(1000 * (self._presence.now() + seconds)))).touch()

    def _paused_for(self, folder: Path) -> float:
        longest = 0.0
        with suppress(FileNotFoundError):
            for name in filter(str.isdecimal, os.listdir(folder / "pauses")):  # noqa: PTH208
                if 0 < (left := int(name) / 1000 - self._presence.now()) < LONGEST_RETRY_AFTER + 1:
                    longest = max(longest, left)
                else:
                    (folder / "pauses" / name).unlink(missing_ok=True)
        return longest
