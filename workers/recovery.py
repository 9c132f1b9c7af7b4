"""Setting Temporal right where it is behind: after a worker has died, an upgrade, a checkout or a move."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from datetime import timedelta
from typing import TypeVar

import psutil
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.enums.v1 import PendingActivityState
from temporalio.api.workflow.v1 import PendingActivityInfo
from temporalio.api.workflowservice.v1 import ResetStickyTaskQueueRequest
from temporalio.client import Client, WorkflowExecutionDescription, WorkflowExecutionStatus, WorkflowHandle
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError, RPCStatusCode

from activities.running import RunningActivities
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.questions import open_questions
from novel_store.chapters.work import marked_at
from novel_store.live_graph.standing import may_be_behind, records_stamp
from novel_store.plans.batch_file import active_batch
from schemas.errors import InkgateError
from schemas.user_config import Neo4j
from schemas.workflow import GRAPH, READING, WAKE_SIGNAL, Target
from workers.home import Home
from workers.identity import BATCH, own_workflow_id, task_queue, workflows_fingerprint
from workers.processes import live_workers
from workers.starting import signal_or_start
from workflows.visibility import BOOK

T = TypeVar("T")

_LOOK_SECONDS = 0.5
_GRAPH_SECONDS = 5
_CLOCKS_DIFFER_SECONDS = 10
_RPC_TIMEOUT = timedelta(seconds=5)

_Mark = tuple[int | None, int, list[str]]
"""It changes with each step in the files, each activity that begins or ends here, and the book's set of workers."""


