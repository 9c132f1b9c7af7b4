"""The command that runs a worker in the foreground."""

import asyncio

import typer

from inkgate.cli.arguments import console
from inkgate.cli.following import driver_for
from inkgate.operations.sequences import take_up
from workers.home import Home
from workers.service import run_service


def worker(context: typer.Context) -> None:
    """Run the book's worker in the foreground, for a service manager to keep alive. It takes up unfinished work."""
    out = console(context)
    book = out.book()
    asyncio.run(run_service(book, Home.current(), out.say, lambda: take_up(book, driver_for(out, book))))
