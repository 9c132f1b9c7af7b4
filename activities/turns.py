"""Letting only a few of a worker's books compute at once.

A hundred threads that all want Python's one interpreter would starve the worker's own, whose workflow tasks would time
out, and each would hold its book's lock a hundred times as long. So a book's thread waits for a turn whenever it wakes.
One that keeps its turn for long, in a rebuild or behind a lock, no longer counts, and so holds up no other.
"""

import asyncio
import selectors
import sys
import threading
import time
from collections import deque
from typing import Any

if sys.platform == "win32":
    _Loop, _Selector = asyncio.ProactorEventLoop, asyncio.IocpProactor
else:
    _Loop, _Selector = asyncio.SelectorEventLoop, selectors.DefaultSelector

_AT_ONCE = 3
_LONG_SECONDS = 0.5


class Turns:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._waiting = deque[tuple[object, threading.Event]]()
        self._began: dict[object, float] = {}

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
            now = time.monotonic()
            self._began = {who: began for who, began in self._began.items() if now - began < _LONG_SECONDS}
            while self._waiting and len(self._began) < _AT_ONCE:
                who, given = self._waiting.popleft()
                self._began[who] = now
                given.set()


class _InTurn(_Selector):
    """An event loop sleeps only in `select`."""

    def __init__(self, turns: Turns) -> None:
        super().__init__()
        self._turns = turns

    def close(self) -> None:
        self._turns.leave(self)
        super().close()

    def select(self, timeout: float | None = None) -> list[Any]:
        if timeout == 0:
            return super().select(0)
        self._turns.leave(self)
        try:
            return super().select(timeout)
        finally:
            self._turns.take(self)
