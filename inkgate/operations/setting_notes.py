"""The author's setting notes: handing them in, seeing what they would change, and confirming that."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from inkgate.operations.choices import author, decision
from manuscripts.readers.notes import as_text, sentences_of
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.free_notes import note_paths
from novel_store.decisions.open_work import load_reading, open_reading
from novel_store.disk.stray_files import is_junk
from novel_store.notes.blocks import parts_of
from novel_store.notes.passages import lines_in
from novel_store.notes.proposals import TAKEN_UNASKED, Comparison, File, Proposal, Standing, files_read, unread_blocks
from novel_store.notes.records import in_hand, keep_in_hand
from novel_store.notes.taking import take
from novel_store.story.authors import sync
from novel_store.story.index import story
from novel_store.story.items import domain, statement
from schemas import delta
from schemas.delta import Entity, Knowledge, Move
from schemas.errors import InkgateError
from schemas.extraction import Assignment
from schemas.findings import Evidence
from schemas.lazy import lazy_import
from schemas.notes import Block, Given, NotesInHand
from schemas.words import Language, Words, _
from schemas.workflow import READING

if TYPE_CHECKING:
    from inkgate.operations.driver import Driver
    from manuscripts.readers import archives
else:
    archives = lazy_import("manuscripts.readers.archives")

MOST_CHARACTERS = 1_000_000
_SURELY_COPIED = 300
"""So many characters in common are no coincidence."""
Fate = Literal["recorded", "secret", "note", "set_aside"]
_SUFFIXES = (".txt", ".md", ".markdown", ".docx", ".csv")


@dataclass(frozen=True)
class Change:
    id: int
    standing: Standing
    taken: bool
    domain: str
    statement: str
    item: delta.Change | None
    file: str
    line: int | None
    quote: str
    was: str
    against: Evidence | None


@dataclass(frozen=True)
class Sentence:
    line: int
    text: str
    fate: Fate


@dataclass(frozen=True)
class FileReport:
    path: str
    replaces: str | None
    sentences: list[Sentence]
    added: list[str] | None
    """Against the version that the book has, if it has one; likewise `cut`."""
    cut: list[str] | None

    def count(self, fate: Fate) -> int:
        return sum(sentence.fate == fate for sentence in self.sentences)


@dataclass
class NotesReport:
    files: list[FileReport] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    done: bool = False

    @property
    def is_news(self) -> bool:
        return any(change.taken for change in self.changes) or any(
            f.added != [] or f.cut or f.replaces for f in self.files
        )


def files_given(book: Book, named: list[Path], encoding: str | None = None) -> tuple[list[Given], list[Words]]:
    """Also what the author should hear about the reading of them. Nothing is written."""
    in_canon = {book.file(path).resolve(): path for path in note_paths(book, "canon", with_word=True)}
    given, sources, warnings, size = dict[str, Given](), dict[str, Path](), list[Words](), 0
    for file in dict.fromkeys(each for path in named for each in _files_in(path)):
        text, heard = (
            as_text(file.read_bytes(), file.name, encoding)
            if file.stat().st_size <= archives.MOST_BYTES
            else (None, [])
        )
        if text is None or (size := size + len(text)) > MOST_CHARACTERS:
            raise InkgateError(
                _(
                    "With {path}, these notes pass {most:,} characters, the most to give at once.",
                    path=file,
                    most=MOST_CHARACTERS,
                )
            )
        place = in_canon.get(file.resolve())
        each = Given(path=place) if place else Given(path=_place_for(file), text=text)
        if not any(sentences_of(line.text) for line in lines_in(text, each.path)):
            raise InkgateError(_("{path} has no text in it. Check the path.", path=file))
        if (other := sources.setdefault(each.path.casefold(), file)).resolve() != file.resolve():
            raise InkgateError(
                _("{one} and {other} would both be kept as {path}. Rename one.", one=other, other=file, path=each.path)
            )
        given[each.path] = each
        warnings += (_("{name}: {what}", name=file.name, what=words) for words in heard)
    earlier = [path for path in in_canon.values() if path.startswith(f"{paths.NOTES}/") and path not in given]
    for each in given.values():
        if each.text and not book.has(each.path) and (old := _earlier_version(book, each.text, each.path, earlier)):
            earlier.remove(old)
            each.replaces = old
    return list(given.values()), warnings


def _files_in(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    found = (file for file in path.rglob("*") if file.is_file() and file.suffix.lower() in _SUFFIXES)
    if files := sorted(file for file in found if not any(map(is_junk, file.relative_to(path).parts))):
        return files
    if path.is_dir():
        raise InkgateError(_("{path} holds no .txt, .md, .docx or .csv files. Name the notes themselves.", path=path))
    raise InkgateError(_("{path} is missing, or is not a file. Check the path.", path=path))


def _place_for(file: Path) -> str:
    stem = re.sub(r"[\W_]+", "-", file.stem).strip("-")[:60] or "notes"
    return f"{paths.NOTES}/{stem}{'.md' if file.suffix.lower() in _SUFFIXES[1:] else '.txt'}"


def _earlier_version(book: Book, text: str, path: str, earlier: list[str]) -> str | None:
    """Authors save a new version as `notes v2`. It has most of the old one's sentences."""
    new = _sentences(text, path)
    for other in (each for each in earlier if not each.endswith(".docx")):
        old = _sentences(book.text(other), other)
        shared, was, now = (sum(map(len, each.elements())) for each in (old & new, old, new))
        if other.casefold() == path.casefold() or shared > max(0.6 * was, min(0.3 * now, _SURELY_COPIED)):
            return other
    return None


