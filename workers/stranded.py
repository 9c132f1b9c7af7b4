"""Workflows that are still open in Temporal, though their work has left the book, or the book its place."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import timedelta

from temporalio.client import Client, WorkflowHandle
from temporalio.service import RPCError

from novel_store import paths
from novel_store.batches.files import active_batch
from novel_store.book import Book
from novel_store.watch import Watch
from schemas.errors import InkgateError
from schemas.workflow import READING, WAKE_SIGNAL, Target
from workers.identity import BATCH, task_queue, workflow_id

_LOOK_SECONDS = 5
_RPC_TIMEOUT = timedelta(seconds=5)


async def wake_stranded(client: Client, book: Book) -> None:
    """For as long as the worker runs. One that a checkout has left with no work reads the files, and ends."""
    markers = Watch(book.root, paths.OPEN_CHAPTERS)
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        if markers.changes() is None:
            with suppress(InkgateError, RPCError):
                wanted = {workflow_id(book, target) for target in _open_work(book)}
                async for handle in _running(client, book):
                    with suppress(RPCError):  # It has just ended.
                        if handle.id not in wanted:
                            await handle.signal(WAKE_SIGNAL, rpc_timeout=_RPC_TIMEOUT)


async def end_stranded(client: Client, book: Book) -> None:
    """A book is known by where it is, so no worker will ever take these up. `continue` starts others."""
    with suppress(RPCError):
        async for handle in _running(client, book):
            with suppress(RPCError):
                await handle.terminate(reason="The book's folder was moved or deleted.", rpc_timeout=_RPC_TIMEOUT)


def _open_work(book: Book) -> list[Target]:
    reading = [READING] if book.has(paths.work_paths(READING).marker) else []
    return [*book.open_chapters(), *book.open_plans(), *reading, *([BATCH] if active_batch(book) else [])]


async def _running(client: Client, book: Book) -> AsyncIterator[WorkflowHandle[object, object]]:
    query = f"TaskQueue = '{task_queue(book)}' AND ExecutionStatus = 'Running'"
    async for workflow in client.list_workflows(query, rpc_timeout=_RPC_TIMEOUT):
        yield client.get_workflow_handle(workflow.id)
