"""A reading as a piece of work. Each step is a run that stands alone, so the last run is all that is ever read."""

from dataclasses import dataclass, field

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.chapters.decision_checks import check_under_way
from novel_store.chapters.journal import current_run, read_journal
from novel_store.chapters.work import Work, WorkProgress
from novel_store.disk.files import to_json
from novel_store.extraction.agenda import agenda_for
from novel_store.extraction.notes import notes_path
from novel_store.extraction.recognition import write_recognition
from novel_store.notes.records import in_hand, keep_in_hand
from novel_store.study.records import keep_notes
from schemas.decision import Decision
from schemas.extraction import Agenda
from schemas.steps import Decided, Entry, Read, Step
from schemas.words import Words, _
from schemas.workflow import READING, Position


@dataclass
class ReadingProgress(WorkProgress):
    agenda: Agenda = field(default_factory=Agenda)
    earlier_decisions: list[str] = field(default_factory=list)

    def decisions(self) -> list[str]:
        return [*self.earlier_decisions, *super().decisions()]

    def _advance(self, entry: Entry) -> None:
        assert isinstance(entry.step, Read), "a reading has no other stage"
        self.agenda, self.earlier_decisions = entry.step.agenda, entry.step.decisions
        self.outcome = None if self.agenda.phase else "read"

    def _decide(self, step: Decided) -> None:
        self._go_on(step.decision)
        self.agenda = step.agenda or self.agenda
        self.outcome = "cancelled" if step.decision.kind == "cancel" else None if self.agenda.phase else "read"


class Reading(Work):
    target: str
    progress: ReadingProgress

    def __init__(self, book: Book) -> None:
        self.book = book
        self.target = READING
        self.paths = paths.work_paths(READING)
        self.progress = ReadingProgress()
        run = current_run(book, READING)
        for entry in read_journal(book, READING, run) if run else []:
            self.progress.apply(entry)

    @property
    def doing(self) -> Words:
        agenda = self.progress.agenda
        if agenda.phase == "lessons":
            return _("reading your corrections")
        if not agenda.chapters:
            return _("reading the style")
        span = span_of(agenda.chapters)
        if agenda.phase == "notes":
            return _("reading the setting notes")
        if agenda.phase == "study":
            return _("studying chapter {span} of the reference", span=span)
        if agenda.phase == "link":
            return _("tracing the reference's arcs and threads")
        if agenda.phase == "extract":
            return _("extracting chapter {span} of {extract_to}", span=span, extract_to=agenda.extract_to)
        if agenda.phase == "reconcile":
            return _("reconciling the names in chapter {span} of {last}", span=span, last=agenda.extract_to)
        return _("auditing chapter {span} of {audit_to}", span=span, audit_to=agenda.audit_to)

    def position(self) -> Position:
        outcome, steps = self.progress.outcome, len(self.progress.entries)
        about = None if outcome else self.doing.en
        at = Position(stage="S4", ended=outcome is not None, outcome=outcome, steps=steps, about=about)
        at.calls = [] if outcome else _calls(self.progress.agenda)
        return self._halted(at)

    def next_command(self) -> str:
        return self.command_to_go_on() or ("inkgate status" if self.progress.outcome else "inkgate continue")

    def record(self, step: Step, run: str | None = None) -> None:
        run = self.progress.run
        if isinstance(step, Read) or not run:
            run, self.progress = f"{int(run or 0) + 1:06d}", ReadingProgress()
            # The marker counts steps, and the new run counts from nothing.
            self._mark(self.book.writer(step.kind, READING))
        super().record(step, run)

    def project(self) -> None:
        progress, step = self.progress, self.progress.entries[-1].step
        writer = self.book.writer(step.kind, READING)
        if isinstance(step, Read):
            self._file(writer, step)
        if progress.outcome:
            write_recognition(self.book, writer)
        self._finish_projection(writer, self.next_command())

    def _file(self, writer: Writer, step: Read) -> None:
        for notes in step.notes:
            writer.write(notes_path(notes.chapter), to_json(notes.data()))
        for extracted in step.extracted:
            writer.write(paths.chapter_paths(extracted.chapter).extracted, to_json(extracted.data()))
        for extracted in step.extracted:
            writer.remove(notes_path(extracted.chapter))
        if step.setting:
            held = in_hand(self.book)
            keep_in_hand(writer, held.model_copy(update={"read": held.read + step.setting}))
        if step.voice:
            writer.write(paths.PROPOSED_VOICE if step.voice.sample else paths.VOICE, to_json(step.voice.data()))
        for studied in [step.linked] if step.linked else step.studied or []:
            keep_notes(writer, studied)
        for audit in step.audits:
            writer.write(paths.chapter_paths(audit.chapter).audit, to_json(audit.data()))


def span_of(chapters: list[int]) -> str:
    return f"{chapters[0]}–{chapters[-1]}" if chapters[1:] else str(chapters[0])


def chapter_of_call(name: str) -> int:
    return int(name.rpartition(" ")[2])


def _calls(agenda: Agenda) -> list[str]:
    """As the timeline shows them. Each ends in its chapter's number."""
    if agenda.phase == "notes":
        return [f"reading the notes, part {number}" for number in agenda.chapters]
    if agenda.phase == "link":
        return [f"linking stretch {agenda.chapters[0]}"]
    if agenda.phase == "reconcile":
        return [f"reconciling from chapter {agenda.chapters[0]}"]
    return [f"{agenda.phase}ing chapter {number}" for number in agenda.chapters]


def check_reading_decision(reading: Reading, decision: Decision) -> Decided:
    progress = reading.progress
    if decision.kind == "work" and decision.assignment:
        if decision.assignment.last >= reading.book.next_chapter():
            last = decision.assignment.last
            raise reading.refusal(
                _("{work} cannot reach chapter {last}: it is not settled.", work=reading.name, last=last),
                "inkgate status",
            )
        unfinished = None if progress.outcome else progress.agenda
        return Decided(decision=decision, agenda=agenda_for(reading.book, decision.assignment, unfinished))
    if decision.kind not in ("work", "resume", "cancel"):
        raise reading.refusal(_("{work} takes no `{kind}`.", work=reading.name, kind=decision.kind), "inkgate status")
    if progress.outcome:
        raise reading.refusal(_("{work} is not under way.", work=reading.name), "inkgate status")
    if decision.kind != "cancel":
        check_under_way(reading, decision)
    return Decided(decision=decision)
