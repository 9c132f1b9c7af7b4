"""Exporting a book, or a part of it, to one file."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from inkgate.operations.outputs import Output
from manuscripts.lines import printable
from manuscripts.prose import length
from manuscripts.writers.cover import read_cover
from manuscripts.writers.docx import write_docx
from manuscripts.writers.edition import Edition
from manuscripts.writers.epub import write_epub
from manuscripts.writers.pasting import as_pasted, platform_length, unmarked
from manuscripts.writers.text import write_markdown, write_txt
from novel_store.book.folder import Book
from novel_store.book.limits import usual_rule
from novel_store.book.publishing import cover_path, details_of
from novel_store.transfer.exporting import edition_of
from schemas.errors import InkgateError
from schemas.settings import LengthRule
from schemas.words import Language, _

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


@dataclass(frozen=True)
class PastedChapter:
    chapter: int
    title: str
    text: str
    length: int
    length_rule: LengthRule
    path: str | None
    warnings: list[str]
    next: str


@dataclass(frozen=True)
class Export:
    edition: Edition
    format: str
    name: str
    """Of its file."""
    rule: LengthRule

    def content(self) -> bytes:
        content = WRITERS[self.format](self.edition)
        return content.encode("utf-8", "replace") if isinstance(content, str) else content

    def report(self, path: str, language: Language) -> ExportReport:
        sections = self.edition.sections
        return ExportReport(
            path=path,
            format=self.format,
            chapters=[section.number for section in sections if section.kind == "chapter" and section.number],
            extras=sum(section.kind == "extra" for section in sections),
            length=sum(length("\n".join(section.paragraphs), self.rule) for section in sections),
            length_rule=self.rule,
            warnings=[warning.say(language) for warning in self.edition.warnings],
            next="inkgate status",
        )


def export_of(book: Book, format: str, *, volume: int | None, chapters: range | None, drafts: bool) -> Export:
    edition = edition_of(book, volume=volume, chapters=chapters, drafts=drafts)
    if format in ("epub", "docx"):
        edition = _for_publishing(book, edition)
    part = f"-volume-{volume}" if volume else f"-{chapters[0]}-{chapters[-1]}" if chapters else ""
    rule = book.settings().length.rule or usual_rule(edition.language)
    return Export(edition, format, f"{_file_name(edition)}{part}.{format}", rule)


def export_book(
    book: Book,
    format: str | None,
    output: Path | None,
    *,
    volume: int | None = None,
    chapters: range | None = None,
    drafts: bool = False,
) -> ExportReport:
    export = export_of(book, format or _format_of(output), volume=volume, chapters=chapters, drafts=drafts)
    target = output or book.root / "exports" / export.name
    Output.of(book, "export", target).write(export.content())
    return export.report(str(target), book.language())


def chapter_to_paste(book: Book, number: int, output: Path | None = None, *, drafts: bool = False) -> PastedChapter:
    """The text alone goes into `output`, since a platform has a field of its own for the title."""
    edition = edition_of(book, chapters=range(number, number + 1), drafts=drafts)
    [chapter] = (section for section in edition.sections if section.kind == "chapter")
    text = as_pasted(chapter.paragraphs, edition.language)
    if output:
        Output.of(book, "export", output).write(text + "\n")
    return PastedChapter(
        chapter=number,
        title=unmarked(chapter.heading),
        text=text,
        length=platform_length(text, edition.language),
        length_rule="characters" if edition.language == "zh" else "words",
        path=str(output) if output else None,
        warnings=[warning.say(book.language()) for warning in edition.warnings],
        next="inkgate status",
    )


def _for_publishing(book: Book, edition: Edition) -> Edition:
    details, cover = details_of(book), cover_path(book)
    return replace(
        edition,
        pen_name=printable(details.pen_name).strip(),
        blurb=[text for line in details.blurb.splitlines() if (text := printable(line).strip())],
        cover=read_cover(book.file(cover)) if cover else None,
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
