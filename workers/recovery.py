"""Setting Temporal right where it is behind: after a worker has died, an upgrade, a checkout or a move."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Container
from contextlib import suppress
from datetime import timedelta

import psutil
from temporalio.api.enums.v1 import PendingActivityState
from temporalio.api.workflow.v1 import PendingActivityInfo
from temporalio.client import Client, WorkflowExecutionDescription, WorkflowExecutionStatus, WorkflowHandle
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.watch import Watch
from novel_store.chapters.work import marked_at
from novel_store.plans.batch_file import active_batch
from schemas.errors import InkgateError
from schemas.workflow import READING, WAKE_SIGNAL, Target
from workers.identity import BATCH, task_queue, workflow_id, workflows_fingerprint
from workers.starting import signal_or_start
from workflows.visibility import BOOK

_LOOK_SECONDS = 2
_RPC_TIMEOUT = timedelta(seconds=5)

Running = Container[tuple[str | None, str]]
"""The workflow and the id of each activity that this worker is running."""


class Recovery:
    def __init__(self, client: Client, book: Book, running: Running) -> None:
        self._client = client
        self._book = book
        self._running = running
        self._marks: dict[Target, int | None] = {}
        self._resting: dict[Target, int | None] = {}
        self._missed: set[tuple[str, str, int]] = set()

    async def take_over(self) -> None:
        """Before the worker starts. A history that other workflow code wrote is not replayed: the files are enough."""
        with suppress(InkgateError):
            await asyncio.gather(*map(self._take_over, self._open_work()))

    async def keep_watch(self) -> None:
        """For as long as the worker runs."""
        markers = Watch(self._book.root, paths.OPEN_CHAPTERS)
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            with suppress(InkgateError, RPCError):
                if markers.changes() is None:
                    await self._wake_those_without_work()
                await self._look_at_the_stalled()

    async def end_all(self) -> None:
        """A book is known by where it is, so no worker will ever take these up. `continue` starts others."""
        with suppress(RPCError):
            async for handle in self._open_workflows():
                with suppress(RPCError):
                    await handle.terminate(reason="The book's folder was moved or deleted.", rpc_timeout=_RPC_TIMEOUT)

    async def _take_over(self, target: Target) -> None:
        with suppress(RPCError):
            described = await (handle := self._handle(target)).describe(rpc_timeout=_RPC_TIMEOUT)
            code = described.raw_info.most_recent_worker_version_stamp.build_id
            if described.status == WorkflowExecutionStatus.RUNNING and code not in ("", workflows_fingerprint()):
                await handle.terminate(reason="Inkgate was upgraded. A new run goes on from the files.")
                searchable = described.typed_search_attributes.get(BOOK) is not None
                await signal_or_start(self._client, self._book, target, WAKE_SIGNAL, searchable=searchable)
            else:
                await self._fail_abandoned(described)

    async def _look_at_the_stalled(self) -> None:
        """Work that has taken no step since the last look, and is not known to wait for someone."""
        before = self._marks
        self._marks = {target: marked_at(self._book, target) for target in self._open_work() if target != BATCH}
        self._resting = {target: mark for target, mark in self._resting.items() if self._marks.get(target) == mark}
        for target, mark in self._marks.items():
            if before.get(target) != mark or target in self._resting:
                continue
            with suppress(RPCError):  # There is none since the database was lost.
                described = await self._handle(target).describe(rpc_timeout=_RPC_TIMEOUT)
                pending = described.raw_description
                if not (pending.pending_activities or pending.HasField("pending_workflow_task")):
                    self._resting[target] = mark
                await self._fail_abandoned(described)

    async def _fail_abandoned(self, described: WorkflowExecutionDescription) -> None:
        """Temporal then tries the activity again, with no wait for a heartbeat to be missed."""
        for pending in described.raw_description.pending_activities:
            if self._is_abandoned(described.id, pending):
                handle = self._client.get_async_activity_handle(
                    workflow_id=described.id, run_id=described.run_id, activity_id=pending.activity_id
                )
                soon = timedelta(milliseconds=10)
                await handle.fail(ApplicationError("Its worker stopped", type="abandoned", next_retry_delay=soon))

    def _is_abandoned(self, workflow: str, pending: PendingActivityInfo) -> bool:
        pid, _, host = pending.last_worker_identity.partition("@")
        if pending.state == PendingActivityState.PENDING_ACTIVITY_STATE_SCHEDULED or host != socket.gethostname():
            return False
        if int(pid) != os.getpid():
            return not _is_working(int(pid))
        # The task, or its result, was lost on the way. At a first look it may only be still on its way.
        attempt = (workflow, pending.activity_id, pending.attempt)
        if attempt[:2] not in self._running and attempt not in self._missed:
            self._missed.add(attempt)
            return False
        return attempt[:2] not in self._running

    async def _wake_those_without_work(self) -> None:
        """One that a checkout has left with no work reads the files, and ends."""
        wanted = {workflow_id(self._book, target) for target in self._open_work()}
        async for handle in self._open_workflows():
            with suppress(RPCError):  # It has just ended.
                if handle.id not in wanted:
                    await handle.signal(WAKE_SIGNAL, rpc_timeout=_RPC_TIMEOUT)

    def _open_work(self) -> list[Target]:
        book = self._book
        reading = [READING] if book.has(paths.work_paths(READING).marker) else []
        return [*book.open_chapters(), *book.open_plans(), *reading, *([BATCH] if active_batch(book) else [])]

    def _handle(self, target: Target) -> WorkflowHandle[object, object]:
        return self._client.get_workflow_handle(workflow_id(self._book, target))

    async def _open_workflows(self) -> AsyncIterator[WorkflowHandle[object, object]]:
        query = f"TaskQueue = '{task_queue(self._book)}' AND ExecutionStatus = 'Running'"
        async for workflow in self._client.list_workflows(query, rpc_timeout=_RPC_TIMEOUT):
            yield self._client.get_workflow_handle(workflow.id)


def _is_working(pid: int) -> bool:
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_STOPPED)
    return False
