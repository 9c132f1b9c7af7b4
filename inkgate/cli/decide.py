"""Commands for the author's decisions."""

from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli.arguments import NOTE_LIMIT, AsJson, Detach, Number, Subject, Why, console, target_of
from inkgate.cli.following import run, session
from inkgate.cli.rewrites import resolve_impact
from inkgate.cli.sending import send
from inkgate.cli.usage import BadUsage
from inkgate.operations import choices, notes
from inkgate.operations.driver import Driver
from inkgate.operations.edits import edit_chapter
from inkgate.operations.plans import choose
from inkgate.operations.revisions import pick
from novel_store.chapters.chapter import Chapter
from novel_store.settlement.open_chapters import load_chapter
from schemas.decision import Decision, Resolution
from schemas.errors import InkgateError
from schemas.words import _


def select(
    context: typer.Context,
    subject: Subject,
    option: Annotated[str, typer.Argument(metavar="OPTION", help="Its letter, or its place in the list.")],
    why: Why = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Choose one of the options for a chapter or a plan, or one of a revision's versions."""
    out, target = console(context, as_json), target_of(subject)
    if isinstance(target, int):
        send(
            out,
            target,
            lambda chapter: (pick if chapter.progress.offered else choices.select)(chapter, option, why),
            detach=detach,
        )
    else:
        send(out, target, lambda plan: choose(plan, option, why, [], None, edit=False), detach=detach)


def merge(
    context: typer.Context,
    subject: Subject,
    options: Annotated[list[str] | None, typer.Argument(help="The options to merge; by default, all.")] = None,
    why: Annotated[str, typer.Option(help=f"What to take from each, {NOTE_LIMIT}.", show_default=False)] = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Have the planner merge options into a new one, which you can then select."""
    send(
        console(context, as_json),
        target_of(subject),
        lambda chapter: choices.merge(chapter, options or [], why),
        detach=detach,
    )


def edit(
    context: typer.Context,
    subject: Subject,
    option: Annotated[str | None, typer.Argument(metavar="[OPTION]", help="By default, the recommended one.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="FIELD=VALUE", help="Change the contract. `|` separates entries."),
    ] = None,
    file: Annotated[Path | None, typer.Option(help="Your own plan, contract (.json) or, later on, text.")] = None,
    why: Annotated[
        str, typer.Option(help=f"Your reason, {NOTE_LIMIT}. Alone, it is a note for the planner.", show_default=False)
    ] = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Change an option and choose it; or, later on, change the contract or the text and check it again."""
    out, number = console(context, as_json), target_of(subject)
    book = out.book()
    if isinstance(number, str):
        send(out, number, lambda plan: choose(plan, option, why, settings or [], file, edit=True), detach=detach)
        return
    chapter = load_chapter(book, number)
    offered = None if chapter.progress.selection else chapter.progress.options
    if out.interactive and not (settings or file or why or chapter.stale):
        letter = choices.letters(chapter, [option or offered.recommended])[0] if offered else None
        path = chapter.paths.option(letter) if letter else chapter.text_path
        if path and book.holds(path):
            out.open_editor(book.root / path)
    if offered:
        send(out, number, lambda now: choices.edit_option(now, option, settings or [], file, why), detach=detach)
        return
    edit_chapter(book, number, settings or [], file)
    if not load_chapter(book, number).stale and not (settings or file):
        path = chapter.text_path or chapter.paths.contract
        raise InkgateError(
            _(
                "Nothing has changed. Edit {path} in your own editor, or give --file or --set. To have the "
                "editor act on a note, use `revision`.",
                path=path,
            )
        )
    run(out, book, [number], lambda driver, edited: driver.go_on(edited), detach=detach)


def reject(
    context: typer.Context,
    subject: Subject,
    set_aside: Annotated[
        bool, typer.Option("--set-aside", help="Close the chapter wherever it stands, with no new options.")
    ] = False,
    why: Why = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Turn down the options and get new ones, or a revision's versions, or set the whole chapter aside."""
    if set_aside and not isinstance(target_of(subject), int):
        raise BadUsage(_("--set-aside is for a chapter; `cancel` stops a plan"))
    send(
        console(context, as_json),
        target_of(subject),
        lambda chapter: choices.decision(chapter, "reject", why, set_aside=set_aside),
        detach=detach,
    )


def defer(context: typer.Context, subject: Subject, why: Why = "", as_json: AsJson = False) -> None:
    """Put a decision off. The chapter waits, and spends nothing."""
    send(
        console(context, as_json),
        target_of(subject),
        lambda chapter: choices.decision(chapter, "defer", why),
        detach=False,
    )


def resolve(
    context: typer.Context,
    number: Number,
    finding: Annotated[str, typer.Argument(metavar="FINDING", help="Its id, such as F3 or I1.")],
    fix: Annotated[bool, typer.Option("--fix", help="Have the editor repair it.")] = False,
    accept: Annotated[bool, typer.Option("--accept", help="It is true, and the text stands anyway.")] = False,
    dismiss: Annotated[bool, typer.Option("--dismiss", help="It is wrong.")] = False,
    why: Why = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Decide a finding, a split, or what a rewrite has broken."""
    flags: dict[Resolution, bool] = {"fix": fix, "accept": accept, "dismiss": dismiss}
    chosen = [name for name, given in flags.items() if given]
    if len(chosen) != 1:
        raise BadUsage(_("give one of --fix, --accept and --dismiss"))

    if finding.upper().startswith("I"):
        resolve_impact(console(context, as_json), number, finding.upper(), chosen[0], why, detach=detach)
        return

    def make(chapter: Chapter) -> Decision:
        return choices.decision(chapter, "resolve", why, finding=finding, resolution=chosen[0])

    send(console(context, as_json), number, make, detach=detach)


def withdraw(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="ID", help="As `notes` lists it, such as steer.1 or 12.9.")],
    as_json: AsJson = False,
) -> None:
    """Take back a note, so that no model is given it from now on."""
    out = console(context, as_json)
    book = out.book()

    async def take_back(driver: Driver) -> None:
        out.say(await notes.withdraw(driver, book, name))

    session(out, book, take_back)
