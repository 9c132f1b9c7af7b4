"""Commands for batches."""

from typing import Annotated

import typer

from activities.notify import can_notify
from inkgate.cli.arguments import AsJson, Detach, EstimateOnly, Why, console
from inkgate.cli.estimates import tell_estimate
from inkgate.cli.following import go_on_with_everything, session
from inkgate.operations import batches
from inkgate.operations.sequences import start_batch
from schemas.words import _
from workers.config import load_config
from workers.home import Home

MaxTokens = Annotated[
    int | None, typer.Option(min=1, help="The batch waits rather than spend more tokens; ten cached count as one.")
]
MaxCost = Annotated[
    float | None, typer.Option(min=0.0001, help="Likewise in money: US dollars, at list prices or yours.")
]


def batch(
    context: typer.Context,
    chapters: Annotated[int, typer.Option(metavar="K", min=1, max=100_000, help="How many to write.")],
    ahead: Annotated[int, typer.Option(metavar="W", min=1, max=100, help="How many may wait for approval.")] = 10,
    approve_clean: Annotated[
        bool, typer.Option("--approve-clean", help="Approve now each that has no split and no blocking finding.")
    ] = False,
    max_tokens: MaxTokens = None,
    max_cost: MaxCost = None,
    dry_run: EstimateOnly = False,
    why: Why = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Write the next chapters unattended, planning what is lacking and taking the recommended options."""
    out = console(context, as_json)
    book, config = out.book(), load_config(Home.current())
    fields = {
        "ahead": ahead,
        "approve_clean": approve_clean,
        "max_tokens": max_tokens,
        "max_cost": max_cost,
        "why": why,
    }
    outlook = batches.outlook(book, config, batches.draft_batch(book, chapters, **fields))
    tell_estimate(out, outlook.estimate, _("if none needs repair"))
    for warning in (warnings := [out.text(words) for words in outlook.warnings]):
        out.say(warning)
    if config.notify and not can_notify():
        out.say(_("Notifications need the `notify` extra, which is not installed."))
    if dry_run:
        out.end(f"inkgate batch --chapters {chapters}", estimate=outlook.estimate, warnings=warnings)
        return

    session(out, book, lambda driver: start_batch(driver, book, chapters, **fields), follow_batch=not detach)


def resume(
    context: typer.Context,
    max_tokens: MaxTokens = None,
    max_cost: MaxCost = None,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Go on with a batch that is paused, or that has reached a limit."""
    out = console(context, as_json)
    batches.resume(book := out.book(), max_tokens, max_cost)
    go_on_with_everything(out, book, detach=detach, of_the_batch=True)
