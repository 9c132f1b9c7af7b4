"""Running a stage, or one of its calls, and recording what came of it. Safe to repeat, and to kill at any moment."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

import structlog

from activities import s4_audit, s5_review, s5b_cross_check
from activities.attempt import Attempt
from activities.extraction import steps as reading
from activities.halts import call_halts, forget_call_halts, gravest, halt_for, keep_call_halt
from activities.learning import learn_when_due
from activities.llm.caller import Caller
from activities.llm.failures import AwaitingAgent, CallFailed, NotYetCalled
from activities.llm.models import Models
from activities.options import propose
from activities.outlines import outline
from activities.s0_freeze import freeze
from activities.s1_draft import draft
from activities.s2_check import check
from activities.s3_repair import repair
from activities.s6_settle import settle_chapter
from novel_store.book.folder import Book
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.work import Work, marked_at
from novel_store.decisions.open_work import load_work
from novel_store.extraction.reading import Reading
from novel_store.plans.plan import Plan
from schemas.calls import Usage
from schemas.errors import InkgateError
from schemas.stages import Stage
from schemas.steps import Halted, Step
from schemas.workflow import Position, StageInput, StageResult

T = TypeVar("T")

_IN_ONE_GO: dict[Stage, Callable[[Attempt], Awaitable[Step | None]]] = {
    "options": propose,
    "S0": freeze,
    "S1": draft,
    "S2": check,
    "S3": repair,
    "S6": settle_chapter,
}
_CALLS: dict[Stage, Callable[[Attempt, str], Awaitable[Any]]] = {
    "S4": s4_audit.call,
    "S5": s5_review.call,
    "S5b": s5b_cross_check.call,
}
_VERDICTS: dict[Stage, Callable[[Attempt, dict[str, Any]], Step]] = {
    "S4": s4_audit.verdict,
    "S5": s5_review.verdict,
    "S5b": s5b_cross_check.verdict,
}
_LOOK_SECONDS = 0.2

log = structlog.get_logger()


class StageRunner:
    """A passing failure is raised while `may_retry`, as is a failure of the disk. Any other halts the work."""

    def __init__(self, book: Book, models: Models) -> None:
        self._book = book
        self._models = models

    async def run(self, given: StageInput, *, may_retry: bool) -> StageResult:
        work, result = load_work(self._book, given.target), StageResult()
        at = work.position()
        # A stage takes two steps when it also records a delegated choice, or first takes in the author's edit.
        while _is_due(at, given):
            caller = Caller(work, self._models, at.stage, at.attempt, may_retry=may_retry, may_call=not given.local)
            step = await self._watched(work, at, caller, self._step(work, at, caller))
            _count(result, [] if at.calls else caller.spent)
            work, recorded = _record(work, at, step)
            result.done = recorded and not isinstance(step, Halted)
            result.failure = step.cause if recorded and isinstance(step, Halted) and not at.calls else None
            at = work.position()
            if not (step and recorded and step.kind in ("decision", "hand-edit", "outlines")):
                break
            given, result.done = given.model_copy(update={"steps": at.steps}), False
        result.at = at
        return result

    async def call(self, given: StageInput, *, may_retry: bool) -> StageResult:
        """The reply goes on record, where the stage's verdict finds it, in this worker or any other."""
        work, result = load_work(self._book, given.target), StageResult()
        if _is_due(at := work.position(), given) and given.call in at.calls:
            caller = Caller(work, self._models, at.stage, at.attempt, may_retry=may_retry)
            forget_call_halts(work, [given.call])
            answer = await self._watched(work, at, caller, self._answer(work, at, caller, given.call))
            if isinstance(answer, Halted):
                keep_call_halt(work, given.call, answer)
                result.failure = answer.cause
            result.done = not (answer is None or isinstance(answer, Halted))
            result.looks_again = isinstance(answer, s4_audit.CallResult) and answer.looks_again
            _count(result, caller.spent)
        return result

    async def _step(self, work: Chapter | Plan | Reading, at: Position, caller: Caller) -> Step | None:
        if isinstance(work, Reading):
            return await reading.step(work, caller, partial(self._answer, work, at, caller))
        if halt := gravest(call_halts(work, at.calls).values()):
            return halt
        answers = {name: await self._answer(work, at, caller, name) for name in at.calls}
        if isinstance(work, Plan):
            return await outline(work, caller)
        if at.stage in ("options", "S1"):
            await learn_when_due(work.book, caller, work.number)
        attempt = Attempt(work, caller, at.stage, at.attempt)
        return _VERDICTS[at.stage](attempt, answers) if at.stage in _VERDICTS else await _IN_ONE_GO[at.stage](attempt)

    async def _answer(self, work: Work, at: Position, caller: Caller, name: str) -> object:
        """What a call came to. It is remembered, to spare the verdict from building its prompt a second time."""
        known: dict[str, object] = self._book.cache.get((StageRunner, work.progress.entries[-1].seal), dict)
        if name not in known and isinstance(work, Chapter):
            on_record = Caller(work, self._models, at.stage, at.attempt, may_retry=False, may_call=False)
            before = {other: await self._answer(work, at, on_record, other) for other in at.calls_before(name)}
            known[name] = await _CALLS[at.stage](Attempt(work, caller, at.stage, at.attempt, before), name)
        elif name not in known and isinstance(work, Reading):
            known[name] = await reading.call(work, caller, name)
        return known[name]

    async def _watched(
        self, work: Work, at: Position, caller: Caller, doing: Coroutine[Any, Any, T]
    ) -> T | Halted | None:
        """None if it came to nothing: the author has moved the work on, or a call must first be made."""
        try:
            with structlog.contextvars.bound_contextvars(run=work.progress.run, attempt=at.attempt):
                return await _until(_moved_on(work), doing)
        except OSError:
            raise
        except Exception as error:
            # A stage that was said to need no model would be run again and again, so there it is a fault.
            if isinstance(error, NotYetCalled) and not at.local:
                return None
            if caller.will_retry(error):
                raise
            if not isinstance(error, AwaitingAgent | CallFailed | InkgateError):
                log.exception("stage failed")
            return halt_for(error, at.stage, self._models.config.retry)


