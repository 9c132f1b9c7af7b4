"""The command that sets the book's voice."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli.arguments import AsJson, chapter_range, console
from inkgate.cli.console import Console
from inkgate.cli.following import drive
from inkgate.cli.usage import BadUsage
from inkgate.operations import voice as voices
from inkgate.operations.driver import Driver
from inkgate.operations.status import book_status
from novel_store.book import paths
from novel_store.book.folder import Book
from schemas.vocabulary import term
from schemas.voice import Sample
from schemas.words import _
from schemas.workflow import READING


def voice(
    context: typer.Context,
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE", help="A page or more of your prose.")] = None,
    chapters: Annotated[
        range | None, typer.Option(metavar="A-B", parser=chapter_range, help="Settled chapters, in place of files.")
    ] = None,
    drop: Annotated[bool, typer.Option("--drop", help="Discard the proposed voice, or else the book's.")] = False,
    encoding: Annotated[str | None, typer.Option(help="The files' encoding, if it is misread.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")] = False,
    as_json: AsJson = False,
) -> None:
    """Set the book's voice from your own prose. With no sample, show it."""
    out = console(context, as_json)
    book = out.book()
    if bool(files) + bool(chapters) + drop > 1:
        raise BadUsage(_("give files, or --chapters, or --drop"))
    sample = voices.sample_of_chapters(book, chapters) if chapters else None
    if files:
        sample, warnings = voices.sample_of_files(book, files, encoding)
        for warning in warnings:
            out.say(warning, error=as_json)
    if sample and not voices.is_described(book, sample):
        drive(out, book, partial(_have_described, book, sample))
    if voices.is_being_described(book) or (sample and not voices.is_described(book, sample)):
        _tell_what_waits(out, book)
        return
    shown = voices.view_voice(book)
    if not as_json:
        _show(out, shown)
    if shown.state == "none":
        out.end("inkgate voice FILE", **vars(shown))
    elif shown.state == "set" and not drop:
        out.end(book_status(book).next, **vars(shown))
    elif yes or (out.interactive and typer.confirm(out.text(_("Discard it?") if drop else _("Go ahead?")))):
        voices.drop_voice(book) if drop else voices.accept_voice(book)
        done = _("The voice is set. You can edit its description in {path}.", path=paths.VOICE_DESCRIPTION)
        out.say(_("It is discarded.") if drop else done)
        out.end(book_status(book).next, **vars(voices.view_voice(book)))
    else:
        out.say(_("Nothing was changed."))
        out.end(f"inkgate voice{' --drop' * drop} --yes", **vars(shown))


async def _have_described(book: Book, sample: Sample, driver: Driver) -> None:
    await voices.have_described(driver, book, sample)
    await driver.follow(READING)


def _tell_what_waits(out: Console, book: Book) -> None:
    status = book_status(book)
    out.say("\n  ".join([status.reading.detail, *status.reading.tasks]) if status.reading else "")
    out.end(status.reading.next if status.reading else status.next, state="reading", reading=status.reading)
    if status.reading and status.reading.state == "failed":
        raise SystemExit(1)


def _show(out: Console, shown: voices.VoiceView) -> None:
    if shown.state == "none":
        out.say(_("The book has no voice of yours yet. A page of your prose is enough to set one."))
        return
    proposed = shown.state == "proposed"
    out.say(_("The proposed voice") if proposed else paths.VOICE_DESCRIPTION, bold=True)
    quotes = iter(manner.evidence.quote for manner in shown.manners)
    for line in shown.description.splitlines():
        out.say(f"  {line}" + (f"\n      «{quote}»" if (quote := next(quotes, "")) else ""))
    for aspect, value in shown.unverified.items():
        out.say(_("    {aspect}: {value} (unverified)", aspect=term("voice", aspect), value=value))
    out.say(_("Measured in the sample"), bold=True)
    for line in shown.habits:
        out.say(f"  {line}")
    if shown.names:
        out.say(_("Kept out of the story, unless the book has them already: {names}.", names=shown.names))
    for warning in shown.warnings:
        out.say(warning)
