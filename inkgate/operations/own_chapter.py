"""Handing in a chapter that the author wrote, to be checked as the book's next."""

from dataclasses import dataclass
from pathlib import Path

from inkgate.operations.choices import decision
from manuscripts.headings import label_of
from manuscripts.prose import Prose, length
from manuscripts.readers.chapter import read_chapter
from manuscripts.wording import alike
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.chapters.chapter import Chapter
from novel_store.decisions.checks import check_place_for_own_text
from novel_store.settlement.open_chapters import load_chapter, open_chapters
from novel_store.story.ahead import first_unwritten
from schemas.decision import Decision
from schemas.words import Words, _

_SAME_CHAPTER = 0.5


@dataclass(frozen=True)
class OwnChapter:
    number: int
    prose: Prose
    length: int
    notes: list[Words]
    doubts: list[Words]
    """What the author should agree to first."""


def preview(book: Book, file: Path, number: int | None = None, encoding: str | None = None) -> OwnChapter:
    """Nothing is written."""
    following = first_unwritten(book)
    prose, notes = read_chapter(file, number or following, encoding)
    label = label_of(prose.title)
    called = label.number if label and label.kind == "chapter" else None
    chapter = load_chapter(book, number or _open_one_meant(book, prose, called, following) or following)
    check_place_for_own_text(chapter)
    doubts, progress = list[Words](), chapter.progress
    if called not in (None, chapter.number):
        misnumbered = _(
            "Its heading says chapter {called}, but it would be chapter {number}.", called=called, number=chapter.number
        )
        (notes if number else doubts).append(misnumbered)
    if progress.brought and not chapter.stale and _is_like(chapter, prose):
        notes.append(_("It takes the place of the text that you handed in before."))
    elif progress.outcome in (None, "cancelled") or book.has(chapter.paths.draft):
        doubts.append(
            _(
                "Chapter {number} is already open. Its options, contract and draft would be set aside, and stay in "
                "the book's records.",
                number=chapter.number,
            )
        )
    if (waiting := book.next_chapter()) < chapter.number:
        notes.append(_("Chapter {number} still waits for your approval, and stays as it is.", number=waiting))
    return OwnChapter(chapter.number, prose, length(prose.body, resolve_limits(book, None).rule), notes, doubts)


def handing_in(chapter: Chapter, own: OwnChapter) -> Decision:
    """The text stays in the book, and the signal carries its hash."""
    return decision(chapter, "check", text=chapter.store(own.prose))


def _open_one_meant(book: Book, prose: Prose, called: int | None, following: int) -> int | None:
    """A waiting chapter that the file is a new version of, or else that its heading names."""
    waiting = [chapter for chapter in open_chapters(book) if book.next_chapter() <= chapter.number < following]
    if called == following:
        return None
    alike_first = [c.number for c in waiting if _is_like(c, prose)] + [c.number for c in waiting if c.number == called]
    return next(iter(alike_first), None)


def _is_like(chapter: Chapter, prose: Prose) -> bool:
    version = chapter.progress.version
    return bool(version and alike([chapter.stored(version.text).body], [prose.body], _SAME_CHAPTER))
