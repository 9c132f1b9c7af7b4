"""How many of a reading's calls a model will take at once, and how often. It is learnt from its refusals."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from activities.llm.dialect import with_profile
from activities.llm.failures import LONGEST_RETRY_AFTER, CallFailed
from activities.llm.routing import Route

T = TypeVar("T")

_AT_ONCE, _AT_ONCE_ON_THIS_MACHINE = 32, 4
_GAIN = 0.25
"""Four replies in a row earn room for one more call."""
_PAUSE_SECONDS = 5
"""After a call that was refused though it was alone, if the provider does not say how long."""


def most_at_once(chosen: Route) -> int:
    """Unless the user says otherwise, a program or Ollama gets few: its calls share one machine."""
    is_local = chosen.command or (chosen.endpoint and with_profile(chosen.endpoint).provider == "ollama")
    return (chosen.service and chosen.service.concurrency) or (_AT_ONCE_ON_THIS_MACHINE if is_local else _AT_ONCE)


class Crowding:
    """A call that gets a 429 while others are getting through has not failed. It takes its turn again."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._room: float = most
        self._in_flight = 0
        self._ended = asyncio.Event()
        self._not_before = self._last_reply = -math.inf

    async def in_turn(self, call: Callable[[], Awaitable[T]]) -> T:
        while True:
            await self._wait_for_room()
            self._in_flight += 1
            try:
                reply = await call()
            except CallFailed as failure:
                if (failure.cause, failure.status) != ("transient", 429) or not self._slow_down(failure.retry_after):
                    raise
            else:
                self._room, self._last_reply = min(self._most, self._room + _GAIN), time.monotonic()
                return reply
            finally:
                self._in_flight -= 1
                self._ended.set()

    async def _wait_for_room(self) -> None:
        while True:
            if (pause := self._not_before - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            elif self._in_flight >= int(self._room):
                self._ended.clear()
                await self._ended.wait()
            else:
                return

    def _slow_down(self, retry_after: float | None) -> bool:
        """Return False if that will not help: nothing is getting through, or the pause is long."""
        others, now = self._in_flight - 1, time.monotonic()
        self._room, pause = max(1, others, self._room / 2), retry_after or (0 if others else _PAUSE_SECONDS)
        if pause > LONGEST_RETRY_AFTER or not (others or now - self._last_reply < LONGEST_RETRY_AFTER):
            return False
        self._not_before = max(self._not_before, now + pause)
        return True
