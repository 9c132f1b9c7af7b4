"""Running the stage that is due, and recording what came of it. Safe to repeat, and to kill at any moment."""

from collections.abc import Awaitable, Callable

import structlog

from activities.desk import Desk
from activities.halts import halt_for
from activities.llm.caller import Caller
from activities.llm.failures import AwaitingAgent, CallFailed
from activities.llm.models import Models
from activities.options import propose
from activities.s0_freeze import freeze
from activities.s1_draft import draft
from activities.s2_check import check
from activities.s3_repair import repair
from activities.s4_audit import audit
from activities.s5_review import review
from activities.s5b_cross_check import cross_check
from activities.s6_settle import settle_chapter
from novel_store.book import Book
from novel_store.chapter import Chapter
from novel_store.opening import load_chapter
from schemas.errors import InkgateError
from schemas.stages import Stage
from schemas.steps import Step
from schemas.workflow import Position

_WORK: dict[Stage, Callable[[Desk], Awaitable[Step | None]]] = {
    "options": propose,
    "S0": freeze,
    "S1": draft,
    "S2": check,
    "S3": repair,
    "S4": audit,
    "S5": review,
    "S5b": cross_check,
    "S6": settle_chapter,
}
_LONGEST_RETRY_AFTER = 120

log = structlog.get_logger()


async def run_stage(book: Book, models: Models, number: int, stage: Stage, *, may_retry: bool) -> Position:
    """A passing failure is raised while `may_retry`, as is a failure of the disk. Any other halts the chapter."""
    chapter = load_chapter(book, number)
    # A stage takes two steps when it first records a delegated choice, or takes in the author's edit.
    for _ in range(2):
        at = chapter.position()
        if not at.runnable or at.stage != stage:
            break
        with structlog.contextvars.bound_contextvars(run=chapter.progress.run, attempt=at.attempt):
            step = await _work(
                Desk(chapter, Caller(chapter, models, stage, at.attempt), stage, at.attempt), models, may_retry
            )
            chapter = _record(chapter, step)
        if not step or step.kind not in ("decision", "hand-edit"):
            break
    return chapter.position()


async def _work(desk: Desk, models: Models, may_retry: bool) -> Step | None:
    try:
        return await _WORK[desk.stage](desk)
    except OSError:
        raise
    except Exception as error:
        passing = isinstance(error, CallFailed) and error.cause == "transient"
        if passing and may_retry and (getattr(error, "retry_after", None) or 0) <= _LONGEST_RETRY_AFTER:
            raise
        if not isinstance(error, AwaitingAgent | CallFailed | InkgateError):
            log.exception("stage failed")
        return halt_for(error, desk.stage, models.config.retry)


def _record(started_from: Chapter, step: Step | None) -> Chapter:
    """Record the step, unless the author or another worker has moved the chapter on meanwhile."""
    book = started_from.book
    with book.lock():
        chapter = load_chapter(book, started_from.number)
        if step and chapter.position() == started_from.position():
            chapter.record(step)
            log.info("step recorded", step=step.kind, cause=getattr(step, "cause", None))
        elif step:
            log.info("step dropped: the chapter changed while it ran", step=step.kind)
        return chapter