def _sentences(text: str, path: str) -> Counter[str]:
    return Counter(sentence for line in lines_in(text, path) for sentence in sentences_of(line.text))


def parts_to_read(book: Book, given: list[Given]) -> list[list[Block]]:
    return parts_of(unread_blocks(book, given))


def hand_in(book: Book, given: list[Given]) -> None:
    """They take the place of any that were waiting. What has been read of those is kept."""
    with book.lock():
        sync(book, author())  # So that they are compared with the cards as the author has left them.
        keep_in_hand(_writer(book), in_hand(book).model_copy(update={"given": given}))


async def read(driver: "Driver", book: Book, parts: list[list[Block]]) -> None:
    """A reading that has all of these before it is left to it: a new decision would cancel its calls."""
    with book.lock():
        held, reading = in_hand(book), open_reading(book)
        due = [
            held.parts[n - 1] for n in (reading.progress.agenda.notes_left if reading else []) if held.parts[n - 1 :]
        ]
        is_under_way = {block.key for part in parts for block in part} == {block.key for part in due for block in part}
        if not is_under_way:
            keep_in_hand(_writer(book), held.model_copy(update={"parts": parts}))
    if is_under_way:
        await driver.go_on(READING)
    else:
        assignment = Assignment(task="notes", last=0, parts=len(parts))
        await driver.decide(READING, decision(load_reading(book), "work", assignment=assignment))


def _writer(book: Book) -> Writer:
    return Writer(book.root, "notes", [paths.NOTES_IN_HAND])


def waiting(book: Book) -> list[Given]:
    return [each for each in in_hand(book).given if each.text is not None or book.has(each.path)]


def discard(book: Book) -> None:
    with book.lock():
        keep_in_hand(_writer(book), NotesInHand(read=in_hand(book).read))


