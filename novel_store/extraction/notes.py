"""A chapter's notes: what an archivist made of it without the chapters just before it. They wait to be reconciled."""

from novel_store.book.folder import Book
from novel_store.book.paths import work_id, work_paths
from schemas.extraction import Extracted
from schemas.workflow import READING


def notes_path(number: int) -> str:
    return f"{work_paths(READING).runs}/notes/{work_id(number)}.json"


def notes_of(book: Book, number: int) -> Extracted | None:
    """Notes are of one text, and are void for any other."""
    notes = book.read(Extracted, path) if book.has(path := notes_path(number)) else None
    return notes if notes and notes.text_sha256 == book.settlement(number).text_sha256 else None
