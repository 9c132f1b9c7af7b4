"""The worker that serves every book of a shelf. All of a shelf's workers take their tasks from one queue."""

import asyncio
import gc
import os
import sys
import threading
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

import structlog
from temporalio import activity
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client, WorkflowFailureError
from temporalio.service import RPCError
from temporalio.worker import Worker

from activities.running import aside
from novel_store.book.folder import check_is_shelf
from novel_store.book.served_shelf import MARK, ServedShelf, mark_shelf, shelf_at
from novel_store.disk.leases import Lease
from schemas.errors import InkgateError
from schemas.words import _
from workers.config import load_config
from workers.connection import connect, namespace_id, outside_temporal
from workers.engine import Engine, join_shelf, start_engine
from workers.home import Home
from workers.identity import models_fingerprint, shelf_queue
from workers.logs import configure_logs
from workers.open_books import OpenBooks, names_on
from workers.polling import polling
from workers.processes import ServerProcess, load, server_file
from workers.program import Tell
from workers.service import keep_the_server_up
from workers.shelf_recovery import LOOKS_IN_A_TAKEOVER, ShelfRecovery
from workers.shelf_roll import ShelfWorker, shelf_workers
from workers.shelf_slots import shelf_tuner
from workers.worker import record_worker, stop_signal, worker_options
from workflows.roll_call import ON_THE_ROLL_ACTIVITY, RollCallWorkflow

if sys.platform != "win32":
    import resource

_WIND_UP_SECONDS = 25
_ROLL_CALL = timedelta(seconds=4)
_CACHED_WORKFLOWS = 1000
_FILES = 10_240

log = structlog.get_logger()


async def serve_shelf(folder: Path, home: Home, tell: Tell) -> None:
    """Work until told to stop."""
    check_is_shelf(folder)
    configure_logs(None)
    config, stop, shelf = load_config(home), stop_signal(), mark_shelf(folder.resolve())
    _allow_many_files()
    engine, own = await _join(shelf, home, tell, has_models=bool(models_fingerprint(config)))
    books = OpenBooks(shelf, config)
    gc.freeze()
    gc.set_threshold(20_000)
    make = partial(_make_worker, shelf=shelf, books=books)
    # The SDK waits for ever for a local activity that keeps failing. To be killed loses nothing.
    (giving_up := threading.Timer(_WIND_UP_SECONDS, os._exit, [1])).daemon = True
    trouble = None
    try:
        async with polling(make, engine.client, home):
            record_worker(home, shelf.root, config, own.address, managed=False)
            log.info(
                "worker started", shelf=str(shelf.root), address=own.address, queue=own.queue, name=shelf.presence.name
            )
            try:
                await _Rounds(shelf, home, engine, books, own, tell).until(stop)
            except InkgateError as error:
                log.error("the worker must stop", reason=(trouble := error).words.en)
            finally:
                giving_up.start()
    finally:
        await books.close_all()
        giving_up.cancel()
    if trouble:
        raise trouble
    log.info("worker stopped")


async def _join(shelf: ServedShelf, home: Home, tell: Tell, *, has_models: bool) -> tuple[Engine, ShelfWorker]:
    """One at a time, or two that were started together might each start a server."""
    turn = Lease(shelf.root / MARK, shelf.root / MARK / "workers" / "joining" / "turn", shelf.presence)
    while not turn.take():
        turn.evict()
        await asyncio.sleep(0.1)
    try:
        # Workers that have only just died, and this home's server with them, are still on the roll.
        server = None if outside_temporal() else load(ServerProcess, server_file(home))
        elsewhere = any(not server or worker.address != server.address for worker in shelf_workers(shelf).values())
        engine = await (join_shelf(home, shelf) if elsewhere else start_engine(home, None, tell))
        client = await connect(engine.target, shelf.presence.name)
        await _refuse_a_copy(client, shelf)
        own = ShelfWorker(
            address=engine.target["target_host"],
            namespace=client.namespace,
            namespace_id=await namespace_id(client),
            queue=shelf_queue(shelf),
            has_models=has_models,
            started=shelf.presence.now(),
        )
        shelf.presence.announce(own.data())
    finally:
        turn.release()
    return replace(engine, client=client, queue=own.queue), own


def _make_worker(client: Client, shelf: ServedShelf, books: OpenBooks) -> Worker:
    @activity.defn(name=ON_THE_ROLL_ACTIVITY)
    async def is_on_the_roll(name: str) -> bool:
        return name in await aside(shelf.presence.living)

    options = worker_options(shelf_queue(shelf), books.current)
    options["workflows"] = [*options["workflows"], RollCallWorkflow]
    options["activities"] = [*options["activities"], is_on_the_roll]
    options["sticky_queue_schedule_to_start_timeout"] = timedelta(seconds=shelf.presence.silence)
    options["max_cached_workflows"] = _CACHED_WORKFLOWS
    return Worker(client, tuner=shelf_tuner(books.turns), **options)


