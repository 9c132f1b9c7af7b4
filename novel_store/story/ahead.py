"""Writing ahead: a chapter that has passed S5b waits for its author, and the next builds on its proposed state."""

from collections.abc import Iterator
from contextlib import contextmanager

from manuscripts.prose import Prose
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.chapters.chapter import Chapter
from novel_store.story.index import Proposal, story
from novel_store.story.rows import start_of
from novel_store.story.state import State
from schemas.delta import Delta
from schemas.errors import InkgateError
from schemas.words import _

_OF_THE_STORY = ("continuity", "canon", "information", "character")
"""The findings that dispute what is true, and not how it is told."""


class Parked(InkgateError):
    def __init__(self, chapter: int, behind: int) -> None:
        super().__init__(
            _(
                "Chapter {chapter} is parked until chapter {behind} has passed its gates.",
                chapter=chapter,
                behind=behind,
            ),
            next_command=f"inkgate work {behind}",
        )


def first_unwritten(book: Book) -> int:
    """The first chapter that is neither settled nor written."""
    number = book.next_chapter()
    while book.has(chapter_paths(number).marker) and Chapter(book, number).written:
        number += 1
    return number


def is_ahead(book: Book, chapter: int) -> bool:
    """Whether the chapter before it has yet to be approved."""
    return chapter > 1 and not book.is_settled(chapter - 1)


def standing_path(book: Book, number: int) -> str:
    """The file whose text the next chapter follows."""
    own = chapter_paths(number)
    return own.manuscript if book.is_settled(number) else own.revised


def standing_version(book: Book, number: int) -> tuple[Prose, Delta] | None:
    """A chapter's text and changes, as the next one would build on them."""
    if book.is_settled(number):
        path = chapter_paths(number).manuscript  # A settlement writes it a moment after the record.
        return book.prose(path if book.has(path) else book.archived(number)), book.settlement(number).delta
    proposal = _proposal(book, number)
    return (proposal.prose, proposal.delta) if proposal else None


def _proposal(book: Book, number: int) -> Proposal | None:
    chapter = Chapter(book, number)
    progress, version = chapter.progress, chapter.progress.version
    if not (version and version.delta and chapter.written):
        return None
    disputed = [f for f in progress.splits() + progress.unverified() if f.against or f.category in _OF_THE_STORY]
    return Proposal(number, chapter.stored(version.text), version.delta, disputed)


@contextmanager
def story_before(book: Book, chapter: int) -> Iterator[State]:
    """Story state as a chapter finds it: canon, and then what waiting chapters propose and nobody disputes."""
    proposals = []
    if is_ahead(book, chapter):
        for number in range(book.next_chapter(), chapter):
            if not (proposal := _proposal(book, number)):
                raise Parked(chapter, number)
            proposals.append(proposal)
    with story(book, start_of(chapter), proposals) as state:
        yield state
