"""Opening a book, which finishes whatever a killed process left half done."""

from pathlib import Path

from novel_store.book.folder import Book
from novel_store.book.paths import IMPORTING, chapter_paths
from novel_store.canonloom.takeover import take_over_if_foreign
from novel_store.chapters.journal import journal_is_lost
from novel_store.settlement.loading import load_chapter
from novel_store.transfer.importing import finish_import
from novel_store.upkeep.losses import restart_journal
from novel_store.upkeep.migration import migrate_if_old


def open_book(root: Path | None) -> Book:
    book = Book.find(root)
    take_over_if_foreign(book)
    catch_up(book)
    return book


def catch_up(book: Book) -> None:
    """Only when the author asks for something. Whoever merely watches might see a checkout that is half done."""
    book.settings()
    migrate_if_old(book)
    if book.has(IMPORTING):
        finish_import(book)
    for number in book.open_chapters():
        if journal_is_lost(book, number):
            with book.lock():
                if journal_is_lost(book, number):
                    restart_journal(book, number)
        elif book.has(chapter_paths(number).settlement):
            load_chapter(book, number)