async def _refuse_a_copy(client: Client, shelf: ServedShelf) -> None:
    """It has the original's queue, and each folder would be given half of the other's work."""
    name, queue = shelf.presence.name, shelf_queue(shelf)
    request = DescribeTaskQueueRequest(namespace=client.namespace, task_queue=TaskQueue(name=queue))
    shelf.presence.announce(None)
    with suppress(RPCError, WorkflowFailureError):  # Those that Temporal remembers may be dead.
        if (await client.workflow_service.describe_task_queue(request)).pollers and not await client.execute_workflow(
            RollCallWorkflow.run, name, id=f"roll-call-{name}", task_queue=queue, execution_timeout=_ROLL_CALL
        ):
            raise InkgateError(
                _(
                    "This shelf's other workers do not see what is written in {folder}. If it is a copy of theirs, "
                    "delete {mark} in it. If it is a network share, mount it without caching on every machine.",
                    folder=shelf.root,
                    mark=MARK,
                )
            )


class _Rounds:
    """Keeping up with the shelf's books and workers."""

    def __init__(
        self, shelf: ServedShelf, home: Home, engine: Engine, books: OpenBooks, own: ShelfWorker, tell: Tell
    ) -> None:
        self._shelf, self._home, self._engine, self._books, self._own, self._tell = (
            shelf,
            home,
            engine,
            books,
            own,
            tell,
        )
        self._period = shelf.presence.silence / LOOKS_IN_A_TAKEOVER
        self._roll: dict[str, ShelfWorker] = {}
        self._watches: dict[str, tuple[ShelfRecovery, asyncio.Task[None]]] = {}
        self._chores: set[asyncio.Task[None]] = set()

    async def until(self, stop: asyncio.Event) -> None:
        try:
            while not stop.is_set() and self._home.state.is_dir():
                names, roll = await self._read_the_shelf()
                self._call_the_roll(roll)
                self._watch(names)
                self._begin(self._books.close_the_idle())
                await keep_the_server_up(self._home, self._engine, self._tell)
                await self._notice_a_new_database()
                with suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), self._period)
        finally:
            for __, watch in self._watches.values():
                watch.cancel()

    async def _read_the_shelf(self) -> tuple[set[str], dict[str, ShelfWorker]]:
        """A worker that cannot would go on taking tasks, so it stops. Its waits are counted, since it may be paused."""

        def read() -> tuple[set[str], dict[str, ShelfWorker]] | None:
            with suppress(OSError):
                found = set(names_on(self._shelf)), shelf_workers(self._shelf)
                if shelf_at(self._shelf.root) == self._shelf and self._engine.client.identity in found[1]:
                    return found
            return None

        reading = asyncio.create_task(aside(read))
        for __ in range(2 * LOOKS_IN_A_TAKEOVER):
            if (await asyncio.wait([reading], timeout=self._period))[0]:
                if found := reading.result():
                    return found
                await asyncio.sleep(self._period)
                reading = asyncio.create_task(aside(read))
        reading.cancel()
        raise InkgateError(
            _(
                "The shelf {folder} cannot be read and written, or its settings have changed, so this worker has "
                "stopped. Nothing is lost. Check its disk or its share, and start the worker again.",
                folder=self._shelf.root,
            )
        )

    def _call_the_roll(self, roll: dict[str, ShelfWorker]) -> None:
        for name in self._roll.keys() - roll.keys():
            log.warning("a worker has stopped or fallen silent", name=name)
        self._roll.clear()
        self._roll.update(roll)

    def _watch(self, names: set[str]) -> None:
        for name in self._watches.keys() - names:
            recovery, watch = self._watches.pop(name)
            watch.cancel()
            self._begin(recovery.forget())
            log.info("the book has left the shelf", book=name)
        for name in names - self._watches.keys():
            recovery = ShelfRecovery(self._engine, self._shelf, name, self._home, self._books, self._roll)
            self._watches[name] = recovery, asyncio.create_task(recovery.keep_watch())
            log.info("serving the book", book=name)

    async def _notice_a_new_database(self) -> None:
        """The roll then changes, and the books' work is taken up from the files."""
        with suppress(RPCError):
            if (found := await namespace_id(self._engine.client, retry=False)) != self._own.namespace_id:
                self._own.namespace_id = found
                self._shelf.presence.worker = self._own.data()

    def _begin(self, chore: Coroutine[Any, Any, None]) -> None:
        self._chores.add(task := asyncio.create_task(chore))
        task.add_done_callback(self._chores.discard)


def _allow_many_files() -> None:
    """Each open book takes about ten, and many systems allow a process 1,024 unless it asks."""
    if sys.platform != "win32":
        with suppress(ValueError):
            usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(usual, most if 0 < most < _FILES else _FILES), most))
