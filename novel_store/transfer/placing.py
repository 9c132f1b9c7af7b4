"""Where a manuscript's chapters fall in a book: which it has already, and which are new."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from manuscripts.manuscript import Manuscript
from manuscripts.prose import Prose
from manuscripts.wording import alike
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.plans.batch_file import active_batch
from novel_store.settlement.open_chapters import open_chapters
from novel_store.story.passages import settled_text
from schemas.errors import InkgateError
from schemas.words import _, ngettext


@dataclass(frozen=True)
class Placing:
    first: int
    """The book's number for the manuscript's first chapter."""
    new: range
    differing: list[int] = field(default_factory=list)
    """Chapters that the book has in another version, which stays."""


def place(book: Book, manuscript: Manuscript, *, append: bool) -> Placing:
    chapters, following = manuscript.chapters, book.next_chapter()
    placing = next(filter(None, (_overlap(book, manuscript, first) for first in _starts(book, manuscript))), None)
    if not placing:
        if following > 1 and not append and chapters[0].number != following:
            raise InkgateError(
                ngettext(
                    "This book has {count} chapter, and {name} neither begins with them nor goes on from their "
                    "numbers. Import it into a new book, or give --append to put it after them.",
                    "This book has {count} chapters, and {name} neither begins with them nor goes on from their "
                    "numbers. Import it into a new book, or give --append to put it after them.",
                    following - 1,
                    name=manuscript.path.name,
                )
            )
        placing = Placing(following, range(following, following + len(chapters)))
    if placing.new:
        _check_room(book, manuscript, placing.new)
    return placing


def _starts(book: Book, manuscript: Manuscript) -> Iterator[int]:
    """The places at which the manuscript may begin, likeliest first."""
    opening = manuscript.chapters[0]
    yield 1
    yield from (
        number for number in book.settled() if _has_had(book, number, opening.prose(number, manuscript.language))
    )
    yield opening.number or 1


def _overlap(book: Book, manuscript: Manuscript, first: int) -> Placing | None:
    chapters, following = manuscript.chapters, book.next_chapter()
    shared = dict(zip(range(first, following), chapters, strict=False))
    differing, unlike = [], []
    for number, chapter in shared.items():
        if book.is_settled(number) and not _has_had(book, number, chapter.prose(number, manuscript.language)):
            settled = _paragraphs(book, number)
            differing += [number] if settled != chapter.paragraphs else []
            unlike += [] if alike(settled, chapter.paragraphs, 0.5) else [number]
    if not shared or 2 * len(unlike) > len(shared):
        return None
    new = range(following, first + len(chapters))
    if new and following - 1 in unlike:
        raise InkgateError(
            _(
                "The manuscript and the book part ways: its “{heading}” is not the book's chapter {first}. "
                "Import it into a new book, or put the new chapters in a file apart and give --append.",
                heading=shared[unlike[0]].heading,
                first=unlike[0],
            )
        )
    return Placing(first, new, differing)


def _paragraphs(book: Book, number: int) -> list[str]:
    return [p.text for p in settled_text(book, number).paragraphs]


def _has_had(book: Book, number: int, prose: Prose) -> bool:
    """Every version of a chapter is stored, so one that has been edited since its import is still known."""
    return book.has(chapter_paths(number).text(prose.sha256))


def _check_room(book: Book, manuscript: Manuscript, new: range) -> None:
    if active_batch(book):
        raise InkgateError(
            _("A batch is writing this book's next chapters. Let it finish, or cancel it, and import again."),
            next_command="inkgate cancel",
        )
    for number in (chapter.number for chapter in open_chapters(book) if chapter.number >= new.start):
        raise InkgateError(
            _(
                "Chapter {number} is open, and the import would take its place. Set it aside (its drafts are "
                "kept), and import again.",
                number=number,
            ),
            next_command=f"inkgate reject {number} --set-aside",
        )
    sources = {file.resolve() for file in manuscript.files}
    for path in (chapter_paths(number).manuscript for number in new):
        if book.has(path) and (book.root / path).resolve() not in sources:
            raise InkgateError(
                _("{path} is there already, though not a settled chapter. Move it away, and import again.", path=path)
            )
