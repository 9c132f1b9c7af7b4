"""A driver that runs the stages itself, for tests of what a page does with a decision."""

import asyncio

from inkgate.operations.driver import Driver
from tests.support.stages import Stages


def without_engine(monkeypatch, book, endpoint):
    async def wake(self, target):
        await asyncio.to_thread(Stages(book, endpoint, target).run)

    async def decide(self, target, decided):
        Stages(book, endpoint, target).record(decided)
        await wake(self, target)

    monkeypatch.setattr(Driver, "wake", wake)
    monkeypatch.setattr(Driver, "decide", decide)
