"""Commands that guide later work by a note or a pause. They need no engine."""

from typing import Annotated

import typer

from inkgate.cli.arguments import NOTE_LIMIT, AsJson, console
from inkgate.cli.status import print_status
from inkgate.operations import batches
from inkgate.operations.status import book_status
from schemas.words import _


def steer(
    context: typer.Context,
    note: Annotated[str, typer.Argument(metavar="NOTE", help=f'Such as "slow down", {NOTE_LIMIT}.')],
    chapters: Annotated[int, typer.Option(min=1, help="For how many chapters it holds.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Give the planner and the writer a note for the next chapters of the batch."""
    out = console(context, as_json)
    name, given = batches.steer(out.book(), note, chapters)
    span = f"{given.first}–{given.last}"
    out.say(_("The note holds for chapters {span}. `inkgate withdraw {name}` takes it back.", span=span, name=name))
    out.end("inkgate status", note=given, id=name)


def pause(context: typer.Context, as_json: AsJson = False) -> None:
    """Let the batch finish the chapter in hand, and then neither start nor settle another."""
    out = console(context, as_json)
    batches.pause(book := out.book())
    print_status(out, book_status(book))
