"""Extras and volume headings in a book: a file each in `manuscript/extras/`, whose name says where it stands."""

import re
from typing import TYPE_CHECKING, NamedTuple

from novel_store.book.folder import Book

if TYPE_CHECKING:  # It is slow to load, and every question about the story lists the extras.
    from manuscripts.headings import Kind

EXTRAS = "manuscript/extras"
_NAME = re.compile(r"after-(\d{1,9})-(\d{1,9})-(extra|volume)\.md")


class Slot(NamedTuple):
    after: int
    """The chapter that it follows; 0 is the start of the book."""
    order: int
    kind: "Kind"
    path: str


def new_slot(after: int, order: int, kind: "Kind") -> Slot:
    return Slot(after, order, kind, f"{EXTRAS}/after-{after:03d}-{order}-{kind}.md")


def slots(book: Book) -> list[Slot]:
    named = (match for name in book.names(EXTRAS) if (match := _NAME.fullmatch(name)))
    return sorted(
        Slot(int(name[1]), int(name[2]), "extra" if name[3] == "extra" else "volume", f"{EXTRAS}/{name[0]}")
        for name in named
    )
