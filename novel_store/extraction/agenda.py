"""What a reading does next: extraction chapter by chapter, then the style, then the audit."""

from collections.abc import Iterator
from itertools import islice

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.extraction.audits import audit_of
from novel_store.extraction.extracted import is_unread
from schemas.extraction import Agenda, Assignment
from schemas.intent import Recognition

AUDITED_AT_ONCE = 4
"""Extraction builds on the chapter before. An audit needs only the state, so several go side by side."""


def agenda_for(book: Book, assignment: Assignment, unfinished: Agenda | None = None) -> Agenda:
    """Whatever an earlier assignment has left undone stays on it."""
    old = unfinished or Agenda()
    left = Agenda(
        extract_to=max(assignment.last, old.extract_to),
        style=old.style or old.phase == "style" or (assignment.task == "extract" and _style_is_unread(book)),
        audit_from=old.chapters[0] if old.phase == "audit" else old.audit_from,
        audit_to=old.audit_to,
        again=old.again,
    )
    if assignment.task == "audit":
        left.audit_from, left.audit_to, left.again = assignment.first, assignment.last, assignment.again
    return next_step(book, left)


def next_step(book: Book, left: Agenda) -> Agenda:
    if number := next(_unread(book, left), None):
        return left.model_copy(update={"phase": "extract", "chapters": [number], "extract_from": number + 1})
    left = left.model_copy(update={"phase": None, "chapters": [], "extract_from": left.extract_to + 1})
    if left.style:
        return left.model_copy(update={"phase": "style", "style": False})
    if numbers := list(islice(_unaudited(book, left), AUDITED_AT_ONCE)):
        return left.model_copy(update={"phase": "audit", "chapters": numbers, "audit_from": numbers[-1] + 1})
    return left


def remaining(book: Book, agenda: Agenda) -> tuple[list[int], list[int]]:
    """The chapters that are to be extracted, and those that are to be audited."""
    now = {agenda.phase: agenda.chapters}
    return [*now.get("extract", []), *_unread(book, agenda)], [*now.get("audit", []), *_unaudited(book, agenda)]


def _unread(book: Book, left: Agenda) -> Iterator[int]:
    return (number for number in range(left.extract_from, left.extract_to + 1) if is_unread(book, number))


def _unaudited(book: Book, left: Agenda) -> Iterator[int]:
    settled = filter(book.is_settled, range(left.audit_from, left.audit_to + 1))
    return (number for number in settled if left.again or not audit_of(book, number))


def _style_is_unread(book: Book) -> bool:
    recognised = book.read(Recognition, paths.RECOGNITION) if book.has(paths.RECOGNITION) else Recognition()
    return "manners" not in (recognised.data().get("inferred_style_profile") or {})
