"""Asking for an extraction or an audit."""

from typing import TYPE_CHECKING

from inkgate.operations.choices import decision
from novel_store.book.folder import Book
from novel_store.decisions.open_work import load_reading, open_reading
from novel_store.extraction.agenda import agenda_for, remaining
from schemas.errors import InkgateError
from schemas.extraction import Agenda, Assignment
from schemas.words import _
from schemas.workflow import READING

if TYPE_CHECKING:
    from inkgate.operations.driver import Driver


def settled_range(book: Book, chapters: range | None = None) -> range:
    last = book.next_chapter() - 1
    if not last:
        raise InkgateError(_("The book has no settled chapter to read."), next_command="inkgate import PATH")
    if chapters and chapters[-1] > last:
        raise InkgateError(_("Chapter {at} is not settled: the last is {last}.", at=chapters[-1], last=last))
    return chapters or range(1, last + 1)


def agenda_of(book: Book, assignment: Assignment) -> Agenda:
    """What would be read. Nothing is written."""
    reading = open_reading(book)
    return agenda_for(book, assignment, reading.progress.agenda if reading else None)


async def assign(driver: "Driver", book: Book, assignment: Assignment) -> None:
    """A reading that is already doing all of this is left to it: a new decision would cancel its call."""
    reading = open_reading(book)
    if reading and _covers(book, reading.progress.agenda, agenda_of(book, assignment)):
        await driver.go_on(READING)
    else:
        await driver.decide(READING, decision(load_reading(book), "work", assignment=assignment))


def _covers(book: Book, agenda: Agenda, wanted: Agenda) -> bool:
    alike = (agenda.phase, agenda.style, agenda.lessons) == (wanted.phase, wanted.style, wanted.lessons)
    return alike and remaining(book, agenda) == remaining(book, wanted)
