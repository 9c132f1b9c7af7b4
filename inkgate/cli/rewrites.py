"""Commands for changing what is already settled."""

from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, Detach, Number, Why, console
from inkgate.cli.console import Console
from inkgate.cli.display import show_items
from inkgate.cli.following import session
from inkgate.cli.sending import send
from inkgate.operations import sequences
from inkgate.operations.choices import author
from inkgate.operations.driver import Driver
from inkgate.operations.edits import adopt_typos
from inkgate.operations.sequences import adopt_and_read
from inkgate.operations.versions import restoring
from novel_store.rewrites.adoption import edited_chapters
from novel_store.story import authors
from novel_store.upkeep.ignored import ignored_in
from schemas.decision import Resolution
from schemas.words import _, ngettext


def restore(context: typer.Context, number: Number, why: Why = "", as_json: AsJson = False) -> None:
    """Give up a rewrite or your latest edit, or else bring back the version before the last. Both are kept."""
    send(console(context, as_json), number, lambda chapter: restoring(chapter, why), detach=False)


def sync(
    context: typer.Context,
    holds_from: Annotated[
        int | None, typer.Option("--from", metavar="N", min=1, help="The chapter they hold from; by default, the next.")
    ] = None,
    why: Why = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Take in your edits to cards, ledgers and the manuscript. An edited chapter gets new state changes to approve."""
    out = console(context, as_json)
    book = out.book()
    changes, edited = authors.sync(book, author(), why, holds_from), edited_chapters(book)
    out.say(
        ngettext(
            "Took in {count} change to cards and ledgers.",
            "Took in {count} changes to cards and ledgers.",
            len(changes),
        )
    )
    show_items(out, changes)
    noticed = [out.text(notice.words) for notice in ignored_in(book)]
    for notice in noticed:
        out.say(notice)
    to_read = adopt_typos(book, edited, why)

    def say_taken(number: int) -> None:
        out.say(_("Took in your edit of chapter {number}.", number=number))

    for number in (number for number in edited if number not in to_read):
        say_taken(number)
    if not to_read:
        out.end("inkgate status", changes=changes, chapters=edited, notices=noticed)
        return

    async def read(driver: Driver) -> None:
        await adopt_and_read(driver, book, to_read, why)
        for number in to_read:
            say_taken(number)
        for number in () if detach else to_read:
            await driver.follow(number)

    session(out, book, read, also={"changes": changes, "chapters": edited, "notices": noticed})


def resolve_impact(out: Console, number: int, name: str, resolution: Resolution, why: str, *, detach: bool) -> None:
    book = out.book()
    session(
        out,
        book,
        lambda driver: sequences.resolve_impact(driver, book, number, name, resolution, why, follow=not detach),
    )
