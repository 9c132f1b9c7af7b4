"""Running the stage that is due, and recording what came of it. Safe to repeat, and to kill at any moment."""

from collections.abc import Awaitable, Callable

import structlog

from activities.desk import Desk
from activities.halts import halt_for
from activities.llm.caller import Caller
from activities.llm.failures import AwaitingAgent, CallFailed
from activities.llm.models import Models
from activities.options import propose
from activities.outlines import outline
from activities.readthrough.sitting import sit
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
from novel_store.opening import load_work
from novel_store.plans.plan import Plan
from novel_store.readthrough.reading import Reading
from novel_store.work import Work
from schemas.errors import InkgateError
from schemas.stages import Stage
from schemas.steps import Step
from schemas.workflow import Position, Target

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
log = structlog.get_logger()


async def run_stage(
    book: Book, models: Models, target: Target, stage: Stage, *, may_retry: bool, brief: bool = False
) -> Position:
    """A passing failure is raised while `may_retry`, as is a failure of the disk. Any other halts the work."""
    work = load_work(book, target)
    # A stage takes two steps when it also records a delegated choice, or first takes in the author's edit.
    for _ in range(2):
        at = work.position()
        if not at.runnable or at.stage != stage or (brief and not at.brief):
            break
        with structlog.contextvars.bound_contextvars(run=work.progress.run, attempt=at.attempt):
            step = await _work(work, at, models, may_retry)
            work = _record(work, step)
        if not step or step.kind not in ("decision", "hand-edit", "outlines"):
            break
    return work.position()


async def _work(work: Chapter | Plan | Reading, at: Position, models: Models, may_retry: bool) -> Step | None:
    caller = Caller(work, models, at.stage, at.attempt, may_retry=may_retry)
    try:
        if isinstance(work, Plan):
            return await outline(work, caller)
        if isinstance(work, Reading):
            return await sit(work, caller)
        return await _WORK[at.stage](Desk(work, caller, at.stage, at.attempt))
    except OSError:
        raise
    except Exception as error:
        if caller.will_retry(error):
            raise
        if not isinstance(error, AwaitingAgent | CallFailed | InkgateError):
            log.exception("stage failed")
        return halt_for(error, at.stage, models.config.retry)


def _record(started_from: Work, step: Step | None) -> Chapter | Plan | Reading:
    """Record the step, unless the author or another worker has moved the work on meanwhile."""
    book = started_from.book
    with book.lock():
        work = load_work(book, started_from.target)
        # Another branch of the book may have come just as far by other steps.
        same_steps = work.progress.entries[-1:] == started_from.progress.entries[-1:]
        if step and same_steps and work.position() == started_from.position():
            work.record(step)
            log.info("step recorded", step=step.kind, cause=getattr(step, "cause", None))
        elif step:
            log.info("step dropped: the files changed while it ran", step=step.kind)
        return work
