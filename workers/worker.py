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
from typing import Any

import psutil
import structlog
from temporalio.envconfig import ClientConnectConfig
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from activities.batch import BatchActivities
from activities.graph import GraphActivities
from activities.llm.models import Models
from activities.open_book import CurrentBook, OpenBook
from activities.questions import QuestionActivities
from activities.running import BookThread
from activities.work import WorkActivities
from novel_store.book.folder import Book, is_book
from novel_store.book.served_shelf import shelf_around
from schemas.errors import InkgateError
from schemas.user_config import UserConfig
from workers.config import load_config
from workers.connection import connect, outside_temporal
from workers.home import Home
from workers.identity import code_fingerprint, models_fingerprint, own_workflow_id, task_queue, workflows_fingerprint
from workers.logs import configure_logs
from workers.polling import polling
from workers.processes import WorkerProcess, birth, save, worker_file
from workers.recovery import Recovery
from workers.reloading import follow_config
from workflows.batch import BatchWorkflow
from workflows.chapter import ChapterWorkflow
from workflows.graph import GraphWorkflow
from workflows.plan import PlanWorkflow
from workflows.question import QuestionWorkflow
from workflows.reading import ReadingWorkflow

WORKFLOWS: list[type] = [ChapterWorkflow, PlanWorkflow, BatchWorkflow, ReadingWorkflow, GraphWorkflow, QuestionWorkflow]

log = structlog.get_logger()


def worker_options(queue: str, current: CurrentBook) -> dict[str, Any]:
    return {
        "task_queue": queue,
        "build_id": workflows_fingerprint(),
        "workflows": WORKFLOWS,
        "activities": [
            *WorkActivities(current).all(),
            *BatchActivities(current).all(),
            GraphActivities(current).update,
            QuestionActivities(current).answer,
        ],
        # The sandbox would import the workflows afresh for each run. The tests replay histories inside it.
        "workflow_runner": UnsandboxedWorkflowRunner(),
        # A bug fails the workflow, where it can be seen, and `continue` starts another from the files.
        "workflow_failure_exception_types": [Exception],
        "sticky_queue_schedule_to_start_timeout": timedelta(seconds=1),
        "graceful_shutdown_timeout": timedelta(seconds=2),
        "max_cached_workflows": 50,
    }


def stop_signal() -> asyncio.Event:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):  # Windows has no such signals
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


def record_worker(home: Home, root: Path, config: UserConfig, address: str, *, managed: bool) -> None:
    """Tell this machine's commands that the worker of a book, or of a shelf, is ready."""
    record = WorkerProcess(
        pid=os.getpid(),
        born=birth(psutil.Process()),
        book=str(root),
        code=code_fingerprint(),
        models=models_fingerprint(config),
        address=address,
        managed=managed,
        ready=True,
    )
    save(worker_file(home, root, record.pid), record)


async def serve(book: Book, home: Home, target: ClientConnectConfig, *, managed: bool) -> None:
    """Work until told to stop, or until the book's folder is gone, or has become part of a shelf."""
    configure_logs(book.root.name)
    config, stop = load_config(home), stop_signal()
    models, client, thread = Models(book, config, home.state), await connect(target), BookThread()
    opened = OpenBook(book, models, thread, partial(own_workflow_id, book))
    # It reads the folder from the worker's own thread, so it shares nothing with the activities.
    await (recovery := Recovery(client, Book(book.root), home, thread.running, config.neo4j)).take_over()
    # What is loaded by now lives as long as the process, and the collector need not walk it again and again.
    gc.freeze()
    gc.set_threshold(20_000)
    record_worker(home, book.root, config, target["target_host"], managed=managed)
    log.info("worker started", address=target["target_host"], queue=task_queue(book))

    def is_ours() -> bool:
        return is_book(book.root) and not shelf_around(book.root)

    async with polling(partial(Worker, **worker_options(task_queue(book), lambda: opened)), client, home):
        waking = asyncio.create_task(recovery.keep_watch())
        reloading = asyncio.create_task(follow_config(home, book.root, models))
        # A call that is being paid for is seen to its end, since its reply can follow a folder that has moved.
        while not stop.is_set() and (is_ours() or models.in_flight) and home.state.is_dir():
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), 5)
        waking.cancel()
        reloading.cancel()
        if not is_ours():
            await recovery.end_all()
    await opened.close()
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
