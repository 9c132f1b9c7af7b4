"""The activities of chapters, plans and readings, as Temporal sees them."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.decide import decide
from activities.llm.failures import CallFailed
from activities.llm.models import Models
from activities.running import running
from activities.stages import run_stage
from activities.turns import Turns
from novel_store.batches.files import active_batch
from novel_store.book import Book
from novel_store.opening import load_work
from schemas.stages import STAGES, Stage
from schemas.workflow import DECIDE_ACTIVITY, LOCATE_ACTIVITY, DecisionInput, Position, StageInput


class WorkActivities:
    def __init__(self, book: Book, models: Models, batch_workflow: str) -> None:
        self._batch_workflow = batch_workflow
        self._book = book
        self._models = models
        self._turns = Turns(book)

    def all(self) -> list[Callable[..., Any]]:
        return [self.locate, self.record_decision, *(self._stage_activity(stage) for stage in STAGES)]

    @activity.defn(name=LOCATE_ACTIVITY)
    async def locate(self, at: StageInput) -> Position:
        async with running(at.target, at.stage):
            return self._told(load_work(self._book, at.target).position())

    @activity.defn(name=DECIDE_ACTIVITY)
    async def record_decision(self, signalled: DecisionInput) -> Position:
        async with running(signalled.target, None):
            return self._told(decide(self._book, signalled))

    def _told(self, at: Position) -> Position:
        at.batch = self._batch_workflow if not at.runnable and active_batch(self._book) else None
        return at

    def _stage_activity(self, name: Stage) -> Callable[..., Any]:
        @activity.defn(name=name)
        async def stage(due: StageInput) -> Position:
            patience, attempt = self._models.config.retry, activity.info().attempt
            async with running(due.target, name), self._turns.at(due):
                try:
                    may_retry = attempt < patience.attempts
                    work = run_stage(self._book, self._models, due.target, name, may_retry=may_retry, brief=due.brief)
                    return self._told(await (work if due.brief else self._turns.to_its_end(due.target, work)))
                except CallFailed as failure:
                    pause = patience.pause(attempt, failure.retry_after)
                    # The provider's own words stay in the book: they can echo the prompt.
                    message = f"{failure.model}: " + (f"HTTP {failure.status}" if failure.status else "no reply")
                    raise ApplicationError(
                        message, type="transient", next_retry_delay=timedelta(seconds=pause)
                    ) from None

        return stage