def confirm(book: Book, skip: list[int], take_too: list[int], why: str = "", *, apply: bool) -> NotesReport:
    """Of the notes that wait, once they have been read."""
    with book.lock():
        if unread_blocks(book, waiting(book)):
            raise InkgateError(_("The setting notes have yet to be read."), next_command="inkgate notes")
        if apply:
            sync(book, author())
        files = files_read(book, waiting(book))
        with story(book) as state:
            proposals = Comparison(book, state, files).proposals()
        chosen = _chosen(proposals, skip, take_too)
        left = [each for number, each in enumerate(proposals, 1) if number not in chosen]
        changes = [_change(n, each, n in chosen, book.language()) for n, each in enumerate(proposals, 1)]
        report = NotesReport([_file_report(book, file, left) for file in files], changes, apply)
        if apply:
            take(book, files, [proposals[number - 1] for number in sorted(chosen)], left, author(), why)
        return report


def _chosen(proposals: list[Proposal], skip: list[int], take_too: list[int]) -> set[int]:
    """What is said of a skipped card, or known of a skipped secret, is skipped with it."""
    if unknown := [number for number in (*skip, *take_too) if not 0 < number <= len(proposals)]:
        raise InkgateError(_("The preview has no number {number}.", number=unknown[0]), next_command="inkgate notes")
    if both := sorted({*skip} & {*take_too}):
        raise InkgateError(
            _("Number {number} is both skipped and taken.", number=both[0]), next_command="inkgate notes"
        )
    refused = [p for n, p in enumerate(proposals, 1) if p.standing == "skipped" and n not in take_too and not p.was]
    refused += [proposals[number - 1] for number in skip if proposals[number - 1].standing == "new"]
    names = {each.item.name for each in refused if isinstance(each.item, Entity | Move)}

    def follows(proposal: Proposal) -> bool:
        fields = ("who", "secret") if isinstance(proposal.item, Knowledge) else ("subject", "key", "debtor", "creditor")
        return any(getattr(proposal.item, name, None) in names for name in fields)

    usual = {n for n, each in enumerate(proposals, 1) if each.standing in TAKEN_UNASKED and not follows(each)}
    return usual - {*skip} | {*take_too}


def _change(number: int, proposal: Proposal, taken: bool, language: Language) -> Change:
    item, span = proposal.item, proposal.span
    lines = next((lines.lines for lines, block in proposal.file.blocks if block is proposal.block), None)
    return Change(
        id=number,
        standing=proposal.standing,
        taken=taken,
        domain=domain(item) if item else "note",
        statement=statement(item, language) if item else "",
        item=item,
        file=proposal.file.given.path,
        line=lines[span.paragraph - 1].number if lines and span else None,
        quote=span.quote if span else (item and item.claimed_quote) or "",
        was=proposal.was,
        against=proposal.against,
    )


def _file_report(book: Book, file: File, left: list[Proposal]) -> FileReport:
    given, sentences = file.given, list(_fates(file, [each for each in left if each.file is file]))
    now = Counter(sentence.text for sentence in sentences)
    old = Counter(each for block in file.before.blocks for line in block.lines for each in sentences_of(line))
    if given.text is not None and file.before.blocks:  # The book's copy may have been edited, or deleted.
        old = _sentences(book.text(path), path) if book.has(path := given.replaces or given.path) else Counter()
    added, cut = (list(now - old), list(old - now)) if old else (None, None)
    return FileReport(given.path, given.replaces, sentences, added, cut)


def _fates(file: File, left: list[Proposal]) -> Iterator[Sentence]:
    """Every sentence, once."""
    untaken = {id(each.as_read) for each in left}
    for lines, block in file.blocks:
        clashing = (each.span for each in left if each.block is block and each.contradicts_canon)
        aside = {(span.paragraph, span.quote) for span in clashing if span}
        used = {(item.span.paragraph, item.span.quote) for item in block.items if item.span and id(item) not in untaken}
        secret = {each.quote for each in block.secrets}
        for place, line in enumerate(lines.lines, 1):
            for text in sentences_of(line.text):
                fate: Fate = "secret" if text in secret else "recorded" if (place, text) in used else "note"
                yield Sentence(line.number, text, "set_aside" if (place, text) in aside else fate)
