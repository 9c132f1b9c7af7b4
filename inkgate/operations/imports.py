"""Importing a manuscript, and the preview of it that the author approves."""

from dataclasses import dataclass
from pathlib import Path

from inkgate.operations.choices import author
from manuscripts.manuscript import Manuscript, listed
from manuscripts.outlines.recognition import NAMED_AS_OUTLINE
from manuscripts.prose import length
from manuscripts.readers.path import read_manuscript
from novel_store.book.folder import Book, is_book
from novel_store.book.limits import usual_rule
from novel_store.transfer.importing import import_manuscript, source_folder
from novel_store.transfer.placing import Placing, place
from schemas.errors import InkgateError
from schemas.settings import LengthRule
from schemas.words import Language, Words, _, ngettext

_LANGUAGES = {"en": _("English"), "zh": _("Chinese")}


@dataclass(frozen=True)
class Entry:
    kind: str
    number: int | None
    """What its heading says or, where that has no number, its place. An extra has none."""
    heading: str
    line: int
    file: str
    chapter: int | None
    """Its number in the book."""
    volume: int | None
    length: int


@dataclass(frozen=True)
class Volume:
    number: int
    heading: str
    line: int
    first_chapter: int


@dataclass(frozen=True)
class ImportReport:
    format: str
    encoding: str
    language: Language
    length_rule: LengthRule
    warnings: list[str]
    volumes: list[Volume]
    chapters: list[Entry]
    new: list[int]
    """The book's numbers for the chapters that it did not have."""
    imported: bool
    source: str
    """Where in the book the source is kept, with whatever was set aside."""
    next: str = ""


def preview(book: Book | None, manuscript: Manuscript, language: Language, *, append: bool = False) -> ImportReport:
    placing = place(book, manuscript, append=append) if book else Placing(1, range(1, len(manuscript.chapters) + 1))
    return _report(book, manuscript, placing, language, imported=False)


def take_in(book: Book, manuscript: Manuscript, why: str = "", *, append: bool = False) -> ImportReport:
    why = why or _("imported {file}", file=manuscript.path.name).say(book.language())
    placing = import_manuscript(book, manuscript, author(), why, append=append)
    return _report(book, manuscript, placing, book.language(), imported=True)


def _report(
    book: Book | None, manuscript: Manuscript, placing: Placing, language: Language, *, imported: bool
) -> ImportReport:
    own_rule = book.settings().length.rule if book and book.language() == manuscript.language else None
    rule = own_rule or usual_rule(manuscript.language)
    volumes, entries, following = list[Volume](), [], placing.first
    for section in manuscript.sections:
        if section.kind == "volume":
            volumes.append(Volume(len(volumes) + 1, section.heading, section.line, following))
            continue
        chapter = following if section.kind == "chapter" else None
        following += section.kind == "chapter"
        entries.append(
            Entry(
                kind=section.kind,
                number=chapter if section.number is None else section.number,
                heading=section.heading,
                line=section.line,
                file=section.file,
                chapter=chapter,
                volume=len(volumes) or None,
                length=length("\n".join(section.paragraphs), rule),
            )
        )
    return ImportReport(
        format=manuscript.format,
        encoding=manuscript.encoding,
        language=manuscript.language,
        length_rule=rule,
        warnings=[words.say(language) for words in manuscript.warnings + _against_book(book, manuscript, placing)],
        volumes=volumes,
        chapters=entries,
        new=list(placing.new),
        imported=imported,
        source=source_folder(manuscript),
    )


def _against_book(book: Book | None, manuscript: Manuscript, placing: Placing) -> list[Words]:
    warnings = []
    if book and book.language() != manuscript.language:
        theirs, ours = _LANGUAGES[manuscript.language], _LANGUAGES[book.language()]
        warnings.append(
            _(
                "The manuscript is in {theirs}, and this book is set to {ours}, in which its next chapters would "
                "be written. To go on in {theirs}, import it into a new book in that language.",
                theirs=theirs,
                ours=ours,
            )
        )
    if chapters := listed(placing.differing):
        warnings.append(
            ngettext(
                "The book has another version of chapter {chapters}, and keeps it. To take the manuscript's, paste it "
                "into the chapter's file in manuscript/ and run `inkgate sync`.",
                "The book has other versions of chapters {chapters}, and keeps them. To take the manuscript's, paste "
                "each into its chapter's file in manuscript/ and run `inkgate sync`.",
                len(placing.differing),
                chapters=chapters,
            )
        )
    return warnings


def read_source(path: Path, *, encoding: str | None, pattern: str | None, keep_notices: bool) -> Manuscript:
    if path.is_dir() and is_book(path):
        raise InkgateError(
            _(
                "{path} is a book already, and opens where it is. To copy its chapters, import its manuscript folder.",
                path=path,
            ),
            next_command="inkgate status",
        )
    try:
        return read_manuscript(path, encoding=encoding, pattern=pattern, keep_notices=keep_notices, passes_over=is_book)
    except InkgateError as error:
        if path.is_file() and NAMED_AS_OUTLINE.search(path.stem):
            said = _("{error} If it is an outline, give it to `inkgate outline`.", error=error.words)
            raise InkgateError(said) from None
        raise
