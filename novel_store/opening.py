"""Opening a book or a piece of work, which finishes whatever a killed process left half done."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from novel_store.book import Book
from novel_store.chapter import Chapter
from novel_store.journal import journal_is_lost
from novel_store.migration import migrate_if_old
from novel_store.paths import IMPORTING, SETTINGS, SETTLEMENTS, chapter_paths, work_paths
from novel_store.settlement import committed, finish_settlement
from novel_store.work import Work
from schemas.words import Words
from schemas.workflow import READING, Target

if TYPE_CHECKING:
    from novel_store.plans.plan import Plan
    from novel_store.readthrough.reading import Reading

W = TypeVar("W", bound=Work)

TAKING_OVER = "workspace/taking-over"
"""There from the first write of a takeover until after its last."""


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
            finish_settlement(chapter)
        return chapter


def load_plan(book: Book, name: str) -> "Plan":
    from novel_store.plans.plan import Plan  # Every reader imports this module; few need this.

    return _caught_up(book, lambda: Plan(book, name))


def load_reading(book: Book) -> "Reading":
    from novel_store.readthrough.reading import Reading

    return _caught_up(book, lambda: Reading(book))


def _caught_up(book: Book, load: Callable[[], W]) -> W:
    if not (work := load()).behind:
        return work
    with book.lock():
        if (work := load()).behind and work.progress.entries:
            work.project()
        return work


def load_work(book: Book, target: Target) -> "Chapter | Plan | Reading":
    book.notice_changes()
    if isinstance(target, int):
        return load_chapter(book, target)
    return load_reading(book) if target == READING else load_plan(book, target)


def open_reading(book: Book) -> "Reading | None":
    reading = load_reading(book) if book.has(work_paths(READING).marker) else None
    return reading if reading and not reading.progress.outcome else None


def open_plans(book: Book) -> "list[Plan]":
    return [plan for name in book.open_plans() if not (plan := load_plan(book, name)).progress.outcome]


def open_beside_chapters(book: Book) -> list[Work]:
    return [*open_plans(book), *filter(None, [open_reading(book)])]


def open_chapters(book: Book) -> list[Chapter]:
    chapters = [load_chapter(book, number) for number in book.open_chapters()]
    return [chapter for chapter in chapters if chapter.progress.outcome in (None, "cancelled")]


def take_over_if_foreign(book: Book) -> list[Words]:
    """Make a book of a project that only CanonLoom has worked on, and return what its author should be told."""

    def foreign() -> bool:
        # A book that has merely lost its settings is for `repair`.
        return not book.has(SETTINGS) and (book.has(TAKING_OVER) or not book.has(SETTLEMENTS))

    if not foreign():
        return []
    from novel_store.canonloom.takeover import take_over  # Every reader imports this module; few need this.

    with book.lock():
        return take_over(book) if foreign() else []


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
        from novel_store.manuscripts.importing import finish_import  # Every reader imports this module; few need this.

        finish_import(book)
    for number in book.open_chapters():
        if journal_is_lost(book, number):
            from novel_store.losses import restart_journal

            with book.lock():
                if journal_is_lost(book, number):
                    restart_journal(book, number)
        elif book.has(chapter_paths(number).settlement):
            load_chapter(book, number)
