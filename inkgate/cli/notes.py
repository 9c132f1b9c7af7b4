"""Commands for the notes that stand to affect later work."""

import textwrap
from typing import TYPE_CHECKING, Annotated

import typer

from inkgate.cli.arguments import AsJson, console
from schemas.words import Words

if TYPE_CHECKING:
    from inkgate.operations.driver import Driver

commands = typer.Typer()

_SHOWN = 400


@commands.command()
def notes(context: typer.Context, as_json: AsJson = False) -> None:
    """List your notes that a model has yet to act on: steering, revisions, and reasons given to the planner."""
    from inkgate.operations.notes import list_notes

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


@commands.command()
def withdraw(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="ID", help="As `notes` lists it, such as steer.1 or 12.9.")],
    as_json: AsJson = False,
) -> None:
    """Take back a note, so that no model is given it from now on."""
    from inkgate.cli.following import session
    from inkgate.operations import notes

    out = console(context, as_json)
    book = out.book()

    async def take_back(driver: "Driver") -> None:
        out.say(await notes.withdraw(driver, book, name))

    session(out, book, take_back)
