"""The activities of chapters, plans and readings, as Temporal sees them."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.decide import decide
from activities.llm.failures import CallFailed
from activities.open_book import CurrentBook, OpenBook
from novel_store.calls.log import tokens_spent
from novel_store.calls.spending import charges_of
from novel_store.decisions.open_work import load_work
from novel_store.plans.batch_file import active_batch
from schemas.stages import STAGES, Stage
from schemas.user_config import Retries
from schemas.workflow import (
    DECIDE_ACTIVITY,
    FALLBACK_ACTIVITY,
    HALTED,
    LOCAL_ACTIVITIES,
    LOCATE_ACTIVITY,
    STAGES_WITH_CALLS,
    DecisionInput,
    Position,
    StageInput,
    StageResult,
    Target,
    call_activity,
)

_MERE_WAITS = (None, "agent", "budget", "parked")


class WorkActivities:
    def __init__(self, current: CurrentBook) -> None:
        self._current = current

    def all(self) -> list[Callable[..., Any]]:
        names: dict[str, Stage] = {stage: stage for stage in STAGES}
        names |= {call_activity(stage): stage for stage in STAGES_WITH_CALLS}
        names |= {name: stage for stage, name in LOCAL_ACTIVITIES.items()} | {FALLBACK_ACTIVITY: "S3"}
        return [self.locate, self.record_decision, *(self._stage_activity(*named) for named in names.items())]

    @activity.defn(name=LOCATE_ACTIVITY)
    async def locate(self, target: Target) -> Position:
        """Where the files say that the workflow is to enter the process."""
        own = self._current()
        return await own.thread.call(target, lambda: _annotated(own, target, load_work(own.book, target).position()))

    @activity.defn(name=DECIDE_ACTIVITY)
    async def record_decision(self, signalled: DecisionInput) -> Position:
        own, target = self._current(), signalled.target
        return await own.thread.call(target, lambda: _annotated(own, target, decide(own.book, signalled)))

    def _stage_activity(self, name: str, stage: Stage) -> Callable[..., Any]:
        @activity.defn(name=name)
        async def run(given: StageInput) -> StageResult:
            own = self._current()
            return await own.thread.run(given.target, stage, _run(own, given, activity.info().attempt))

        return run


async def _run(own: OpenBook, given: StageInput, attempt: int) -> StageResult:
    run, retry = own.stages.call if given.call else own.stages.run, own.models.config.retry
    try:
        async with own.locks.holding(given):
            result = await run(given, may_retry=attempt < retry.attempts)
    except CallFailed as failure:
        raise to_retry(retry, failure, attempt) from None
    if result.failure not in _MERE_WAITS:
        raise ApplicationError(f"{result.failure}: see inkgate status", type=HALTED, non_retryable=True)
    result.at = result.at and _annotated(own, given.target, result.at)
    return result


def to_retry(retry: Retries, failure: CallFailed, attempt: int) -> ApplicationError:
    """The provider's own words stay in the book: they can echo the prompt."""
    if failure.cause == "unusable":
        said, pause = "a reply that cannot be used", 0.01
    else:
        said = f"HTTP {failure.status}" if failure.status else "no reply"
        pause = retry.pause(attempt, failure.retry_after)
    return ApplicationError(f"{failure.model}: {said}", type=failure.cause, next_retry_delay=timedelta(seconds=pause))


def _annotated(own: OpenBook, target: Target, at: Position) -> Position:
    at.batch = own.workflow_id("batch") if not at.runnable and active_batch(own.book) else None
    at.tokens = 0 if at.runnable or at.ended else tokens_spent(charges_of(own.book, target))
    return at
