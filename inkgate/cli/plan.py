"""Commands for planning above the chapter."""

from typing import Annotated

import typer

from inkgate.cli.arguments import NOTE_LIMIT, AsJson, Auto, Detach, console, plan_name
from inkgate.cli.console import Console
from inkgate.cli.following import session
from inkgate.operations.driver import Driver
from inkgate.operations.sequences import plan
from schemas.words import _

Brief = Annotated[str, typer.Option(help=f"A note for the planner, {NOTE_LIMIT}.", show_default=False)]


def idea(
    context: typer.Context, why: Brief = "", auto: Auto = False, detach: Detach = False, as_json: AsJson = False
) -> None:
    """Get directions for the whole book, to select from, merge or edit."""
    _plan(console(context, as_json), "idea", why, None, auto=auto, detach=detach)


def planning(
    context: typer.Context,
    target: Annotated[
        str | None, typer.Argument(metavar="[T]", parser=plan_name, help="project, volume-2 or arc-3, to plan it anew.")
    ] = None,
    end_at: Annotated[int | None, typer.Option(metavar="N", min=1, help="Plan the book to end at chapter N.")] = None,
    why: Brief = "",
    auto: Auto = False,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Plan what the next chapters lack: the project, then their volume, then their arc."""
    _plan(console(context, as_json), target or ("project" if end_at else None), why, end_at, auto=auto, detach=detach)


def _plan(out: Console, target: str | None, why: str, end_at: int | None, *, auto: bool, detach: bool) -> None:
    book = out.book()

    async def levels(driver: Driver) -> None:
        if not await plan(driver, book, target, why, end_at, auto=auto, follow=not detach):
            out.say(_("The next chapters are planned already."))

    session(out, book, levels)
