"""Exporting a book, or a part of it, to one file."""

import re
from dataclasses import dataclass
from pathlib import Path

from inkgate.operations.outputs import Output
from manuscripts.prose import length
from manuscripts.writers.docx import write_docx
from manuscripts.writers.edition import Edition
from manuscripts.writers.epub import write_epub
from manuscripts.writers.text import write_markdown, write_txt
from novel_store.book.folder import Book
from novel_store.book.limits import usual_rule
from novel_store.transfer.exporting import edition_of
from schemas.errors import InkgateError
from schemas.settings import LengthRule
from schemas.words import _

WRITERS = {"txt": write_txt, "md": write_markdown, "epub": write_epub, "docx": write_docx}


@dataclass(frozen=True)
class ExportReport:
    path: str
    format: str
    chapters: list[int]
    extras: int
    length: int
    length_rule: LengthRule
    warnings: list[str]
    next: str


def export_book(
    book: Book,
    format: str | None,
    output: Path | None,
    *,
    volume: int | None = None,
    chapters: range | None = None,
    drafts: bool = False,
) -> ExportReport:
    format = format or _format_of(output)
    edition = edition_of(book, volume=volume, chapters=chapters, drafts=drafts)
    part = f"-volume-{volume}" if volume else f"-{chapters[0]}-{chapters[-1]}" if chapters else ""
    target = output or book.root / "exports" / f"{_file_name(edition)}{part}.{format}"
    Output.of(book, "export", target).write(WRITERS[format](edition))
    rule = book.settings().length.rule or usual_rule(edition.language)
    return ExportReport(
        path=str(target),
        format=format,
        chapters=[section.number for section in edition.sections if section.kind == "chapter" and section.number],
        extras=sum(section.kind == "extra" for section in edition.sections),
        length=sum(length("\n".join(section.paragraphs), rule) for section in edition.sections),
        length_rule=rule,
        warnings=[warning.say(book.language()) for warning in edition.warnings],
        next="inkgate status",
    )


def _format_of(output: Path | None) -> str:
    suffix = (output.suffix.lower()[1:] if output else "") or "txt"
    if suffix not in WRITERS:
        raise InkgateError(
            _("A book cannot be exported as {suffix}. Give --format one of: {writers}.", suffix=suffix, writers=WRITERS)
        )
    return suffix


def _file_name(edition: Edition) -> str:
    return re.sub(r"[^\w-]+", "-", edition.title).strip("-")[:60] or "book"
