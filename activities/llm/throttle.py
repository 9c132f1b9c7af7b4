"""An endpoint's or a program's limits. All of a user's books share them, through locks that die with a process."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import cycle
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from schemas.base import sha256
from schemas.user_config import Command, Endpoint

_POLL_SECONDS = 0.02


@asynccontextmanager
async def throttled(endpoint: Endpoint | Command | None, state: Path | None) -> AsyncIterator[None]:
    if not (endpoint and state and (endpoint.concurrency or endpoint.requests_per_minute)):
        yield
        return
    folder = state / "endpoints" / endpoint_key(endpoint)
    folder.mkdir(parents=True, exist_ok=True)
    slot = await one_of([folder / f"{n}.lock" for n in range(endpoint.concurrency)]) if endpoint.concurrency else None
    try:
        if endpoint.requests_per_minute:
            await _space_out(folder, 60 / endpoint.requests_per_minute)
        yield
    finally:
        if slot:
            slot.release()


def endpoint_key(endpoint: Endpoint | Command) -> str:
    return sha256(endpoint.base_url.rstrip("/") if isinstance(endpoint, Endpoint) else " ".join(endpoint.run))[:16]


async def one_of(files: list[Path]) -> BaseFileLock:
    """Wait until any of these can be locked."""
    turns = cycle(files)
    while True:
        for _ in files:
            with suppress(Timeout):
                (lock := FileLock(next(turns), thread_local=False)).acquire(blocking=False)
                return lock
        await asyncio.sleep(_POLL_SECONDS)


async def _space_out(folder: Path, seconds: float) -> None:
    lock, last = await one_of([folder / "pace.lock"]), folder / "last"
    try:
        with suppress(OSError, ValueError):
            await asyncio.sleep(min(seconds, float(last.read_text()) + seconds - time.time()))
        last.write_text(repr(time.time()))
    finally:
        lock.release()
