"""Bringing the engine up for a book, and taking it down."""

import asyncio
import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from temporalio.client import Client
from temporalio.envconfig import ClientConnectConfig

from novel_store.book.folder import Book
from novel_store.book.served_shelf import MARK, ServedShelf, shelf_around
from schemas.errors import InkgateError
from schemas.user_config import UserConfig
from schemas.words import _
from workers.config import load_config
from workers.connection import connect, namespace_id, outside_temporal, register_search_attributes
from workers.home import Home
from workers.identity import code_fingerprint, models_fingerprint
from workers.processes import (
    ServerProcess,
    WorkerProcess,
    live_server,
    live_workers,
    load,
    log_tail,
    save,
    server_file,
    spawn,
    stray_servers,
    worker_file,
    worker_log,
)
from workers.program import Tell
from workers.server import ensure_server
from workers.shelf_roll import shelf_workers

_WORKER_START_SECONDS = 90


@dataclass(frozen=True)
class Engine:
    client: Client
    target: ClientConnectConfig
    ui: str | None
    searchable: bool
    queue: str | None = None
    """The shelf's, for a book on one."""


Vet = Callable[[UserConfig], None]


async def start_engine(home: Home, book: Book | None, tell: Tell, vet: Vet | None = None) -> Engine:
    """Start whatever is not running: the server unless an outside one is set, and the book's worker.

    With `vet`, a running worker is kept whatever its settings, and `vet` may refuse those of a new one. For a book on
    a shelf, nothing is started.
    """
    if book and (shelf := shelf_around(book.root)):
        return await join_shelf(home, shelf)
    try:
        return await _start_engine(home, book, tell, vet)
    except _NoWorker:
        if outside_temporal() or live_server(home):
            raise
        # On a busy machine the server now and then panics, a moment after it has first answered.
        return await _start_engine(home, book, tell, vet)


class _NoWorker(InkgateError):
    pass


async def _start_engine(home: Home, book: Book | None, tell: Tell, vet: Vet | None) -> Engine:
    config = load_config(home)
    with _engine_lock(home):
        target = outside_temporal()
        if book:
            _check_service(home, book, target)
        if target:
            client = await connect(target)
            engine = Engine(client, target, None, await register_search_attributes(client))
        else:
            server = await ensure_server(home, config.engine, tell)
            target = ClientConnectConfig(target_host=server.address)
            engine = Engine(await connect(target), target, server.ui, searchable=True)
        starting = _ensure_worker(home, book, config, target["target_host"], vet) if book else None
    if book and starting:
        await _wait_for_worker(home, book, starting)
    return engine


async def join_shelf(home: Home, shelf: ServedShelf) -> Engine:
    """Connect to the Temporal of a shelf's workers. No key is sent to an address that only the folder names."""
    if not (workers := shelf_workers(shelf)):
        raise InkgateError(
            _(
                "This book is on a shelf, and none of the shelf's workers is running. Start one. To work without "
                "them for good, delete {mark}.",
                mark=shelf.root / MARK,
            ),
            next_command=f"inkgate worker --shelf {shlex.quote(str(shelf.root))}",
        )
    name, newest = workers.popitem()
    target = outside_temporal() or ClientConnectConfig(target_host=newest.address, namespace=newest.namespace)
    if await namespace_id(client := await connect(target)) != newest.namespace_id:
        raise InkgateError(
            _(
                "The shelf's worker {name} uses the Temporal at {address}, namespace {namespace}, and this terminal "
                "reaches another. Give both the same TEMPORAL_* settings.",
                name=name,
                address=newest.address,
                namespace=newest.namespace,
            )
        )
    ui = server.ui if (server := live_server(home)) and server.address == target["target_host"] else None
    return Engine(client, target, ui, bool(ui) or await register_search_attributes(client), newest.queue)


def stop_engine(home: Home) -> list[int]:
    with _engine_lock(home):
        workers, server = live_workers(home), live_server(home)
        for worker in workers:
            worker.ask_to_stop()
        # Workers go first: one whose server has gone takes far longer to leave.
        running = [*workers, *([server] if server else []), *stray_servers(home)]
        for process in running:
            process.stop()
    return [process.pid for process in running]


@contextmanager
def _engine_lock(home: Home) -> Iterator[None]:
    home.state.mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(home.state / "engine.lock"):
        yield


def _check_service(home: Home, book: Book, outside: ClientConnectConfig | None) -> None:
    """A second engine would take the book's work away from the worker that a service manager keeps alive."""
    server = load(ServerProcess, server_file(home))
    address = outside["target_host"] if outside else server and server.address
    for worker in live_workers(home, book.root):
        if not worker.managed and worker.address != address:
            raise InkgateError(
                _(
                    "This book's worker (pid {pid}) uses the Temporal at {address}, and this terminal is set for "
                    "another. Give both the same TEMPORAL_* settings, or stop that worker.",
                    pid=worker.pid,
                    address=worker.address,
                ),
                next_command="inkgate engine status",
            )


def _ensure_worker(home: Home, book: Book, config: UserConfig, address: str, vet: Vet | None) -> WorkerProcess | None:
    """Return the worker to wait for, if none is ready."""
    code, models = code_fingerprint(), models_fingerprint(config)
    current = []
    for worker in live_workers(home, book.root):
        # A terminal with no model set, used only to approve, must not take away the worker's.
        up_to_date = worker.code == code and models in ("", worker.models)
        if worker.address == address and (up_to_date or vet or not worker.managed):
            current.append(worker)
        elif worker.managed:
            worker.stop(grace_seconds=5)
    if current:
        return None if any(worker.ready for worker in current) else current[0]
    if vet:
        vet(config)
    # -P keeps the current folder off the import path, so that nothing in a book can be run as code.
    command = [sys.executable, "-P", "-X", "utf8", "-m", "workers", str(book.root), address]
    environment = dict(os.environ) | ({} if home.is_default else {"INKGATE_HOME": str(home.config.parent)})
    if config.replay:
        environment["INKGATE_REPLAY"] = str(Path(config.replay).resolve())
    pid, born = spawn(command, worker_log(home, book.root), environment)
    worker = WorkerProcess(
        pid=pid, born=born, book=str(book.root), code=code, models=models, address=address, managed=True
    )
    save(worker_file(home, book.root, pid), worker)
    return worker


async def _wait_for_worker(home: Home, book: Book, starting: WorkerProcess) -> None:
    deadline = time.monotonic() + _WORKER_START_SECONDS
    while starting.find() and time.monotonic() < deadline:
        if any(worker.ready for worker in live_workers(home, book.root)):
            return
        await asyncio.sleep(0.03)
    said = " ".join(log_tail(worker_log(home, book.root), 1))[-300:]
    raise _NoWorker(_("The book's worker did not start ({said}).", said=said), next_command="inkgate engine logs")
