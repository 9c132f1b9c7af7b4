"""Commands for the day's writing."""

from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, Detach, Number, OptionalNumber, Why, console
from inkgate.cli.decide import send
from inkgate.cli.status import print_status
from inkgate.operations import choices
from inkgate.operations.status import book_status
from novel_store.opening import open_chapters
from novel_store.reading import read_text
from schemas.stages import Stage
from schemas.words import Words

commands = typer.Typer()


@commands.command()
def status(context: typer.Context, as_json: AsJson = False) -> None:
    """Say where the book stands, and what to do next."""
    out = console(context, as_json)
    print_status(out, book_status(out.book()))


@commands.command("continue")
def go_on(context: typer.Context, detach: Detach = False, as_json: AsJson = False) -> None:
    """Go on with whatever is unfinished, from the files. It starts no new chapter."""
    from inkgate.cli.following import run

    out = console(context, as_json)
    book = out.book()
    unfinished = [chapter.number for chapter in open_chapters(book)]
    if not unfinished:
        out.say(Words("Nothing is unfinished.", "没有未完成的章节。"))
    run(out, book, unfinished, lambda driver, number: driver.go_on(number), detach=detach)


@commands.command()
def work(
    context: typer.Context,
    number: OptionalNumber = None,
    auto: Annotated[bool, typer.Option("--auto", help="Take the planner's recommended option.")] = False,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Write the next chapter, as far as it can go without you."""
    from inkgate.cli.following import run

    out = console(context, as_json)
    book = out.book()
    chapters = [number or book.next_chapter()]
    run(out, book, chapters, lambda driver, chapter: driver.go_on(chapter, delegated=auto), detach=detach)


@commands.command()
def review(
    context: typer.Context, number: Number, why: Why = "", detach: Detach = False, as_json: AsJson = False
) -> None:
    """Check a chapter's text again, against the contract, set-up and canon as they are now."""
    send(console(context, as_json), number, lambda chapter: choices.decision(chapter, "review", why), detach=detach)


@commands.command()
def revision(
    context: typer.Context,
    number: Number,
    why: Annotated[str, typer.Option("--why", "--notes", help="What you want changed.", show_default=False)] = "",
    file: Annotated[Path | None, typer.Option(help="A file that holds your notes.")] = None,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Have the editor revise a chapter from your notes, and check the result."""
    out = console(context, as_json)
    out.book()
    notes = "\n".join([why, read_text(file, str(file)) if file else ""]).strip()
    send(out, number, lambda chapter: choices.decision(chapter, "revision", notes), detach=detach)


@commands.command()
def retry(
    context: typer.Context,
    stage: Annotated[Stage, typer.Argument(metavar="STAGE", case_sensitive=False, help="options, or S0 to S6.")],
    number: Number,
    why: Why = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Do a stage again, and those after it, in a new run. The old run is kept."""
    out = console(context, as_json)
    send(out, number, lambda chapter: choices.decision(chapter, "retry", why, stage=stage), detach=detach)


@commands.command()
def cancel(context: typer.Context, number: OptionalNumber = None, why: Why = "", as_json: AsJson = False) -> None:
    """Stop work on a chapter, or on all. What is done is kept, and `work` takes it up again."""
    from inkgate.cli.following import run
    from novel_store.opening import load_chapter

    out = console(context, as_json)
    book = out.book()
    going = [number] if number else [chapter.number for chapter in open_chapters(book) if not chapter.progress.outcome]
    if not going:
        out.say(Words("There is nothing to cancel.", "没有可以取消的工作。"))
    run(
        out,
        book,
        going,
        lambda driver, n: driver.decide(n, choices.decision(load_chapter(book, n), "cancel", why)),
        detach=False,
    )
