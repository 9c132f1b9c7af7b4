"""What every activity does while it runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
from temporalio import activity
from temporalio.exceptions import ApplicationError

from schemas.errors import InkgateError
from schemas.stages import Stage
from schemas.workflow import Target

HEARTBEAT_SECONDS = 1


@asynccontextmanager
async def running(target: Target, stage: Stage | None) -> AsyncIterator[None]:
    """Heartbeat, label the logs, and fail for good on what only the author can mend."""

    async def beat() -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            activity.heartbeat()

    heart = asyncio.create_task(beat())
    try:
        with structlog.contextvars.bound_contextvars(
            **{"chapter" if isinstance(target, int) else "work": target}, stage=stage
        ):
            yield
    except InkgateError as error:
        raise ApplicationError(error.words.en, type="book", non_retryable=True) from None
    finally:
        heart.cancel()
