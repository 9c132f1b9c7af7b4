"""Watching over the books of a shelf, beside other workers whose work must not be disturbed."""

import asyncio
import random
import shutil
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC
from itertools import count
from typing import TypeVar

import structlog
from temporalio.api.workflow.v1 import PendingActivityInfo
from temporalio.client import WorkflowExecutionDescription
from temporalio.service import RPCError

from activities.running import aside
from novel_store.book.folder import Book
from novel_store.book.questions import open_questions, readable_questions
from novel_store.book.served_shelf import ServedShelf
from novel_store.decisions.open_work import under_way
from novel_store.upkeep.opening import catch_up
from schemas.workflow import GRAPH, WAKE_SIGNAL, Target
from workers.engine import Engine
from workers.home import Home
from workers.identity import BATCH, shelved_workflow_id
from workers.open_books import OpenBooks
from workers.recovery import Recovery
from workers.shelf_roll import ShelfWorker
from workers.starting import signal_or_start

T = TypeVar("T")

LOOKS_IN_A_TAKEOVER = 5
_LOOKS_TO_A_STALL = 3
"""On an overloaded shelf all work seems stalled, and asking Temporal about it must not add much to the load."""

log = structlog.get_logger()


class ShelfRecovery(Recovery):
    """Each worker looks for what was lost on its own way. Only the eldest acts for the dead, so none acts twice."""

    def __init__(
        self, engine: Engine, shelf: ServedShelf, name: str, home: Home, books: OpenBooks, roll: dict[str, ShelfWorker]
    ) -> None:
        """`roll` is kept up to date with the living workers."""
        super().__init__(engine.client, Book(shelf.root / name), home, books.running, books.config.neo4j)
        self._engine, self._shelf, self._name, self._books, self._roll = engine, shelf, name, books, roll
        self._taken_over_among: object = None
        self._looks = count(random.randrange(_LOOKS_TO_A_STALL))

    @property
    def _is_eldest(self) -> bool:
        return next(iter(self._roll), None) == self._client.identity

    async def keep_watch(self) -> None:
        """Whatever is wrong with this book is logged once, and stays its own trouble."""
        structlog.contextvars.bind_contextvars(book=self._name)
        period, complaint = self._shelf.presence.silence / LOOKS_IN_A_TAKEOVER, ""
        await asyncio.sleep(random.uniform(0, period))
        while True:
            try:
                await self._look()
            except Exception as error:
                if complaint != (complaint := str(error)):
                    log.warning("the book cannot be looked after", reason=complaint)
            await asyncio.sleep(period)

    async def _look(self) -> None:
        if self._is_eldest and (among := dict(self._roll)) != self._taken_over_among:
            await self._take_up()
            self._taken_over_among = among
        if next(self._looks) % _LOOKS_TO_A_STALL == 0:
            await super()._look()

    async def _take_up(self) -> None:
        """When the book is first seen, and whenever a worker has come or gone, or Temporal has lost its database."""
        if not (open_work := await aside(self._open_work)):
            return
        await asyncio.gather(*map(self._take_over, open_work))
        unknown = [target for target in open_work if target != GRAPH and not await self._describe_if_running(target)]
        if unknown:
            due = await self._books.ask(self._name, _due)
            for target in (target for target in unknown if target in due):
                await self._start(target, searchable=self._engine.searchable)

    async def forget(self) -> None:
        """The book has left the shelf. If it only seems so from here, the eldest would not know to begin again."""
        if self._is_eldest:
            await self.end_all()
        await aside(lambda: shutil.rmtree(self._books.indexes / self._name, ignore_errors=True))

    async def _read(self, files: Callable[[], T]) -> T:
        return await aside(files)

    def _workers(self) -> list[str]:
        return list(self._roll)

    def _may_be_on_its_way(self, pending: PendingActivityInfo) -> bool:
        return self._books.may_yet_receive(pending.last_started_time.ToDatetime(UTC))

    def _is_abandoned(self, pending: PendingActivityInfo) -> bool:
        return self._is_eldest and pending.last_worker_identity not in self._roll

    def _is_of_other_code(self, described: WorkflowExecutionDescription) -> bool:
        """A queue is named for its workflows' code. While any worker has that code, they are left to it."""
        return all(worker.queue != described.task_queue for worker in self._roll.values())

    async def _forget_last_worker(self, described: WorkflowExecutionDescription) -> None:
        """That one may well be alive, and have the workflow in its memory."""

    async def _start(self, target: Target, *, searchable: bool) -> None:
        title = await aside(lambda: self._book.setup().project_title)
        await signal_or_start(
            self._client, self._book, target, WAKE_SIGNAL, searchable=searchable, queue=self._engine.queue, title=title
        )

    async def _wake_the_graph(self) -> None:
        if self._is_eldest:
            await super()._wake_the_graph()

    async def _wake_those_without_work(self) -> None:
        if self._is_eldest:
            with suppress(RPCError):
                await super()._wake_those_without_work()

    def _id(self, target: Target) -> str:
        return shelved_workflow_id(self._shelf, self._name, target)

    def _query(self) -> str:
        return f"WorkflowId STARTS_WITH '{self._id(BATCH).partition(':')[0]}:'"


def _due(book: Book) -> list[Target]:
    catch_up(book)
    questions = (each.target for each in readable_questions(book, open_questions(book)) if each.is_due)
    return [*under_way(book), *questions, BATCH]
