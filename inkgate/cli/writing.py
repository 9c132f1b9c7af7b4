"""Commands for the day's writing."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli.arguments import (
    NOTE_LIMIT,
    AsJson,
    Auto,
    Detach,
    Number,
    OptionalNumber,
    OptionalSubject,
    Why,
    console,
    paragraph_range,
    target_of,
)
from inkgate.cli.ask import follow_question
from inkgate.cli.following import driver_for, go_on_with_everything, run, session
from inkgate.cli.sending import send
from inkgate.cli.usage import BadUsage
from inkgate.operations import answers, choices, sequences
from inkgate.operations.driver import Driver
from inkgate.operations.tasks import hand_in
from manuscripts.decoding import decode
from novel_store.disk.validation import read_text
from novel_store.extraction.extracted import extracted_chapters, is_unread
from schemas.decision import MOST_VERSIONS, checked_note
from schemas.stages import Stage
from schemas.words import _
from schemas.workflow import Target, is_question


def go_on(context: typer.Context, detach: Detach = False, as_json: AsJson = False) -> None:
    """Go on with whatever is unfinished, from the files. Only a batch starts a new chapter."""
    out = console(context, as_json)
    go_on_with_everything(out, out.book(), detach=detach)


def work(
    context: typer.Context,
    number: OptionalNumber = None,
    auto: Auto = False,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Write the next chapter, as far as it can go without you."""
    out = console(context, as_json)
    book = out.book()
    chapters = [number or book.next_chapter()]
    if is_unread(book, chapters[0] - 1) or extracted_chapters(book):
        out.say(
            _("The writer is told only what you have confirmed of the earlier chapters: see `extract` and `confirm`.")
        )
    run(out, book, chapters, lambda driver, chapter: driver.go_on(chapter, delegated=auto), detach=detach)


def review(
    context: typer.Context, number: Number, why: Why = "", detach: Detach = False, as_json: AsJson = False
) -> None:
    """Check a chapter's text again, against the contract, set-up and canon as they are now."""
    send(console(context, as_json), number, lambda chapter: choices.decision(chapter, "review", why), detach=detach)


def revision(
    context: typer.Context,
    number: Number,
    why: Annotated[
        str, typer.Option("--why", "--notes", help=f"What you want changed, {NOTE_LIMIT}.", show_default=False)
    ] = "",
    file: Annotated[Path | None, typer.Option(help="A file that holds your notes.")] = None,
    paragraphs: Annotated[
        range | None,
        typer.Option(metavar="A-B", parser=paragraph_range, help="Change only these, in a version that you pick."),
    ] = None,
    versions: Annotated[
        int | None, typer.Option(min=1, max=MOST_VERSIONS, help="How many to pick from; by default, 3.")
    ] = None,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Have the editor revise a chapter from your notes, and check the result."""
    out = console(context, as_json)
    out.book()
    notes = checked_note("\n".join([why, read_text(file, str(file)) if file else ""]).strip())
    if versions and not paragraphs:
        raise BadUsage(_("--versions goes with --paragraphs"))
    scope = {"paragraphs": (paragraphs[0], paragraphs[-1]), "versions": versions} if paragraphs else {}
    send(out, number, lambda chapter: choices.decision(chapter, "revision", notes, **scope), detach=detach)


def retry(
    context: typer.Context,
    stage: Annotated[Stage, typer.Argument(metavar="STAGE", case_sensitive=False, help="options, or S0 to S6.")],
    number: Number,
    why: Why = "",
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Do a stage again, and those after it, in a new run. On a settled chapter, `retry S0` is a rewrite."""
    out = console(context, as_json)
    send(out, number, lambda chapter: choices.decision(chapter, "retry", why, stage=stage), detach=detach)


def cancel(context: typer.Context, subject: OptionalSubject = None, why: Why = "", as_json: AsJson = False) -> None:
    """Stop work on a chapter or a plan or, with none named, the batch and all that is running. What is done is kept."""
    out = console(context, as_json)
    book = out.book()

    async def stop(driver: Driver) -> None:
        if not await sequences.cancel(driver, book, target_of(subject) if subject else None, why):
            out.say(_("There is nothing to cancel."))

    session(out, book, stop)


def submit(
    context: typer.Context,
    task: Annotated[str, typer.Argument(metavar="TASK", help="The task's id, or its file.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The answer; - for standard input.")],
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Hand in the answer to a task of the agent backend."""
    out = console(context, as_json)
    book = out.book()
    answer = decode(sys.stdin.buffer.read(), "-") if str(file) == "-" else read_text(file, str(file))
    target = hand_in(book, task, answer)
    out.say(_("The answer is stored."))
    if is_question(target):
        driver = driver_for(out, book)
        follow_question(out, book, driver, answers.go_on(driver, str(target)), detach=detach)
        return

    async def wake(driver: Driver, work: Target) -> None:
        driver.keep_models()
        await driver.wake(work)

    run(out, book, [target], wake, detach=detach, follow_batch=not detach)
