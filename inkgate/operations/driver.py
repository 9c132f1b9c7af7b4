"""Sending a chapter's workflow a decision, and following it until it ends or needs someone."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from temporalio.client import WorkflowExecutionStatus
from temporalio.common import SearchAttributePair, TypedSearchAttributes
from temporalio.service import RPCError

from inkgate.operations.canon import take_in_edits
from inkgate.operations.choices import decision
from inkgate.operations.models import calls_an_endpoint, require_models
from novel_store.book import Book
from novel_store.chapter import Chapter
from novel_store.decisions import check_decision, refusal_path, resumes_anything, was_recorded
from novel_store.limits import check_ready_to_write
from novel_store.opening import load_chapter
from novel_store.paths import chapter_paths
from novel_store.tasks import open_tasks
from schemas.decision import Decision
from schemas.errors import InkgateError
from schemas.steps import Entry
from schemas.words import Words
from schemas.workflow import CHAPTER_WORKFLOW, DECIDE_SIGNAL, WAKE_SIGNAL, ChapterInput
from workers.engine import Engine, start_engine
from workers.home import Home
from workers.identity import task_queue, workflow_id
from workers.processes import engine_is_up
from workers.program import Tell
from workflows.visibility import BOOK, CHAPTER

_POLL_SECONDS = 0.03
_HEALTH_SECONDS = 1.0
_RPC_TIMEOUT = timedelta(seconds=20)
_NEEDS_NO_MODEL = ("approve", "cancel", "defer")


class Driver:
    def __init__(self, book: Book, home: Home, tell: Tell, on_step: Callable[[Chapter, Entry], None]) -> None:
        self._book = book
        self._home = home
        self._tell = tell
        self._on_step = on_step
        self._engine: Engine | None = None
        self._steps_told: dict[int, int] = {}
        self._trouble_told: set[str] = set()

    async def engine(self) -> Engine:
        self._engine = self._engine or await start_engine(self._home, self._book, self._tell)
        return self._engine

    async def decide(self, number: int, decided: Decision) -> None:
        """Check the decision against the files, signal it, and wait until it has been recorded or refused."""
        chapter = load_chapter(self._book, number)
        check_decision(chapter, decided)
        rejects_text = decided.kind == "reject" and chapter.progress.selection
        if decided.kind not in _NEEDS_NO_MODEL and not rejects_text:
            check_ready_to_write(self._book)
            require_models(self._book, self._home)
        if decided.kind in ("work", "select", "edit", "review", "retry"):
            take_in_edits(self._book, self._tell)
        await self._signal(chapter, DECIDE_SIGNAL, decided.model_dump(mode="json", exclude_defaults=True))
        refusal = refusal_path(chapter, decided.id)
        await self._watch(number, lambda now: was_recorded(now, decided.id) or self._book.has(refusal))
        if self._book.has(refusal):
            said = self._book.data(refusal)
            raise InkgateError(said["en"], said["zh"], next_command=said["next"])

    async def go_on(self, number: int, *, delegated: bool = False) -> None:
        """Start a chapter, or take it up wherever its files say that it stands."""
        chapter = load_chapter(self._book, number)
        at, halt = chapter.position(), chapter.progress.halt
        tasks_stand = at.waiting_for == "agent" and halt and set(halt.tasks) <= set(open_tasks(self._book, number))
        if tasks_stand and not delegated and not calls_an_endpoint(self._book, self._home):
            await self.wake(number)
        elif resumes_anything(chapter, delegated=delegated):
            await self.decide(number, decision(chapter, "work", delegated=delegated))
        else:
            await self.wake(number)

    async def wake(self, number: int) -> None:
        chapter = load_chapter(self._book, number)
        at = chapter.position()
        if at.runnable and at.stage != "S6":
            if chapter.progress.selection:
                chapter.read_contract()
            check_ready_to_write(self._book)
            require_models(self._book, self._home)
        await self._signal(chapter, WAKE_SIGNAL)

    async def follow(self, number: int) -> Chapter:
        return await self._watch(number, lambda now: not now.position().runnable)

    async def finished(self, number: int) -> None:
        """Wait for a settled chapter's workflow to close, which it does a moment after the files are written."""
        await (await self.engine()).client.get_workflow_handle(workflow_id(self._book, number)).result()

    async def _signal(self, chapter: Chapter, name: str, *payload: object) -> None:
        """Signal the chapter's workflow, starting one if Temporal has none: after its database was lost, say."""
        engine, number, title = await self.engine(), chapter.number, self._book.setup().project_title[:100]
        self._steps_told.setdefault(number, len(chapter.progress.entries))
        attributes: list[SearchAttributePair[Any]] = [
            SearchAttributePair(BOOK, title),
            SearchAttributePair(CHAPTER, number),
        ]
        try:
            await engine.client.start_workflow(
                CHAPTER_WORKFLOW,
                ChapterInput(book=title, chapter=number, searchable=engine.searchable),
                id=workflow_id(self._book, number),
                task_queue=task_queue(self._book),
                start_signal=name,
                start_signal_args=payload,
                static_summary=f"{title}, chapter {number}",
                search_attributes=TypedSearchAttributes(attributes) if engine.searchable else None,
                task_timeout=timedelta(seconds=5),
                rpc_timeout=_RPC_TIMEOUT,
            )
        except RPCError as error:
            raise InkgateError(
                f"Temporal did not take the request ({error.message}). Nothing is lost: try again.",
                f"Temporal 没有接受请求（{error.message}）。没有丢失任何内容，请重试。",
                next_command="inkgate status",
            ) from None

    async def _watch(self, number: int, until: Callable[[Chapter], bool]) -> Chapter:
        """Progress is read from the files. Temporal is asked only whether anything is still working on them."""
        checked, trouble = time.monotonic(), None
        while True:
            stamp = self._stamp(number)
            chapter = load_chapter(self._book, number)
            for entry in chapter.progress.entries[self._steps_told.get(number, 0) :]:
                self._on_step(chapter, entry)
            self._steps_told[number] = len(chapter.progress.entries)
            if until(chapter):
                return chapter
            if trouble:
                raise trouble
            while self._stamp(number) == stamp and time.monotonic() - checked < _HEALTH_SECONDS:
                await asyncio.sleep(_POLL_SECONDS)
            if time.monotonic() - checked >= _HEALTH_SECONDS:
                checked, trouble = time.monotonic(), await self._trouble(number)

    def _stamp(self, number: int) -> int | None:
        with suppress(OSError):
            return (self._book.root / chapter_paths(number).marker).stat().st_mtime_ns
        return None

    async def _trouble(self, number: int) -> InkgateError | None:
        stopped = InkgateError(
            f"The engine stopped while working on chapter {number}. Nothing is lost.",
            f"引擎在处理第 {number} 章时停止了。没有丢失任何内容。",
            next_command="inkgate continue",
        )
        if not engine_is_up(self._home, self._book.root):
            return stopped
        handle = (await self.engine()).client.get_workflow_handle(workflow_id(self._book, number))
        try:
            described = await handle.describe(rpc_timeout=_RPC_TIMEOUT)
        except RPCError:
            return stopped
        for pending in described.raw_description.pending_activities:
            said = f"{pending.activity_type.name}: {pending.last_failure.message}"
            if pending.last_failure.message and said not in self._trouble_told:
                self._trouble_told.add(said)
                self._tell(Words(f"  {said}; trying again", f"  {said}；正在重试"))
        going = (WorkflowExecutionStatus.RUNNING, WorkflowExecutionStatus.CONTINUED_AS_NEW)
        return None if described.status in going else stopped
