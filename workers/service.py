"""A worker in the foreground, under a service manager. It does for itself what a command would otherwise do for it."""

import asyncio
import shlex
from collections.abc import Awaitable, Callable

import structlog

from novel_store.book.folder import Book
from novel_store.book.served_shelf import shelf_around
from schemas.errors import InkgateError
from schemas.words import _
from workers.engine import Engine, start_engine
from workers.home import Home
from workers.processes import live_server, live_workers
from workers.program import Tell
from workers.worker import serve

_ROUND_SECONDS = 1

log = structlog.get_logger()


async def run_service(book: Book, home: Home, tell: Tell, take_up: Callable[[], Awaitable[None]]) -> None:
    """`take_up` tells Temporal of the book's unfinished work, which it may have lost with its database."""
    if shelf := shelf_around(book.root):
        raise InkgateError(
            _("This book is on a shelf, whose workers serve all of its books."),
            next_command=f"inkgate worker --shelf {shlex.quote(str(shelf.root))}",
        )
    engine = await start_engine(home, None, tell)
    serving, told, complaint = asyncio.create_task(serve(book, home, engine.target, managed=False)), False, ""
    while not (await asyncio.wait([serving], timeout=_ROUND_SECONDS))[0]:
        workers = live_workers(home, book.root)
        if not any(worker.ready and not worker.managed for worker in workers):
            continue
        for stand_in in (worker for worker in workers if worker.managed):
            stand_in.ask_to_stop()
        if await keep_the_server_up(home, engine, tell):
            told = False
        try:
            if not told:
                await take_up()
                told = True
        except (InkgateError, OSError) as error:
            if complaint != (complaint := str(error)):
                log.warning("unfinished work is not taken up yet", reason=complaint)
    await serving


async def keep_the_server_up(home: Home, engine: Engine, tell: Tell) -> bool:
    """If it is this home's own. Return whether it had to be started again."""
    if has_stopped := bool(engine.ui and not live_server(home)):
        log.warning("the server has stopped: starting it again")
        await start_engine(home, None, tell)
    if engine.ui and (server := live_server(home)) and server.address != engine.target["target_host"]:
        raise InkgateError(
            _("The Temporal server has moved to {address}. Start this worker again.", address=server.address),
            next_command="inkgate worker",
        )
    return has_stopped
