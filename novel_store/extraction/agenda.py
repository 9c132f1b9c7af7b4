"""What a reading does next: the setting notes, extraction, then the style, the audit, and a study.

Chapters are extracted in waves. Those of a wave are read side by side, against the state before it, and their notes
are then reconciled in order. A wave of one chapter needs no reconciling.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.voice import has_voice
from novel_store.extraction.audits import audit_of
from novel_store.extraction.extracted import is_unread
from novel_store.extraction.notes import notes_of
from schemas.extraction import Agenda, Assignment
from schemas.intent import Recognition

WAVE = 25
"""The most chapters that are extracted side by side. An endpoint's own limits say how many calls are in flight."""
AUDITED_AT_ONCE = 10


def agenda_for(book: Book, assignment: Assignment, unfinished: Agenda | None = None) -> Agenda:
    """Whatever an earlier assignment has left undone stays on it."""
    old = unfinished or Agenda()
    auditing = [n for n in old.chapters if old.phase == "audit" and n not in old.put_off.get("audit", [])]
    left = Agenda(
        put_off=old.put_off,
        extract_to=max(assignment.last, old.extract_to),
        style=old.style or old.phase == "style" or (assignment.task == "extract" and style_is_unread(book)),
        voice=old.voice or old.phase == "voice" or assignment.task == "voice" or None,
        audit_from=auditing[0] if auditing else old.audit_from,
        audit_to=old.audit_to,
        again=old.again,
        study=assignment.study or old.study,
        lessons=old.lessons or old.phase == "lessons" or assignment.task == "lessons" or None,
        notes=list(range(1, assignment.parts + 1)) if assignment.parts else old.notes_left or None,
    )
    if assignment.task == "audit":
        left.audit_from, left.audit_to, left.again = assignment.first, assignment.last, assignment.again
    return _next(book, left)


def next_step(book: Book, done: Agenda, failed: list[int]) -> Agenda:
    """After a step, in which a model could not read the chapters that `failed`."""
    left = done.model_copy(deep=True)
    if done.phase in ("extract", "audit"):
        left.put_off[done.phase] = sorted({*done.put_off.get(done.phase, [])} - {*done.chapters} | {*failed})
    if left.study and done.phase == "study":
        left.study.unread = left.study.unread[len(done.chapters) :]
    if left.study and done.phase == "link":
        left.study.unlinked = left.study.unlinked[1:]
    gone = done.chapters if done.phase == "reconcile" else failed
    if wave := [number for number in done.wave if number not in gone]:
        chapters = wave[: len(done.chapters)] if done.phase == "reconcile" else wave
        return left.model_copy(update={"phase": "reconcile", "chapters": chapters, "wave": wave})
    return _next(book, left)


def halved(agenda: Agenda) -> Agenda:
    """For a model that cannot reconcile so many chapters at once."""
    return agenda.model_copy(update={"chapters": agenda.chapters[: len(agenda.chapters) // 2]})


def wave_afresh(book: Book, agenda: Agenda) -> Agenda:
    """For when a chapter has changed since its notes were taken. The notes of the others still serve."""
    return _next(book, agenda.model_copy(update={"extract_from": agenda.wave[0]}))


def _next(book: Book, left: Agenda) -> Agenda:
    if left.voice:
        return left.model_copy(update={"phase": "voice", "chapters": [], "wave": [], "voice": None})
    if parts := left.notes:
        return left.model_copy(update={"phase": "notes", "chapters": parts[:WAVE], "notes": parts[WAVE:] or None})
    if wave := next(waves(_unread(book, left)), None):
        unnoted = [number for number in wave if not notes_of(book, number)]
        now = {"phase": "extract" if unnoted else "reconcile", "chapters": unnoted or wave}
        is_alone = len(wave) == len(unnoted) == 1
        return left.model_copy(update=now | {"wave": [] if is_alone else wave, "extract_from": wave[-1] + 1})
    left = left.model_copy(update={"phase": None, "chapters": [], "wave": [], "extract_from": left.extract_to + 1})
    if left.lessons:
        return left.model_copy(update={"phase": "lessons", "lessons": None})
    if left.style:
        return left.model_copy(update={"phase": "style", "style": False})
    if numbers := list(islice(_unaudited(book, left), AUDITED_AT_ONCE)):
        return left.model_copy(update={"phase": "audit", "chapters": numbers, "audit_from": numbers[-1] + 1})
    if (study := left.study) and (numbers := study.unread[:WAVE] or study.unlinked[:1]):
        return left.model_copy(update={"phase": "study" if study.unread else "link", "chapters": numbers})
    left.study = None
    for phase, numbers in _put_off(book, left).items():
        if numbers:
            return left.model_copy(update={"phase": phase, "chapters": numbers[:AUDITED_AT_ONCE]})
    return left


def waves(chapters: Iterable[int]) -> Iterator[list[int]]:
    """The book's first chapter goes alone, so that every other reader has its names and its first day."""
    return (list(wave) for __, wave in groupby(chapters, key=lambda number: number > 1 and 1 + (number - 1) // WAVE))


def remaining(book: Book, agenda: Agenda) -> tuple[list[int], list[int]]:
    """The chapters that are to be extracted, and those that are to be audited."""
    now, later = {agenda.phase: agenda.chapters}, _put_off(book, agenda)
    unread = {*now.get("extract", []), *agenda.wave, *_unread(book, agenda), *later["extract"]}
    return sorted(unread), sorted({*now.get("audit", []), *_unaudited(book, agenda), *later["audit"]})


def _put_off(book: Book, left: Agenda) -> dict[str, list[int]]:
    unread = [number for number in left.put_off.get("extract", []) if is_unread(book, number)]
    return {"extract": unread, "audit": list(filter(book.is_settled, left.put_off.get("audit", [])))}


def _unread(book: Book, left: Agenda) -> Iterator[int]:
    numbers = range(left.extract_from, left.extract_to + 1)
    return (number for number in numbers if is_unread(book, number) and number not in left.put_off.get("extract", []))


def _unaudited(book: Book, left: Agenda) -> Iterator[int]:
    settled = filter(book.is_settled, range(left.audit_from, left.audit_to + 1))
    wanted = (number for number in settled if number not in left.put_off.get("audit", []))
    return (number for number in wanted if left.again or not audit_of(book, number))


def style_is_unread(book: Book) -> bool:
    recognised = book.read(Recognition, paths.RECOGNITION) if book.has(paths.RECOGNITION) else Recognition()
    return not has_voice(book) and "manners" not in (recognised.data().get("inferred_style_profile") or {})
