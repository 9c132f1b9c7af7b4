"""How many calls an endpoint will take at once, learnt from its refusals."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from activities.llm.failures import LONGEST_RETRY_AFTER, CallFailed

T = TypeVar("T")

_MOST_AT_ONCE = 32
_GAIN = 0.25
"""Four replies in a row earn room for one more call."""


class Crowding:
    """A call that gets a 429 while others are in flight has not failed: it takes its turn after them."""

    def __init__(self) -> None:
        self._room: float = _MOST_AT_ONCE
        self._in_flight = 0
        self._ended = asyncio.Event()

    async def in_turn(self, call: Callable[[], Awaitable[T]]) -> T:
        while True:
            while self._in_flight >= int(self._room):
                self._ended.clear()
                await self._ended.wait()
            self._in_flight += 1
            try:
                reply = await call()
            except CallFailed as failure:
                if (failure.cause, failure.status) != ("transient", 429):
                    raise
                others, pause = self._in_flight - 1, failure.retry_after or 0
                self._room = max(1, others, self._room / 2)
                if not others or pause > LONGEST_RETRY_AFTER:
                    raise
            else:
                self._room = min(_MOST_AT_ONCE, self._room + _GAIN)
                return reply
            finally:
                self._in_flight -= 1
                self._ended.set()
            await asyncio.sleep(pause)
