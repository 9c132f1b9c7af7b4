"""The command that runs a worker in the foreground."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli.arguments import console
from inkgate.cli.following import driver_for
from inkgate.operations.sequences import take_up
from workers.connection import offer_metrics
from workers.home import Home
from workers.service import run_service
from workers.shelf_worker import serve_shelf


def worker(
    context: typer.Context,
    shelf: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Serve every book in this folder, together with its other workers."),
    ] = None,
    metrics: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Offer Prometheus metrics at this address.")
    ] = None,
) -> None:
    """Run a book's or a shelf's worker in the foreground, for a service manager. It takes up unfinished work."""
    out = console(context)
    if metrics is not None:
        offer_metrics(metrics)
    if shelf:
        asyncio.run(serve_shelf(shelf, Home.current(), out.say))
        return
    book = out.book()
    asyncio.run(run_service(book, Home.current(), out.say, lambda: take_up(book, driver_for(out, book))))