class Recovery:
    """For a book's own workers, which are all on one machine."""

    def __init__(self, client: Client, book: Book, home: Home, running: RunningActivities, neo4j: Neo4j | None) -> None:
        self._client = client
        self._book = book
        self._home = home
        self._running = running
        self._marks: dict[Target, _Mark] = {}
        self._sound: set[Target] = set()
        """Since its mark last changed, it was seen to wait for someone, or for a call that is being made here."""
        self._missed: dict[Target, set[tuple[str, int]]] = {}
        """The attempts that were Temporal's to wait for at the last look, and that this worker did not have."""
        self._has_lost_work = False
        self._neo4j = neo4j
        self._graph_seen_to: object = None

    async def take_over(self) -> None:
        """Before the worker starts. A history that other workflow code wrote is not replayed: the files are enough."""
        with suppress(InkgateError, OSError, RPCError):
            await asyncio.gather(*map(self._take_over, self._open_work()))
            await self._wake_those_without_work()

    async def keep_watch(self) -> None:
        """For as long as the worker runs."""
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            with suppress(InkgateError, OSError, RPCError):
                await self._look()

    async def _look(self) -> None:
        if self._has_lost_work:  # At the last look, so a workflow that finished its work has had time to end.
            await self._wake_those_without_work()
        was_open = self._marks.keys()
        await self._look_at_the_stalled()
        self._has_lost_work = bool(was_open - self._marks.keys())
        await self._wake_the_graph()

    async def _wake_the_graph(self) -> None:
        """Whatever has changed the records, such as a checkout, and whatever became of the last workflow."""
        if self._neo4j is None or not await self._read(self._graph_is_behind):
            return
        occasion = await self._read(lambda: records_stamp(self._book)), time.monotonic() // _GRAPH_SECONDS
        if occasion != self._graph_seen_to and not await self._describe_if_running(GRAPH):
            await self._start(GRAPH, searchable=False)
        self._graph_seen_to = occasion

    def _graph_is_behind(self) -> bool:
        return bool(self._neo4j and may_be_behind(self._book, self._neo4j))

    async def end_all(self) -> None:
        """A book is known by where it is, so no worker will ever take these up. `continue` starts others."""
        with suppress(RPCError):
            async for handle in self._open_workflows():
                with suppress(RPCError):
                    await handle.terminate(reason="The book's folder was moved or deleted.", rpc_timeout=_RPC_TIMEOUT)

    async def _take_over(self, target: Target) -> None:
        with suppress(RPCError):
            if not (described := await self._describe_if_running(target)):
                return
            if not self._is_of_other_code(described):
                await self._forget_last_worker(described)
                await self._fail_abandoned(target, described)
            else:
                await self._handle(target).terminate(reason="Inkgate was upgraded. A new run goes on from the files.")
                await self._start(target, searchable=described.typed_search_attributes.get(BOOK) is not None)

    def _is_of_other_code(self, described: WorkflowExecutionDescription) -> bool:
        return described.raw_info.most_recent_worker_version_stamp.build_id not in ("", workflows_fingerprint())

    async def _start(self, target: Target, *, searchable: bool) -> None:
        await signal_or_start(self._client, self._book, target, WAKE_SIGNAL, searchable=searchable)

    async def _forget_last_worker(self, described: WorkflowExecutionDescription) -> None:
        """Temporal would offer the next task to that one first, and wait for it."""
        execution = WorkflowExecution(workflow_id=described.id, run_id=described.run_id)
        request = ResetStickyTaskQueueRequest(namespace=self._client.namespace, execution=execution)
        await self._client.workflow_service.reset_sticky_task_queue(request, timeout=_RPC_TIMEOUT)

    async def _look_at_the_stalled(self) -> None:
        """Work in which nothing has happened since the last look. Temporal is asked until it is known to be sound."""
        workers = self._workers()
        marks = await self._read(lambda: {target: self._mark(target, workers) for target in self._open_work()})
        before, self._marks = self._marks, marks
        still = {target for target, mark in self._marks.items() if before.get(target) == mark}
        self._sound &= still
        self._missed = {target: missed for target, missed in self._missed.items() if target in still}
        for target in still - self._sound:
            with suppress(RPCError):
                await self._look_at(target)

    async def _read(self, files: Callable[[], T]) -> T:
        return files()

    def _workers(self) -> list[str]:
        return [str(worker.pid) for worker in live_workers(self._home, self._book.root)]

    def _mark(self, target: Target, workers: list[str]) -> _Mark:
        return marked_at(self._book, target), self._running.changes[self._id(target)], workers

    async def _look_at(self, target: Target) -> None:
        described = await self._describe_if_running(target)
        if described and self._not_in_hand(described):
            await self._fail_abandoned(target, described)
        elif not (described and described.raw_description.HasField("pending_workflow_task")):
            self._sound.add(target)

    async def _describe_if_running(self, target: Target) -> WorkflowExecutionDescription | None:
        try:
            described = await self._handle(target).describe(rpc_timeout=_RPC_TIMEOUT)
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise
            return None
        return described if described.status == WorkflowExecutionStatus.RUNNING else None

    def _not_in_hand(self, described: WorkflowExecutionDescription) -> list[PendingActivityInfo]:
        pending = described.raw_description.pending_activities
        return [each for each in pending if not self._running.has(described.run_id, each.activity_id)]

    async def _fail_abandoned(self, target: Target, described: WorkflowExecutionDescription) -> None:
        """Temporal then tries the activity again, with no wait for a heartbeat to be missed."""
        missed_before, self._missed[target] = self._missed.get(target, set()), set()
        for pending in self._not_in_hand(described):
            if pending.state == PendingActivityState.PENDING_ACTIVITY_STATE_SCHEDULED:
                continue
            if pending.last_worker_identity != self._client.identity:
                reason = "Its worker stopped" if self._is_abandoned(pending) else None
            else:  # At a first look, the task or its result may only be still on its way.
                self._missed[target].add(attempt := (pending.activity_id, pending.attempt))
                is_lost = attempt in missed_before and not self._may_be_on_its_way(pending)
                reason = "Its task or its result was lost" if is_lost else None
            if reason:
                handle = self._client.get_async_activity_handle(
                    workflow_id=described.id, run_id=described.run_id, activity_id=pending.activity_id
                )
                failure = ApplicationError(reason, type="abandoned", next_retry_delay=timedelta(milliseconds=10))
                await handle.fail(failure, rpc_timeout=_RPC_TIMEOUT)

    def _may_be_on_its_way(self, pending: PendingActivityInfo) -> bool:
        """Even at a second look. A worker with one book is never so far behind."""
        return False

    def _is_abandoned(self, pending: PendingActivityInfo) -> bool:
        """A worker's identity begins with its process id."""
        with suppress(psutil.Error, ValueError):
            process = psutil.Process(int(pending.last_worker_identity.partition("@")[0]))
            took_the_id_since = process.create_time() > pending.last_started_time.seconds + _CLOCKS_DIFFER_SECONDS
            return took_the_id_since or process.status() in (psutil.STATUS_ZOMBIE, psutil.STATUS_STOPPED)
        return True

    async def _wake_those_without_work(self) -> None:
        """One that a checkout has left with no work reads the files, and ends."""
        wanted = set(map(self._id, await self._read(self._open_work)))
        async for handle in self._open_workflows():
            with suppress(RPCError):  # It has just ended.
                if handle.id not in wanted:
                    await handle.signal(WAKE_SIGNAL, rpc_timeout=_RPC_TIMEOUT)

    def _open_work(self) -> list[Target]:
        book = self._book
        reading = [READING] if book.has(paths.work_paths(READING).marker) else []
        whole = [*([BATCH] if active_batch(book) else []), *([GRAPH] if self._graph_is_behind() else [])]
        return [*book.open_chapters(), *book.open_plans(), *reading, *open_questions(book), *whole]

    def _handle(self, target: Target) -> WorkflowHandle[object, object]:
        return self._client.get_workflow_handle(self._id(target))

    def _id(self, target: Target) -> str:
        return own_workflow_id(self._book, target)

    def _query(self) -> str:
        return f"TaskQueue = '{task_queue(self._book)}'"

    async def _open_workflows(self) -> AsyncIterator[WorkflowHandle[object, object]]:
        query = f"{self._query()} AND ExecutionStatus = 'Running'"
        async for workflow in self._client.list_workflows(query, rpc_timeout=_RPC_TIMEOUT):
            yield self._client.get_workflow_handle(workflow.id)
