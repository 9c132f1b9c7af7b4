"""A writer on a shelf is paused at each of its calls to the system in turn, while another takes the book over."""

import os
import random
import shutil
import threading
from contextlib import contextmanager, suppress
from itertools import count

import anyio
import pytest

from activities.llm.models import Models
from activities.stage_locks import StageLocks
from evals.storm.checks import Grants, Inspector
from inkgate.operations import choices
from novel_store.book import served_shelf
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.served_shelf import LEASES, held_lock, mark_shelf
from novel_store.calls.spending import spent
from novel_store.disk.leases import Fenced, Lease
from novel_store.disk.presence import Presence
from novel_store.upkeep.opening import catch_up
from schemas.errors import InkgateError
from schemas.workflow import StageInput
from tests.support.books import make_book, snapshot
from tests.support.stages import Stages, run_stage

CALLS = ("open", "write", "fsync", "close", "mkdir", "rename", "replace", "unlink", "rmdir")


class Rival(Presence):
    """Another machine, to which everyone else seems to have been silent for too long."""

    def __init__(self, shelf):
        super().__init__(shelf.root / served_shelf.MARK / "alive", 600)

    def has_given_up(self, token):
        return not token.startswith(self.name)

    def take(self, book, name="book"):
        (lease := Lease(book.root, book.root / LEASES / name, self)).evict()
        assert lease.take()
        return lease


@pytest.fixture
def shelf(tmp_path):
    return mark_shelf(tmp_path)


@pytest.fixture
def book(shelf):
    return make_book(shelf.root / "book")


@contextmanager
def paused(book, at, meanwhile):
    """`meanwhile` runs just before the call with this number, among those that this thread makes under the lock."""
    calls, thread = count(), threading.current_thread()

    def pausing(call):
        def run(*arguments, **named):
            if threading.current_thread() is thread and held_lock(book.root) and next(calls) == at:
                meanwhile()
            return call(*arguments, **named)

        return run

    with pytest.MonkeyPatch.context() as patch:
        for name in CALLS:
            patch.setattr(os, name, pausing(getattr(os, name)))
        yield calls


def everything(book):
    return snapshot(book), sorted(path for path in book.root.rglob("*") if ".inkgate" not in path.parts)


@pytest.mark.parametrize(
    "change",
    [
        lambda writer: writer.write("a/file", "new"),
        lambda writer: writer.write("b/c/file", "new"),
        lambda writer: writer.replace_end("a/file", b"ld", b"ther"),
        lambda writer: writer.write_in_bulk({"a/file": b"1", "b/file": b"2"}),
        lambda writer: writer.remove("a/file"),
        lambda writer: writer.move("a", "b/a"),
    ],
    ids=["write", "new folders", "append", "bulk", "remove", "move"],
)
def test_wherever_a_holder_is_paused_it_changes_nothing_once_the_book_is_taken_over(shelf, change):
    rival = Rival(shelf)
    for at in count():
        (book := Book(shelf.root / str(at))).file("a").mkdir(parents=True)
        book.file("a/file").write_text("old")
        taken = []

        def take_over(book=book, taken=taken):
            taken.extend([rival.take(book), everything(book)])

        with pytest.raises(Fenced) if at < 2 else suppress(Fenced), paused(book, at, take_over), book.lock():
            change(Writer(book.root, "test", ["*"]))
        if not taken:
            break
        assert everything(book) == taken[1] and taken[0].is_held()
        assert set(snapshot(book).values()) <= {b"old", b"new", b"other", b"1", b"2"}
        if list(book.root.glob("b/a")) or at == 0:
            assert list(snapshot(book).values()) == [b"old"], "what is being moved is never lost"
    assert at >= 2


