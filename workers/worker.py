"""The worker process of one book."""

import asyncio
import gc
import os
import signal
import sys
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

import psutil
import structlog
from temporalio.client import Client
from temporalio.envconfig import ClientConnectConfig
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from activities.batch import BatchActivities
from activities.llm.models import Models
from activities.running import BookThread
from activities.work import WorkActivities
from novel_store.book.folder import Book, is_book
from schemas.errors import InkgateError
from workers.config import load_config
from workers.connection import connect, outside_temporal
from workers.home import Home
from workers.identity import BATCH, code_fingerprint, models_fingerprint, task_queue, workflow_id, workflows_fingerprint
from workers.logs import configure_logs
from workers.polling import polling
from workers.processes import WorkerProcess, birth, save, worker_file
from workers.recovery import Recovery
from workflows.batch import BatchWorkflow
from workflows.chapter import ChapterWorkflow
from workflows.plan import PlanWorkflow
from workflows.reading import ReadingWorkflow

WORKFLOWS: list[type] = [ChapterWorkflow, PlanWorkflow, BatchWorkflow, ReadingWorkflow]

log = structlog.get_logger()


def make_worker(client: Client, book: Book, models: Models, thread: BookThread) -> Worker:
    return Worker(
        client,
        task_queue=task_queue(book),
        build_id=workflows_fingerprint(),
        workflows=WORKFLOWS,
        activities=[
            *WorkActivities(book, models, thread, workflow_id(book, BATCH)).all(),
            *BatchActivities(book, models.config, thread, partial(workflow_id, book)).all(),
        ],
        # The sandbox would import the workflows afresh for each run. The tests replay histories inside it.
        workflow_runner=UnsandboxedWorkflowRunner(),
        # A bug fails the workflow, where it can be seen, and `continue` starts another from the files.
        workflow_failure_exception_types=[Exception],
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=1),
        graceful_shutdown_timeout=timedelta(seconds=2),
        max_cached_workflows=50,
    )


async def serve(book: Book, home: Home, target: ClientConnectConfig, *, managed: bool) -> None:
    """Work until told to stop, or until the book's folder is gone."""
    configure_logs(book.root.name)
    config, stop = load_config(home), asyncio.Event()
    record = WorkerProcess(
        pid=os.getpid(),
        born=birth(psutil.Process()),
        book=str(book.root),
        code=code_fingerprint(),
        models=models_fingerprint(config),
        address=target["target_host"],
        managed=managed,
        ready=True,
    )
    for number in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):  # Windows has no such signals
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    models, client, thread = Models(book, config, home.state), await connect(target), BookThread()
    # It reads the folder from the worker's own thread, so it shares nothing with the activities.
    await (recovery := Recovery(client, Book(book.root), home, thread.running)).take_over()
    # What is loaded by now lives as long as the process, and the collector need not walk it again and again.
    gc.freeze()
    gc.set_threshold(20_000)
    save(worker_file(home, book.root, record.pid), record)
    log.info("worker started", address=record.address, queue=task_queue(book))
    async with polling(partial(make_worker, book=book, models=models, thread=thread), client, home):
        waking = asyncio.create_task(recovery.keep_watch())
        # A call that is being paid for is seen to its end, since its reply can follow a folder that has moved.
        while not stop.is_set() and (is_book(book.root) or models.in_flight) and home.state.is_dir():
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), 5)
        waking.cancel()
        if not is_book(book.root):
            await recovery.end_all()
    await thread.stop(models.close())
    log.info("worker stopped")


def main(root: str, address: str) -> None:
    """The worker that a command has started."""
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()
    try:
        where = outside_temporal() or {"target_host": address}
        asyncio.run(serve(Book(Path(root)), Home.current(), where, managed=True))
    except InkgateError as error:
        sys.exit(error.words.en)
