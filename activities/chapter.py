"""A chapter's activities, as Temporal sees them."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

import structlog
from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.decide import decide
from activities.llm.failures import CallFailed
from activities.llm.models import Models
from activities.stages import run_stage
from novel_store.book import Book
from novel_store.opening import load_chapter
from schemas.errors import InkgateError
from schemas.stages import STAGES, Stage
from schemas.workflow import DECIDE_ACTIVITY, LOCATE_ACTIVITY, DecisionInput, Position, StageInput

HEARTBEAT_SECONDS = 1


class ChapterActivities:
    def __init__(self, book: Book, models: Models) -> None:
        self._book = book
        self._models = models
        # Temporal may start a stage again while an attempt that it has given up on is still making its call.
        self._turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    def all(self) -> list[Callable[..., Any]]:
        return [self.locate, self.record_decision, *(self._stage_activity(stage) for stage in STAGES)]

    @activity.defn(name=LOCATE_ACTIVITY)
    async def locate(self, at: StageInput) -> Position:
        async with _running(at.chapter, at.stage):
            return load_chapter(self._book, at.chapter).position()

    @activity.defn(name=DECIDE_ACTIVITY)
    async def record_decision(self, signalled: DecisionInput) -> Position:
        async with _running(signalled.chapter, None):
            return decide(self._book, signalled)

    def _stage_activity(self, name: Stage) -> Callable[..., Any]:
        @activity.defn(name=name)
        async def stage(due: StageInput) -> Position:
            patience, attempt = self._models.config.retry, activity.info().attempt
            async with _running(due.chapter, name), self._turns[due.chapter]:
                try:
                    return await run_stage(
                        self._book, self._models, due.chapter, name, may_retry=attempt < patience.attempts
                    )
                except CallFailed as failure:
                    pause = max(failure.retry_after or 0, min(60, patience.first_seconds * 2 ** (attempt - 1)))
                    # The provider's own words stay in the book: they can echo the prompt.
                    message = f"{failure.model}: " + (f"HTTP {failure.status}" if failure.status else "no reply")
                    raise ApplicationError(
                        message, type="transient", next_retry_delay=timedelta(seconds=pause)
                    ) from None

        return stage


@asynccontextmanager
async def _running(chapter: int, stage: Stage | None) -> AsyncIterator[None]:
    """Heartbeat, label the logs, and fail for good on what only the author can mend."""

    async def beat() -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            activity.heartbeat()

    heart = asyncio.create_task(beat())
    try:
        with structlog.contextvars.bound_contextvars(chapter=chapter, stage=stage):
            yield
    except InkgateError as error:
        raise ApplicationError(error.words.en, type="book", non_retryable=True) from None
    finally:
        heart.cancel()