def test_a_chapter_is_whole_and_no_call_is_repeated_though_its_writer_is_fenced_again_and_again(shelf, book, endpoint):
    chance, rival, stages, inspector = (
        random.Random(17),
        Rival(shelf),
        Stages(book, endpoint),
        Inspector(book.root, Grants({1})),
    )
    fenced = 0

    def take_over():
        nonlocal fenced
        lease, fenced = rival.take(book), fenced + 1
        before, own = snapshot(book), held_lock(book.root)
        release = own.release

        def give_back():
            assert snapshot(book) == before
            release()
            lease.release()

        own.release = give_back

    reach, names = 30, set()
    for __ in range(200):
        reach, names = (reach + 20 if set(snapshot(book)) == names else 30), set(snapshot(book))
        with paused(book, chance.randrange(reach - 30, reach), take_over), suppress(Fenced):
            catch_up(book)
            if book.settled() and not book.open_chapters():
                break
            at = stages.chapter.position()
            stages.run() if at.runnable else stages.approve() if at.waiting_for else stages.write()
        assert [breach for breach in inspector.look() if breach[0] != "unapproved"] == []
    assert book.settled() == [1] and fenced > 10
    assert len({exchange.asked for exchange in endpoint.exchanges}) == len(endpoint.exchanges) == spent(book).calls


async def test_a_reply_that_comes_after_its_stage_was_taken_over_is_counted_and_not_used(shelf, book, endpoint):
    stages, rival = Stages(book, endpoint), Rival(shelf)
    stages.record(choices.decision(stages.chapter, "work", delegated=True))
    endpoint.script("planner", lambda __: rival.take(book, "stage-1").release())
    before, models = snapshot(book), Models(book, stages.config)
    with pytest.raises(Fenced):
        async with StageLocks(book).holding(StageInput(target=1, stage="options", steps=1)):
            await run_stage(book, models, 1)
    await models.close()
    [charges] = snapshot(book).items() - before.items()
    assert charges[0].startswith("memory/spending/") and spent(book).calls == 1 and not models.unrecorded


async def test_a_worker_that_loses_its_stage_while_it_connects_does_not_make_the_call(
    shelf, book, endpoint, monkeypatch
):
    async def connect_slowly(connect=anyio.connect_tcp, **address):
        Rival(shelf).take(book, "stage-1").release()
        return await connect(**address)

    stages = Stages(book, endpoint)
    stages.record(choices.decision(stages.chapter, "work", delegated=True))
    monkeypatch.setattr(anyio, "connect_tcp", connect_slowly)
    before, models = snapshot(book), Models(book, stages.config)
    with pytest.raises(Fenced):
        async with StageLocks(book).holding(StageInput(target=1, stage="options", steps=1)):
            await run_stage(book, models, 1)
    await models.close()
    assert endpoint.exchanges == [] and snapshot(book) == before


def test_a_lock_is_taken_only_from_the_silent_whatever_this_machines_clock_says(shelf, book, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 0)
    monkeypatch.setattr(served_shelf, "LOCK_SECONDS", 0.05)
    holder = Presence(alive := shelf.root / served_shelf.MARK / "alive", 600)
    assert (lease := Lease(book.root, book.root / LEASES / "book", holder)).take()
    with pytest.raises(InkgateError, match="Another command"), book.lock():
        pass
    beaten = (alive / holder.name).stat().st_mtime
    os.utime(alive / holder.name, (beaten - 16, beaten - 16))
    with book.lock():
        assert not lease.is_held()


def test_a_lock_that_came_with_a_copy_of_the_book_holds_only_while_the_original_does(shelf, book):
    with book.lock():
        copy = Book(shutil.copytree(book.root, shelf.root / "copy"))
    shelf.presence.announce(None)
    with copy.lock():
        assert held_lock(copy.root)


def test_what_a_strangers_lock_says_is_being_moved_stays_in_the_book(shelf, book):
    (epoch := book.root / LEASES / "book" / "gone+1").mkdir(parents=True)
    (epoch / "to-..%2Foutside").write_text("x")
    with book.lock():
        assert not (shelf.root / "outside").exists()


def test_each_machine_keeps_its_own_indexes_and_catches_up_with_what_another_wrote(shelf, book, endpoint, tmp_path):
    here, there = (Stages(Book(book.root, indexes=tmp_path / ".disks" / name), endpoint) for name in ("here", "there"))
    for machine in (here, there, here):
        machine.settle()
        assert spent(here.book) == spent(there.book) and spent(here.book).calls == len(endpoint.exchanges)
    assert (
        book.settlement(2).delta.summary in endpoint.prompts("writer")[2]
        or book.prose("manuscript/chapter-002.md").body[-40:] in endpoint.prompts("writer")[2]
    )
    assert not list(book.root.rglob("*.sqlite")) and len(list(tmp_path.glob(".disks/*/book/index.sqlite"))) == 2
