"""Opening a book or a chapter, which finishes whatever a killed process left half done."""

from pathlib import Path
from typing import TYPE_CHECKING

from novel_store.book import Book
from novel_store.chapter import Chapter
from novel_store.paths import SETTINGS, SETTLEMENTS, chapter_paths
from novel_store.settlement import committed, finish_settlement
from schemas.words import Words
from schemas.workflow import Target

if TYPE_CHECKING:
    from novel_store.plans.plan import Plan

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

    if not (plan := Plan(book, name)).behind:
        return plan
    with book.lock():
        if (plan := Plan(book, name)).behind and plan.progress.entries:
            plan.project()
        return plan


def load_work(book: Book, target: Target) -> "Chapter | Plan":
    return load_chapter(book, target) if isinstance(target, int) else load_plan(book, target)


def open_plans(book: Book) -> "list[Plan]":
    return [plan for name in book.open_plans() if not (plan := load_plan(book, name)).progress.outcome]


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
    book.settings()
    for number in book.open_chapters():
        if book.has(chapter_paths(number).settlement):
            load_chapter(book, number)
    return book
