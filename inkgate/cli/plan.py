"""Commands for planning above the chapter."""

from typing import Annotated

import typer

from inkgate.cli.arguments import NOTE_LIMIT, AsJson, Auto, Detach, console, plan_name
from inkgate.cli.console import Console
from inkgate.cli.following import session
from inkgate.operations.driver import Driver
from inkgate.operations.plans import replaced_by, warning_of
from inkgate.operations.sequences import plan
from schemas.errors import InkgateError
from schemas.words import _, sentences

Brief = Annotated[str, typer.Option(help=f"A note for the planner, {NOTE_LIMIT}.", show_default=False)]
Yes = Annotated[bool, typer.Option("--yes", help="With --auto, replace even plans that you have edited.")]


def idea(
    context: typer.Context,
    why: Brief = "",
    auto: Auto = False,
    yes: Yes = False,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Get directions for the whole book, to select from, merge or edit."""
    _plan(console(context, as_json), "idea", why, None, auto=auto, yes=yes, detach=detach)


def planning(
    context: typer.Context,
    target: Annotated[
        str | None, typer.Argument(metavar="[T]", parser=plan_name, help="project, volume-2 or arc-3, to plan it anew.")
    ] = None,
    end_at: Annotated[int | None, typer.Option(metavar="N", min=1, help="Plan the book to end at chapter N.")] = None,
    why: Brief = "",
    auto: Auto = False,
    yes: Yes = False,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Plan what the next chapters lack: the project, then their volume, then their arc."""
    target = target or ("project" if end_at else None)
    _plan(console(context, as_json), target, why, end_at, auto=auto, yes=yes, detach=detach)


def _plan(
    out: Console, target: str | None, why: str, end_at: int | None, *, auto: bool, yes: bool, detach: bool
) -> None:
    book = out.book()
    # Without --auto, this is said with the options.
    if auto and target and (replaced := replaced_by(book, target)):
        if any(each.edited for each in replaced) and not yes:
            advice = _("Nothing was done. Leave out --auto to see the options first, or add --yes.")
            raise InkgateError(sentences(warning_of(replaced), advice))
        out.say(warning_of(replaced))

    async def levels(driver: Driver) -> None:
        if not await plan(driver, book, target, why, end_at, auto=auto, follow=not detach):
            out.say(_("The next chapters are planned already."))

    session(out, book, levels)
