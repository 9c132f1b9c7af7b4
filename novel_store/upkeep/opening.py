"""Opening a book, which finishes whatever a killed process left half done."""

from pathlib import Path
from typing import TYPE_CHECKING

from novel_store.book.folder import Book
from novel_store.book.paths import CHANGING, IMPORTING, SETTINGS, SETTLEMENTS, TAKING_OVER, chapter_paths
from novel_store.chapters.journal import journal_is_lost
from novel_store.settlement.open_chapters import load_chapter
from novel_store.upkeep.migration import migrate_if_old
from schemas.lazy import lazy_import
from schemas.words import Words

if TYPE_CHECKING:
    from novel_store.bookwide import history
    from novel_store.canonloom import takeover
    from novel_store.transfer import importing
    from novel_store.upkeep import losses
else:
    history = lazy_import("novel_store.bookwide.history")
    takeover = lazy_import("novel_store.canonloom.takeover")
    importing = lazy_import("novel_store.transfer.importing")
    losses = lazy_import("novel_store.upkeep.losses")


def open_book(root: Path | None) -> Book:
    book = Book.find(root)
    take_over_if_foreign(book)
    catch_up(book)
    return book


def catch_up(book: Book) -> None:
    """Only when the author asks for something. Whoever merely watches might see a checkout that is half done."""
    book.settings()
    finish_rewriting(book)
    if book.has(IMPORTING):
        importing.finish_import(book)
    for number in book.open_chapters():
        if journal_is_lost(book, number):
            with book.lock():
                if journal_is_lost(book, number):
                    losses.restart_journal(book, number)
        elif book.has(chapter_paths(number).settlement):
            load_chapter(book, number)


def finish_rewriting(book: Book) -> None:
    """What changes many files at once. Until it is done, nothing can be told from them."""
    if book.has(CHANGING):
        history.finish_change(book)
    migrate_if_old(book)


def is_foreign(book: Book) -> bool:
    """A book that has merely lost its settings is not: it is for `repair`."""
    return not book.has(SETTINGS) and (book.has(TAKING_OVER) or not book.has(SETTLEMENTS))


def take_over_if_foreign(book: Book) -> list[Words]:
    """Make a book of a project that only CanonLoom has worked on, and return what its author should be told."""
    if not is_foreign(book):
        return []
    with book.lock():
        return takeover.take_over(book) if is_foreign(book) else []
