"""Where activities do their work: on a thread of the book's own, so that nothing blocks the worker's event loop."""

import _thread
import asyncio
import os
import threading
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar

import structlog
from temporalio import activity
from temporalio.exceptions import ApplicationError, FailureError

from schemas.errors import InkgateError
from schemas.stages import Stage
from schemas.workflow import HEARTBEAT_SECONDS, Target

T = TypeVar("T")

log = structlog.get_logger()


class RunningActivities:
    """What this worker has in hand, to be held against what Temporal believes that it has."""

    def __init__(self) -> None:
        self.changes = Counter[str | None]()
        """For each workflow, how often one of its activities has begun or ended."""
        self._attempts: list[activity.Info] = []

    def has(self, run_id: str, activity_id: str) -> bool:
        return any((each.workflow_run_id, each.activity_id) == (run_id, activity_id) for each in self._attempts)

    @contextmanager
    def holding(self, attempt: activity.Info) -> Iterator[None]:
        self._attempts.append(attempt)
        self.changes[attempt.workflow_id] += 1
        try:
            yield
        finally:
            self._attempts.remove(attempt)
            self.changes[attempt.workflow_id] += 1


class BookThread:
    """It has an event loop of its own, on which model calls overlap, and which may wait for the book's lock."""

    def __init__(self, running: RunningActivities | None = None, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self.running = running or RunningActivities()
        self._loop = loop or asyncio.new_event_loop()
        self._going: set[Future[Any]] = set()
        self._thread = threading.Thread(target=self._loop.run_forever, name="book", daemon=True)
        self._thread.start()

    async def run(self, target: Target, stage: Stage | None, work: Coroutine[Any, Any, T]) -> T:
        """Do an activity's work, with heartbeats. It goes on if Temporal gives up: its call is being paid for."""
        with self.running.holding(activity.info()):
            doing = self._start(labelled(target, stage, work))
            while not (await asyncio.wait([doing], timeout=HEARTBEAT_SECONDS))[0]:
                activity.heartbeat()
            return doing.result()

    async def call(self, target: Target, work: Callable[[], T]) -> T:
        return await self.run(target, None, called(work))

    async def ask(self, work: Callable[[], T]) -> T:
        """For the worker itself, outside any activity."""
        return await self._start(called(work))

    @property
    def is_idle(self) -> bool:
        return not self._going

    async def stop(self, last: Coroutine[Any, Any, None]) -> None:
        """Cancel what is still going on, and then do one last thing."""

        async def wind_up() -> None:
            for task in (others := asyncio.all_tasks() - {asyncio.current_task()}):
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)
            await last

        await self._start(wind_up())
        self._loop.call_soon_threadsafe(self._loop.stop)
        await asyncio.to_thread(self._thread.join)
        self._loop.close()

    def _start(self, work: Coroutine[Any, Any, T]) -> "asyncio.Future[T]":
        self._going.add(going := asyncio.run_coroutine_threadsafe(work, self._loop))
        going.add_done_callback(self._going.discard)
        return asyncio.wrap_future(going)


async def aside(work: Callable[[], T]) -> T:
    """On a thread of its own, which may hang for good on a broken file, share or server, and hold nothing up."""

    def run() -> None:
        try:
            done.set_result(work())
        except Exception as error:
            done.set_exception(error)

    (done := Future[T]()).set_running_or_notify_cancel()
    _thread.start_new_thread(run, ())  # `Thread.start` would make the event loop wait for it to be scheduled.
    return await asyncio.wrap_future(done)


async def called(work: Callable[[], T]) -> T:
    return work()


async def labelled(target: Target, stage: Stage | None, work: Coroutine[Any, Any, T]) -> T:
    """Label the logs, and keep the book's words out of a failure."""
    try:
        with structlog.contextvars.bound_contextvars(
            **{"chapter" if isinstance(target, int) else "work": target}, stage=stage
        ):
            return await work
    except FailureError:
        raise
    except Exception as error:
        log.exception("activity failed", work=target, stage=stage)
        raise _for_the_history(error) from None


def _for_the_history(error: Exception) -> ApplicationError:
    """An error's own message can quote the book, or name a card. What only the author can mend fails for good."""
    if isinstance(error, InkgateError):
        return ApplicationError("The book needs mending: see inkgate status", type="book", non_retryable=True)
    said = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else "See inkgate engine logs"
    return ApplicationError(said, type=type(error).__name__)
