"""What the books and the workers of a shelf share: an endpoint's limits, a book's budget, and the processor."""

import asyncio
import threading
import time
from dataclasses import replace

import pytest

from activities.llm.budget import Outlay, reserved
from activities.llm.failures import CallFailed
from activities.llm.shelf_limits import ShelfLimits
from activities.running import BookThread
from activities.turns import Turns
from novel_store.book import served_shelf
from novel_store.book.served_shelf import MARK, mark_shelf
from novel_store.disk.presence import Presence
from schemas.user_config import Endpoint
from tests.support.books import make_book


@pytest.fixture
def machines(tmp_path):
    shelf = mark_shelf(tmp_path)
    return [shelf, replace(shelf, presence=Presence(tmp_path / MARK / "alive", 15))]


def endpoint_with(**limits):
    return Endpoint(base_url="http://127.0.0.1:9/v1", **limits)


async def test_concurrency_and_rate_hold_across_books_and_workers(machines):
    endpoint, began, going = endpoint_with(concurrency=2, requests_per_minute=1200), [time.monotonic()], []

    async def call(limits, book):
        async with limits.throttled(endpoint, book):
            began.append(time.monotonic())
            going.append(book)
            assert len(going) <= 2
            await asyncio.sleep(0.15 if book == "slow" else 0)
            going.remove(book)

    workers = list(map(ShelfLimits, machines))
    await asyncio.gather(*(call(limits, book) for limits in workers for book in ("slow", "slow", "a", "b", "c")))
    assert all(at - began[0] > 0.045 * place for place, at in enumerate(began[1:]))


async def test_a_book_whose_calls_hang_leaves_a_slot_to_the_others_and_frees_its_own_when_it_gives_up(machines):
    endpoint, limits, admitted = endpoint_with(concurrency=3), ShelfLimits(machines[0]), []

    async def call(book):
        async with limits.throttled(endpoint, book):
            admitted.append(book)
            await asyncio.sleep(60 if book == "hung" else 0)

    hung = [asyncio.create_task(call("hung")) for __ in range(20)]
    await asyncio.sleep(0.2)
    await asyncio.wait_for(call("other"), 10)
    assert admitted.count("hung") == 2
    for task in hung:
        task.cancel()
    while list((machines[0].root / MARK).glob("endpoints/*/slot-*")):
        await asyncio.sleep(0.02)


async def test_after_a_429_every_worker_pauses(machines):
    endpoint, (first, second), began = endpoint_with(), map(ShelfLimits, machines), time.monotonic()
    with pytest.raises(CallFailed):
        async with first.throttled(endpoint, "a"):
            raise CallFailed("transient", "slow down", status=429, retry_after=0.5)
    async with second.throttled(endpoint, "b"):
        assert time.monotonic() - began > 0.48


async def test_a_call_that_fits_the_budget_only_alone_waits_for_another_workers(machines, monkeypatch):
    book = make_book(machines[0].root / "book")
    most = book.settings().spending.chapter_tokens

    async def call():
        async with reserved(book, Outlay(1, most - 1, 0), []):
            pass

    async with reserved(book, Outlay(1, 2, 0), []):
        monkeypatch.setattr(served_shelf, "shelf_at", lambda __: machines[1])
        waiting = asyncio.create_task(call())
        assert not (await asyncio.wait([waiting], timeout=0.3))[0]
    await asyncio.wait_for(waiting, 10)


async def test_books_that_are_stuck_hold_up_no_other(monkeypatch):
    monkeypatch.setattr("activities.turns._LONG_SECONDS", 0.02)
    turns, freed = Turns(), threading.Event()
    *stuck, other = threads = [BookThread(None, turns.event_loop()) for __ in range(8)]
    waiting = asyncio.gather(*(thread.ask(freed.wait) for thread in stuck))
    await asyncio.sleep(0.05)
    assert await asyncio.wait_for(other.ask(lambda: "done"), 10) == "done"
    freed.set()
    await asyncio.gather(waiting, *(thread.stop(asyncio.sleep(0)) for thread in threads))
