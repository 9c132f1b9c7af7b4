"""Renaming, inserting a chapter, removing one, and undoing any of those."""

from collections.abc import Callable
from functools import partial

from pydantic import Field

from inkgate.operations import bookwide
from inkgate.studio.offers import Agreed, Offer, OfferRoutes
from inkgate.studio.routing import Nothing, Number, Why
from inkgate.studio.uploads import Upload
from novel_store.book.folder import Book
from novel_store.bookwide.changeset import fingerprint, read_files
from novel_store.bookwide.history import latest_change
from schemas.base import Json
from schemas.bookwide import Renaming

routes = OfferRoutes()


@routes.reads("/bookwide")
def latest(book: Book, asked: Nothing) -> Json:
    change = latest_change(book)
    return {"latest": change and change[1]}


def _offer(book: Book, change: Callable[..., object]) -> Offer:
    """Any of the book may be touched, so the preview is of the whole book as it stands, with its cards as edited."""
    with book.lock():
        bookwide.take_in_cards(book)
        preview = vars(change()) | {"book": fingerprint(book, read_files(book))}
    return Offer(preview, partial(change, apply=True))


class Rename(Agreed):
    old: str
    new: str
    also: list[str] = Field(default_factory=list)
    but: list[str] = Field(default_factory=list)
    merge: bool = False
    why: Why = ""


@routes.offers("/rename")
def rename(book: Book, asked: Rename) -> Offer:
    renaming = Renaming(**asked.model_dump(exclude={"seen", "why"}))
    return _offer(book, partial(bookwide.rename, book, renaming, asked.why))


class Move(Agreed):
    chapter: Number
    why: Why = ""


class Insertion(Move):
    file: Upload | None = None
    encoding: str | None = None


@routes.offers("/insert")
def insert(book: Book, asked: Insertion) -> Offer:
    change = partial(bookwide.insert, book, asked.chapter, asked.file, asked.why, encoding=asked.encoding)

    def apply() -> Json:
        report = change(apply=True)
        return vars(report) | {"has_text": bool(asked.file), "can_write": asked.chapter <= book.next_chapter()}

    return Offer(_offer(book, change).preview, apply)


@routes.offers("/remove")
def remove(book: Book, asked: Move) -> Offer:
    return _offer(book, partial(bookwide.remove, book, asked.chapter, asked.why))


@routes.offers("/undo")
def undo(book: Book, asked: Agreed) -> Offer:
    return _offer(book, partial(bookwide.undo, book))
