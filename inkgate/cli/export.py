"""The command that takes the book out."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from inkgate.cli.arguments import AsJson, chapter_range, console
from inkgate.cli.console import Console
from inkgate.cli.usage import BadUsage
from inkgate.operations.exports import PastedChapter, chapter_to_paste, export_book
from manuscripts.prose import UNITS
from schemas.words import _, ngettext

Format = Literal["txt", "md", "epub", "docx"]


def export(
    context: typer.Context,
    format: Annotated[Format | None, typer.Option(help="By default, what FILE ends with, or else txt.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default, a file in the book's exports/.")
    ] = None,
    volume: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only this volume.")] = None,
    chapters: Annotated[
        range | None, typer.Option(metavar="A-B", parser=chapter_range, help="Only these chapters.")
    ] = None,
    paste: Annotated[
        range | None,
        typer.Option(metavar="N", parser=chapter_range, help="Print one chapter as plain text, for a serial platform."),
    ] = None,
    drafts: Annotated[
        bool, typer.Option("--drafts", help="Add what is not settled: open chapters, and edits not yet taken in.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write the settled chapters, with their extras and volumes, as txt, Markdown, EPUB or DOCX."""
    if volume and chapters:
        raise BadUsage(_("give --volume or --chapters, not both"))
    if paste and (paste[1:] or volume or chapters):
        raise BadUsage(_("--paste takes one chapter, and neither --volume nor --chapters"))
    if paste and (format not in (None, "txt") or (output and output.suffix.lower() in (".md", ".epub", ".docx"))):
        raise BadUsage(_("--paste writes plain text, so give no other format"))
    out = console(context, as_json)
    if paste:
        _print_to_paste(out, chapter_to_paste(out.book(), paste[0], output, drafts=drafts))
        return
    report = export_book(out.book(), format, output, volume=volume, chapters=chapters, drafts=drafts)
    if as_json:
        out.json(report)
        return
    for warning in report.warnings:
        out.say(_("Warning: {warning}", warning=warning))
    count, unit = len(report.chapters), UNITS[report.length_rule]
    written = ngettext("{count} chapter", "{count} chapters", count)
    extras = ngettext("{count} extra", "{count} extras", report.extras)
    out.say(
        _(
            "Wrote {chapters} and {extras}, {length:,} {unit}, to {path}.",
            chapters=written,
            extras=extras,
            length=report.length,
            unit=unit,
            path=report.path,
        )
    )
    out.next(report.next)


def _print_to_paste(out: Console, chapter: PastedChapter) -> None:
    """Standard output holds the text alone, so that it can be piped to the clipboard."""
    if out.as_json:
        out.json(chapter)
        return
    aside = not chapter.path
    out.say(_("The text is in {path}.", path=chapter.path) if chapter.path else chapter.text)
    out.say(_("\nTitle: {title}", title=chapter.title), error=aside)
    unit = UNITS[chapter.length_rule]
    out.say(_("Length, as platforms count it: {length:,} {unit}", length=chapter.length, unit=unit), error=aside)
    for warning in chapter.warnings:
        out.say(_("Warning: {warning}", warning=warning), error=aside)
    out.next(chapter.next, error=aside)
