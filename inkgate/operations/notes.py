"""Listing and withdrawing the notes that stand to affect later work."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import count, takewhile
from typing import TYPE_CHECKING

from inkgate.operations.choices import decision
from inkgate.operations.plans import due_plan
from novel_store.book.folder import Book
from novel_store.book.paths import work_paths
from novel_store.chapters.decision_checks import standing_notes
from novel_store.chapters.work import name_of
from novel_store.decisions.open_work import load_work
from novel_store.plans.batch_file import active_batch, changing_batch
from novel_store.settlement.open_chapters import open_chapters
from schemas.base import now
from schemas.errors import InkgateError
from schemas.words import Words, _, ngettext, sentences
from schemas.workflow import Target

if TYPE_CHECKING:
    from inkgate.operations.driver import Driver


@dataclass(frozen=True)
class StandingNote:
    target: Target | None
    """None for a batch's steering note."""
    number: int
    id: str
    kind: str
    """`steer`, or the kind of the decision that it came with."""
    about: str
    by: str
    text: str


def steering_id(number: int) -> str:
    return f"steer.{number}"


def list_notes(book: Book) -> list[StandingNote]:
    language, listed = book.language(), []
    for number, note in batch.notes_from(book.next_chapter()).items() if (batch := active_batch(book)) else ():
        span = _("Chapters {first}–{last}", first=note.first, last=note.last).say(language)
        listed.append(StandingNote(None, number, steering_id(number), "steer", span, note.by, note.text))
    for target in _unfinished(book):
        name = name_of(target).say(language)
        for number, given in standing_notes(load_work(book, target)).items():
            listed.append(StandingNote(target, number, f"{target}.{number}", given.kind, name, given.by, given.why))
    return listed


def _unfinished(book: Book) -> list[Target]:
    """A rejected chapter or a cancelled plan is not open, and its notes stand for when it is taken up again."""
    plans = ["idea", "project", *book.open_plans()]
    with suppress(InkgateError):  # The plan's files disagree, which `planning` reports.
        plans += filter(None, [due_plan(book)])
    begun = takewhile(lambda number: book.has(work_paths(number).runs), count(book.next_chapter()))
    return [*dict.fromkeys(plans), *sorted({*book.open_chapters(), *begun})]


async def withdraw(driver: "Driver", book: Book, name: str) -> Words:
    if not (note := next((note for note in list_notes(book) if note.id == name.strip().lower()), None)):
        raise InkgateError(_("No note that still stands is called {name}.", name=name), next_command="inkgate notes")
    said = _("Note {id} is withdrawn.", id=note.id)
    if note.target:
        await driver.decide(note.target, decision(load_work(book, note.target), "withdraw", note=note.number))
    elif written := await _withdraw_steering(driver, book, note.number):
        used = ngettext(
            "Chapter {chapters} had been given it already; `retry S0` writes it again.",
            "Chapters {chapters} had been given it already; `retry S0` writes one again.",
            len(written),
            chapters=written,
        )
        return sentences(said, used)
    return said


async def _withdraw_steering(driver: "Driver", book: Book, number: int) -> list[int]:
    """A chapter that has it in its context and no text yet gets its context afresh. Return the others that have it."""
    with changing_batch(book) as batch:
        batch.notes[number - 1].withdrawn_at = now()
    others = []
    for chapter in open_chapters(book):
        progress = chapter.progress
        if progress.frozen and any(piece.label == f"steer-{number}" for piece in progress.frozen.package.sources):
            if progress.version or progress.outcome:
                others.append(chapter.number)
            else:
                await driver.decide(chapter.number, decision(chapter, "retry", stage="S0"))
    return others
