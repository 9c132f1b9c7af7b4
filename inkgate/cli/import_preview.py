"""Showing what a manuscript holds, and asking the author whether to take it in."""

from dataclasses import dataclass, replace
from pathlib import Path

import typer

from inkgate.cli.console import Console
from inkgate.cli.printer import quoted
from inkgate.operations.imports import Entry, ImportReport, preview, read_source, take_in
from manuscripts.outlines.recognition import resembles_outline
from manuscripts.prose import UNITS
from novel_store.book.folder import Book
from schemas.errors import InkgateError
from schemas.words import Words, _, ngettext

_SHOWN_AT_EACH_END = 10


@dataclass(frozen=True)
class ImportRequest:
    path: Path
    encoding: str | None
    pattern: str | None
    keep_notices: bool
    append: bool
    why: str
    no_extract: bool
    as_chapters: bool = False

    def approving_command(self) -> str:
        values = {"--encoding": self.encoding, "--pattern": self.pattern, "--why": self.why}
        switches = {"--keep-notices": self.keep_notices, "--append": self.append, "--no-extract": self.no_extract}
        switches["--as-chapters"] = self.as_chapters
        flags = [f"{flag} {quoted(value)}" for flag, value in values.items() if value]
        return " ".join(
            ["inkgate import", quoted(self.path), *flags, *(f for f, on in switches.items() if on), "--yes"]
        )


def offer(out: Console, book: Book | None, asked: ImportRequest, *, dry_run: bool, yes: bool) -> ImportReport:
    """Show the preview and, if the author approves, import."""
    manuscript = read_source(
        asked.path, encoding=asked.encoding, pattern=asked.pattern, keep_notices=asked.keep_notices
    )
    likeness = None if asked.as_chapters else resembles_outline(manuscript)
    as_outline = f"inkgate outline {quoted(asked.path)}"
    if likeness == "surely" and book and not dry_run:
        raise InkgateError(_is_an_outline(asked), next_command=as_outline)
    if book and yes and not dry_run:
        _show(out, report := take_in(book, manuscript, asked.why, append=asked.append), whole=False)
        return _done(out, book, report)
    _show(out, report := preview(book, manuscript, out.language, append=asked.append), whole=dry_run)
    if likeness:
        out.say(_is_an_outline(asked))
    if not book:
        out.say(_("Nothing was changed. To import it, start a book."))
        return replace(report, next=f"inkgate init DIR --language {'en' if report.language == 'en' else 'zh-CN'}")
    if not dry_run and out.interactive and typer.confirm(out.text(_("Import it?"))):
        return _done(out, book, take_in(book, manuscript, asked.why, append=asked.append))
    if likeness:
        return replace(report, next=as_outline)
    count = len(report.new)
    out.say(
        ngettext(
            "Nothing was changed. It would add {count} chapter.",
            "Nothing was changed. It would add {count} chapters.",
            count,
        )
    )
    return replace(report, next=asked.approving_command())


def _is_an_outline(asked: ImportRequest) -> Words:
    return _(
        "{path} reads like an outline, which `inkgate outline` makes the plan. If these are finished "
        "chapters, run `{command}`.",
        path=asked.path,
        command=replace(asked, as_chapters=True).approving_command(),
    )


def _done(out: Console, book: Book, report: ImportReport) -> ImportReport:
    if report.new:
        span = f"{report.new[0]}–{report.new[-1]}" if report.new[1:] else report.new[0]
        out.say(
            ngettext(
                "Imported chapter {span}. The source, and anything set aside, is in {source}/.",
                "Imported chapters {span}. The source, and anything set aside, is in {source}/.",
                len(report.new),
                span=span,
                source=report.source,
            )
        )
    else:
        out.say(_("The book has all of these chapters already."))
    return replace(report, next="inkgate work" if book.setup().author_confirmed else "inkgate setup --confirm")


def _show(out: Console, report: ImportReport, *, whole: bool) -> None:
    if out.as_json:
        return
    entries, volume, skipped = report.chapters, None, False
    for place, entry in enumerate(entries):
        opens_volume, volume = entry.volume != volume, entry.volume
        if opens_volume and volume:
            out.say(report.volumes[volume - 1].heading, bold=True)
        at_an_end = min(place, len(entries) - 1 - place) < _SHOWN_AT_EACH_END
        shown = whole or at_an_end or opens_volume or entry.kind == "extra"
        if shown or not skipped:
            out.say(_row(out, entry) if shown else "      …")
        skipped = not shown
    chapters, total = sum(entry.kind == "chapter" for entry in entries), sum(entry.length for entry in entries)
    extras, volumes, unit = len(entries) - chapters, len(report.volumes), UNITS[report.length_rule]
    parts = [
        ngettext("{count} chapter", "{count} chapters", chapters),
        ngettext("{count} extra", "{count} extras", extras),
        ngettext("{count} volume", "{count} volumes", volumes),
    ]
    out.say(
        _(
            "{parts}; {total:,} {unit}. Encoding: {encoding}.",
            parts=parts,
            total=total,
            unit=unit,
            encoding=report.encoding,
        ),
        bold=True,
    )
    for warning in report.warnings:
        out.say(_("Warning: {warning}", warning=warning))


def _row(out: Console, entry: Entry) -> str:
    where = f"{entry.file}:{entry.line}" if entry.file else out.text(_("line {line}", line=entry.line))
    return f"{entry.chapter or '+':>7}  {entry.heading}  ({where}; {entry.length:,})"
