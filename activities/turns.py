"""Letting only a few of a worker's books compute at once.

A hundred threads that all want Python's one interpreter would starve the worker's own, whose workflow tasks would time
out, and each would hold its book's lock a hundred times as long. So a book's thread waits for a turn whenever it wakes.
One that keeps its turn for long, in a rebuild or behind a lock, no longer counts, and so holds up no other.
"""

import asyncio
import sys
import threading
import time
from collections import deque
from collections.abc import Collection
from typing import Any

if sys.platform == "win32":
    from asyncio import IocpProactor as _Selector
    from asyncio import ProactorEventLoop as _Loop
else:
    from asyncio import SelectorEventLoop as _Loop
    from selectors import DefaultSelector as _Selector

_AT_ONCE = 3
_LONG_SECONDS = 0.5


def has_room(began: Collection[float], at_once: int, long_seconds: float) -> bool:
    """Whether one more may begin. The more there are, the longer each counts: on a busy machine all are slow."""
    since = time.monotonic() - long_seconds * max(1, len(began) / at_once)
    return sum(each > since for each in began) < at_once


class Turns:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._waiting = deque[tuple[object, threading.Event]]()
        self._began: dict[object, float] = {}

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def event_loop(self) -> asyncio.AbstractEventLoop:
        return _Loop(_InTurn(self))

    def take(self, who: object) -> None:
        self._waiting.append((who, given := threading.Event()))
        self._give()
        while not given.wait(_LONG_SECONDS):
            self._give()

    def leave(self, who: object) -> None:
        with self._guard:
            self._began.pop(who, None)
        self._give()

    def _give(self) -> None:
        with self._guard:
            while self._waiting and has_room(self._began.values(), _AT_ONCE, _LONG_SECONDS):
                who, given = self._waiting.popleft()
                self._began[who] = time.monotonic()
                given.set()


class _InTurn(_Selector):
    """An event loop sleeps only in `select`."""

    def __init__(self, turns: Turns) -> None:
        super().__init__()
        self._turns = turns

    def close(self) -> None:
        self._turns.leave(self)
        super().close()

    def select(self, timeout: Any = None) -> list[Any]:
        if timeout == 0:
            return super().select(0)
        self._turns.leave(self)
        try:
            return super().select(timeout)
        finally:
            self._turns.take(self)
