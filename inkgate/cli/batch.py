"""Commands for batches."""

from typing import Annotated

import typer

from inkgate.cli.arguments import NOTE_LIMIT, AsJson, Detach, EstimateOnly, Why, console
from schemas.words import Words

commands = typer.Typer()

MaxTokens = Annotated[int | None, typer.Option(min=1, help="The batch waits rather than spend more tokens.")]
MaxCost = Annotated[
    float | None, typer.Option(min=0.0001, help="Likewise in money: US dollars, at list prices or yours.")
]


@commands.command()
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
    from activities.notify import can_notify
    from inkgate.cli.estimates import tell_estimate
    from inkgate.cli.following import session
    from inkgate.operations.batches import draft_batch
    from inkgate.operations.cost import estimate
    from inkgate.operations.sequences import start_batch
    from workers.config import load_config
    from workers.home import Home

    out = console(context, as_json)
    book, config = out.book(), load_config(Home.current())
    fields = {
        "ahead": ahead,
        "approve_clean": approve_clean,
        "max_tokens": max_tokens,
        "max_cost": max_cost,
        "why": why,
    }
    draft_batch(book, chapters, **fields)
    tell_estimate(out, expected := estimate(book, config, chapters), Words("if none needs repair", "按无需修订推算"))
    if config.notify and not can_notify():
        out.say(
            Words(
                "Notifications need the `notify` extra, which is not installed.", "通知需要 notify 附加组件，尚未安装。"
            )
        )
    if dry_run:
        out.end(f"inkgate batch --chapters {chapters}", estimate=expected)
        return

    session(out, book, lambda driver: start_batch(driver, book, chapters, **fields), follow_batch=not detach)


@commands.command()
def steer(
    context: typer.Context,
    note: Annotated[str, typer.Argument(metavar="NOTE", help=f'Such as "slow down", {NOTE_LIMIT}.')],
    chapters: Annotated[int, typer.Option(min=1, help="For how many chapters it holds.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Give the planner and the writer a note for the next chapters of the batch."""
    from inkgate.operations import batches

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


@commands.command()
def pause(context: typer.Context, as_json: AsJson = False) -> None:
    """Let the batch finish the chapter in hand, and then neither start nor settle another."""
    from inkgate.cli.status import print_status
    from inkgate.operations import batches
    from inkgate.operations.status import book_status

    out = console(context, as_json)
    batches.pause(book := out.book())
    print_status(out, book_status(book))


@commands.command()
def resume(
    context: typer.Context,
    max_tokens: MaxTokens = None,
    max_cost: MaxCost = None,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Go on with a batch that is paused, or that has reached a limit."""
    from inkgate.cli.following import go_on_with_everything
    from inkgate.operations import batches

    out = console(context, as_json)
    batches.resume(book := out.book(), max_tokens, max_cost)
    go_on_with_everything(out, book, detach=detach)
