"""The author's outline around a chapter, as context. Only the planner sees it: the writer has the contract."""

from collections.abc import Iterator

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.plans.outline import points_of
from novel_store.plans.tree import authors_outline
from schemas.authors_outline import Stretch
from schemas.base import sha256
from schemas.context import Source
from schemas.words import _

_NEXT = 5
_POINTS_A_PIECE = 12
"""Long notes go in pieces, so that what fits is shown."""


def coming(book: Book, chapter: int) -> list[Stretch]:
    """The next stretches that begin after a chapter."""
    later = (each for each in authors_outline(book).stretches if (each.first or 0) > chapter and points_of(each))
    return sorted(later, key=lambda each: each.first or 0)[:_NEXT]


def outline_sources(book: Book, chapter: int) -> Iterator[Source]:
    stretches = authors_outline(book).stretches
    if not stretches:
        return
    own = [each for each in stretches if each.span == range(chapter, chapter + 1)]
    around = [each for each in stretches if chapter in each.span and each not in own]
    unplaced = [each for each in stretches if not each.span and (each.first or 0) <= chapter]
    digest, reason = sha256(book.text(paths.OUTLINE)), _("the author's outline").say(book.language())
    for number, stretch in enumerate([*own, *around, *coming(book, chapter), *unplaced], 1):
        points = points_of(stretch)
        for part, start in enumerate(range(0, len(points) or 1, _POINTS_A_PIECE), 1):
            piece = points[start : start + _POINTS_A_PIECE]
            yield Source(
                label=f"outline-{number}.{part}",
                section="plan",
                path=paths.OUTLINE,
                sha256=digest,
                reason=reason,
                text=" ".join(filter(None, [stretch_heading(stretch), *piece])),
                audiences=["planner"],
                pinned=stretch in own and part == 1,
            )


def stretch_heading(stretch: Stretch) -> str:
    span = f"{stretch.first}–{stretch.last or ''}" if stretch.first != stretch.last else stretch.first
    return " ".join(filter(None, [f"({span})" if span else "", f"{stretch.title}:" if stretch.title else ""]))
