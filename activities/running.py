"""What every activity does while it runs."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
from temporalio import activity
from temporalio.exceptions import ApplicationError, FailureError

from schemas.errors import InkgateError
from schemas.stages import Stage
from schemas.workflow import Target

HEARTBEAT_SECONDS = 1

log = structlog.get_logger()


@asynccontextmanager
async def running(target: Target, stage: Stage | None) -> AsyncIterator[None]:
    """Heartbeat, label the logs, and keep the book's words out of a failure."""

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
    except FailureError:
        raise
    except Exception as error:
        log.exception("activity failed", work=target, stage=stage)
        raise _for_the_history(error) from None
    finally:
        heart.cancel()


def _for_the_history(error: Exception) -> ApplicationError:
    """An error's own message can quote the book, or name a card. What only the author can mend fails for good."""
    if isinstance(error, InkgateError):
        return ApplicationError("The book needs mending: see inkgate status", type="book", non_retryable=True)
    said = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else "See inkgate engine logs"
    return ApplicationError(said, type=type(error).__name__)
