"""Commands for planning above the chapter."""

from typing import TYPE_CHECKING, Annotated

import typer

from inkgate.cli.arguments import AsJson, Auto, Detach, console, plan_name
from inkgate.cli.console import Console
from schemas.words import Words

if TYPE_CHECKING:
    from inkgate.operations.driver import Driver

commands = typer.Typer()

Brief = Annotated[str, typer.Option(help="A note for the planner.", show_default=False)]
_NEAR = 2
"""The next arc is detailed once it is this many chapters away."""


@commands.command()
def idea(
    context: typer.Context, why: Brief = "", auto: Auto = False, detach: Detach = False, as_json: AsJson = False
) -> None:
    """Get directions for the whole book, to select from, merge or edit."""
    _plan(console(context, as_json), "idea", why, None, auto=auto, detach=detach)


@commands.command()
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
    from inkgate.cli.following import session
    from inkgate.operations.choices import decision
    from novel_store.ahead import frontier
    from novel_store.opening import load_plan, open_plans
    from novel_store.plans.tree import lacking

    book = out.book()

    def due() -> str | None:
        first = frontier(book)
        return (
            next((plan.target for plan in open_plans(book)), None)
            or lacking(book, first)
            or lacking(book, first + _NEAR)
        )

    async def levels(driver: "Driver") -> None:
        name, note = target or due(), why
        if not name:
            out.say(Words("The next chapters are planned already.", "接下来的几章已经有大纲。"))
        while name:
            if note or (end_at and name == target):
                await driver.decide(name, decision(load_plan(book, name), "work", note, delegated=auto, end_at=end_at))
            else:
                await driver.go_on(name, delegated=auto)
            if detach or (await driver.follow(name)).progress.outcome != "planned":
                return
            name, note = None if target else due(), ""

    session(out, book, levels)