def _count(result: StageResult, usages: list[Usage]) -> None:
    for usage in usages:
        result.tokens += usage.input_tokens + usage.output_tokens
        result.cost = result.cost if usage.cost is None else round((result.cost or 0) + usage.cost, 6)


def _is_due(at: Position, given: StageInput) -> bool:
    return at.runnable and (at.stage, at.steps) == (given.stage, given.steps)


def _moved_on(work: Work) -> Callable[[], bool]:
    """A folder that has been moved away has not moved on: a reply that is on its way can follow it."""
    book, folder, mark = work.book, work.book.root.stat(), marked_at(work.book, work.target)

    def has_moved_on() -> bool:
        is_here = book.root.is_dir() and os.path.samestat(folder, book.root.stat())
        if not is_here or marked_at(book, work.target) == mark:
            return False
        return load_work(book, work.target).progress.entries[-1:] != work.progress.entries[-1:]

    return has_moved_on


async def _until(is_pointless: Callable[[], bool], doing: Coroutine[Any, Any, T]) -> T | None:
    """Temporal tells of a cancellation only at a heartbeat. The files tell of it at once."""
    task = asyncio.create_task(doing)
    try:
        while not (await asyncio.wait([task], timeout=_LOOK_SECONDS))[0]:
            if is_pointless():
                return None
        return task.result()
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


def _record(started_from: Work, at: Position, step: Step | None) -> tuple[Chapter | Plan | Reading, bool]:
    """Record the step, unless the author or another worker has moved the work on meanwhile."""
    book = started_from.book
    with book.lock():
        work = load_work(book, started_from.target)
        # Another branch of the book may have come just as far by other steps.
        unmoved = work.progress.entries[-1:] == started_from.progress.entries[-1:] and work.position() == at
        if step and unmoved:
            if isinstance(step, Halted):
                forget_call_halts(work, at.calls)
            work.record(step)
            log.info("step recorded", step=step.kind, cause=getattr(step, "cause", None), run=work.progress.run)
        elif step:
            log.info("step dropped: the files changed while it ran", step=step.kind)
        return work, bool(step and unmoved)
