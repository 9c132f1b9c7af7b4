"""Commands that guide later work by a note or a pause. They need no engine."""

import textwrap
from typing import Annotated

import typer

from inkgate.cli.arguments import NOTE_LIMIT, AsJson, console
from inkgate.cli.status import print_status
from inkgate.operations import batches
from inkgate.operations.notes import list_notes
from inkgate.operations.status import book_status
from schemas.words import Words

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
    out.say(
        Words(
            f"The note holds for chapters {span}. `inkgate withdraw {name}` takes it back.",
            f"这条意见用于第 {span} 章。要撤回，请用 inkgate withdraw {name}。",
        )
    )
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
        out.say(f"{note.id}  {note.about}  {note.kind}", bold=True)
        out.say(textwrap.indent(note.text[:_SHOWN] + "…" * (len(note.text) > _SHOWN), "    "))
    if listed:
        out.say(Words("`inkgate withdraw ID` takes one back.", "要撤回某一条，请用 inkgate withdraw 编号。"))
    else:
        out.say(Words("No note stands.", "没有仍然有效的意见。"))
    out.end("inkgate status", notes=listed)
