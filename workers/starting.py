"""Signalling a book's workflow, and starting it if Temporal has none: after its database was lost, say."""

from datetime import timedelta

from temporalio.client import Client

from novel_store.book.folder import Book
from novel_store.book.served_shelf import shelf_around
from schemas.workflow import BATCH_WORKFLOW, GRAPH, GRAPH_WORKFLOW, BookInput, Target, WorkInput, label_of, workflow_for
from workers.identity import BATCH, task_queue, workflow_id
from workflows.policies import WORKFLOW_TASK
from workflows.visibility import identity

RPC_TIMEOUT = timedelta(seconds=20)
_OF_THE_WHOLE_BOOK: dict[Target, str] = {BATCH: BATCH_WORKFLOW, GRAPH: GRAPH_WORKFLOW}


async def signal_or_start(
    client: Client,
    book: Book,
    target: Target,
    signal: str,
    *payload: object,
    searchable: bool,
    queue: str | None = None,
    title: str | None = None,
) -> None:
    """`queue` is the shelf's, for a book on one."""
    given = BookInput(book=(title or book.setup().project_title)[:100], searchable=searchable)
    shelf = shelf_around(book.root)  # A worker that serves a hundred books may be seconds behind.
    await client.start_workflow(
        _OF_THE_WHOLE_BOOK.get(target) or workflow_for(target),
        given if target in _OF_THE_WHOLE_BOOK else WorkInput(**dict(given), target=target),
        id=workflow_id(book, target),
        task_queue=queue or task_queue(book),
        start_signal=signal,
        start_signal_args=payload,
        static_summary=f"{given.book}, {label_of(target)}",
        search_attributes=identity(given, target),
        task_timeout=timedelta(seconds=shelf.presence.silence) if shelf else WORKFLOW_TASK,
        rpc_timeout=RPC_TIMEOUT,
    )
