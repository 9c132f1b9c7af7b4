"""Loading whatever a decision is about: a chapter, a plan or the reading."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from novel_store.book.folder import Book
from novel_store.book.paths import work_paths
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.work import Work
from novel_store.settlement.open_chapters import load_chapter, open_chapters
from schemas.lazy import lazy_import
from schemas.workflow import READING, Target

if TYPE_CHECKING:
    from novel_store.extraction import reading
    from novel_store.plans import plan
else:
    reading = lazy_import("novel_store.extraction.reading")
    plan = lazy_import("novel_store.plans.plan")

W = TypeVar("W", bound=Work)


def load_plan(book: Book, name: str) -> "plan.Plan":
    return _caught_up(book, lambda: plan.Plan(book, name))


def load_reading(book: Book) -> "reading.Reading":
    return _caught_up(book, lambda: reading.Reading(book))


def _caught_up(book: Book, load: Callable[[], W]) -> W:
    if not (work := load()).behind:
        return work
    with book.lock():
        if (work := load()).behind and work.progress.entries:
            work.project()
        return work


def load_work(book: Book, target: Target) -> "Chapter | plan.Plan | reading.Reading":
    book.notice_changes()
    if isinstance(target, int):
        return load_chapter(book, target)
    return load_reading(book) if target == READING else load_plan(book, target)


def open_reading(book: Book) -> "reading.Reading | None":
    work = load_reading(book) if book.has(work_paths(READING).marker) else None
    return work if work and not work.progress.outcome else None


def open_plans(book: Book) -> "list[plan.Plan]":
    return [work for name in book.open_plans() if not (work := load_plan(book, name)).progress.outcome]


def open_beside_chapters(book: Book) -> list[Work]:
    return [*open_plans(book), *filter(None, [open_reading(book)])]


def under_way(book: Book) -> list[Target]:
    """What goes on with no decision. Not what was cancelled, has failed or is being edited."""
    works = (*open_beside_chapters(book), *(chapter for chapter in open_chapters(book) if not chapter.stale))
    return [work.target for work in works if (at := work.position()).runnable or at.retry_in]
