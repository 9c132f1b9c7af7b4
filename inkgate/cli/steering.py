"""Commands that guide later work by a note or a pause. They need no engine."""

import textwrap
from typing import Annotated

import typer

from inkgate.cli.arguments import NOTE_LIMIT, AsJson, console
from inkgate.cli.status import print_status
from inkgate.operations import batches
from inkgate.operations.notes import list_notes
from inkgate.operations.status import book_status
from schemas.vocabulary import code_word
from schemas.words import _

_SHOWN = 400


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


def notes(context: typer.Context, as_json: AsJson = False) -> None:
    """List your notes that a model has yet to act on: steering, revisions, and reasons given to the planner."""
    out = console(context, as_json)
    listed = list_notes(out.book())
    for note in [] if as_json else listed:
        out.say(f"{note.id}  {note.about}  {out.text(code_word('note', note.kind))}", bold=True)
        out.say(textwrap.indent(note.text[:_SHOWN] + "…" * (len(note.text) > _SHOWN), "    "))
    if listed:
        out.say(_("`inkgate withdraw ID` takes one back."))
    else:
        out.say(_("No note stands."))
    out.end("inkgate status", notes=listed)
