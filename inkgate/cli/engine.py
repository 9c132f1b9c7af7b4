"""Commands for the engine."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inkgate.cli.arguments import AsJson, console
from inkgate.cli.console import Console
from inkgate.cli.printer import quoted
from inkgate.operations.status import book_status
from novel_store.book.folder import Book, book_around
from novel_store.book.served_shelf import shelf_around
from schemas.errors import InkgateError
from schemas.lazy import lazy_import
from schemas.words import _, ngettext
from workers.home import Home
from workers.processes import live_server, live_workers, log_tail, worker_log
from workers.shelf_roll import shelf_workers

if TYPE_CHECKING:
    from workers import engine
else:
    engine = lazy_import("workers.engine")

subcommands = typer.Typer(no_args_is_help=True)


@subcommands.callback()
def group() -> None:
    """The Temporal server and the workers. They start by themselves."""


@subcommands.command()
def start(context: typer.Context, as_json: AsJson = False) -> None:
    """Start the server and, in a book, its worker."""
    out = console(context, as_json)
    asyncio.run(engine.start_engine(Home.current(), out.book_if_any(), out.say))
    _print_engine(out)


@subcommands.command()
def stop(context: typer.Context, as_json: AsJson = False) -> None:
    """Stop the server and every book's worker. Nothing is lost."""
    out = console(context, as_json)
    out.take_language()
    stopped = engine.stop_engine(Home.current())
    if stopped:
        said = ngettext(
            "Stopped the engine ({count} process). Nothing is lost.",
            "Stopped the engine ({count} processes). Nothing is lost.",
            len(stopped),
        )
    else:
        said = _("The engine was not running, so there was nothing to stop.")
    out.say(said)
    out.end(_after_stopping(out), address=None, ui=None, pids=[], workers=[], stopped=stopped)


def _after_stopping(out: Console) -> str:
    """In a book, whatever it needs next: `continue`, if work was cut short."""
    try:
        return book_status(Book.find(out.root)).next
    except InkgateError:
        return "inkgate engine status"


@subcommands.command()
def status(context: typer.Context, as_json: AsJson = False) -> None:
    """Show the server's address, its web UI and the processes."""
    out = console(context, as_json)
    out.take_language()
    _print_engine(out)


@subcommands.command()
def logs(
    context: typer.Context,
    lines: Annotated[int, typer.Option("--lines", "-n", min=1, help="How many of the last lines.")] = 100,
    server: Annotated[bool, typer.Option("--server", help="The server's log, not the book's worker's.")] = False,
) -> None:
    """Print the end of a log."""
    out, home = console(context), Home.current()
    book = None if server else out.book_if_any()
    if book and shelf_around(book.root):
        out.say(_("This book is on a shelf. Each of the shelf's workers writes its log to its standard error."))
        return
    log = worker_log(home, book.root) if book else home.log("server")
    out.say(str(log), error=True)
    for line in log_tail(log, lines):
        out.say(line)


def _print_engine(out: Console) -> None:
    home = Home.current()
    server, workers = live_server(home), live_workers(home)
    address = server.address if server else next((process.address for process in workers), None)
    pids = [process.pid for process in ([server, *workers] if server else workers)]
    root = book_around(out.root or Path.cwd())
    shelf = shelf_around(root) if root else None
    others = shelf_workers(shelf) if shelf else {}
    address = next((worker.address for worker in others.values()), address)
    command = "inkgate status" if pids else "inkgate engine start"
    if shelf:
        command = "inkgate status" if others else f"inkgate worker --shelf {quoted(shelf.root)}"
    if out.as_json:
        books = [{"pid": process.pid, "book": process.book, "address": process.address} for process in workers]
        out.json(
            {"address": address, "ui": server.ui if server else None, "pids": pids, "workers": books, "next": command}
        )
        return
    if server:
        out.say(_("Temporal  {address}  pid {pid}", address=server.address, pid=server.pid))
        out.say(_("Web UI    {ui}", ui=server.ui))
    for process in workers:
        out.say(
            _("Worker    {book}  {address}  pid {pid}", book=process.book, address=process.address, pid=process.pid)
        )
    if shelf:
        out.say(_("Workers: {names}", names=list(others)) if others else _("None of the shelf's workers is running."))
    elif not pids:
        out.say(_("The engine is not running. It starts by itself when it is needed."))
    out.next(command)
