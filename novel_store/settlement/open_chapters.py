"""Loading a chapter, which finishes whatever a killed process left half done."""

from typing import TYPE_CHECKING

from novel_store.book.folder import Book
from novel_store.chapters.chapter import Chapter
from schemas.lazy import lazy_import

if TYPE_CHECKING:
    from novel_store.settlement import settle
else:
    settle = lazy_import("novel_store.settlement.settle")


def load_chapter(book: Book, number: int) -> Chapter:
    chapter = Chapter(book, number)
    if not (chapter.behind or chapter.stale or committed(chapter)):
        return chapter
    # Any of the three may be only another process in the middle of a step, so look again when it is done.
    with book.lock():
        chapter = Chapter(book, number)
        if chapter.behind and chapter.progress.entries:
            chapter.project()
        if committed(chapter):
            settle.finish_settlement(chapter)
        return chapter


def open_chapters(book: Book) -> list[Chapter]:
    chapters = [load_chapter(book, number) for number in book.open_chapters()]
    return [chapter for chapter in chapters if chapter.progress.outcome in (None, "cancelled")]


def committed(chapter: Chapter) -> bool:
    """Whether this run's record has been written, and its projection not finished."""
    if chapter.progress.outcome is not None or not chapter.book.has(chapter.paths.settlement):
        return False
    return chapter.book.settlement(chapter.number).run_id == chapter.progress.run
