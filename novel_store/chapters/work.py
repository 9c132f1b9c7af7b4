"""What a chapter, a plan and a reading share: a journal, texts kept by their hash, and a marker while it is open."""

from abc import ABC, abstractmethod
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from manuscripts.prose import Prose
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.paths import WorkPaths, work_paths
from novel_store.book.tasks import answer_path, withdraw_tasks, write_current_task
from novel_store.chapters.journal import append_entry, clear_false_starts, new_run_id, remember_last
from novel_store.disk.files import to_json
from novel_store.disk.grouping import fence, flush
from schemas.decision import Decision
from schemas.errors import InkgateError
from schemas.stages import STAGE_TITLES
from schemas.steps import Decided, Entry, Halted, Step
from schemas.words import Words, _
from schemas.workflow import Position, Target


@dataclass
class WorkProgress(ABC):
    """A journal replayed, as far as it is the same for any work."""

    entries: list[Entry] = field(default_factory=list)
    attempts: Counter[str] = field(default_factory=Counter)
    outcome: str | None = "unstarted"
    """Why no run is going on: unstarted, cancelled, rejected, settled, planned or read."""
    halt: Halted | None = None
    extra_rounds: int = 0
    """How often the author has let this stage try again after unusable replies."""
    deferred: bool = False
    delegated: bool = False
    request: Decision | None = None
    """A merge or an edit that the planner has yet to carry out."""
    rejections: list[tuple[list[str], str]] = field(default_factory=list)
    selection: Decision | None = None

    @property
    def run(self) -> str:
        return self.entries[-1].run if self.entries else ""

    def decisions(self) -> list[str]:
        """The ids of those that have been recorded."""
        return [entry.step.decision.id for entry in self.entries if isinstance(entry.step, Decided)]

    def apply(self, entry: Entry) -> None:
        if entry.run != self.run:
            self.attempts = Counter()
        self.entries.append(entry)
        step = entry.step
        if isinstance(step, Halted):
            self.halt = step
        elif isinstance(step, Decided) and step.decision.kind == "withdraw":
            given = self.entries[(step.decision.note or 0) - 1].step
            assert isinstance(given, Decided), "a decision is checked before it is recorded"
            self._withdraw(given.decision.why)
        elif isinstance(step, Decided):
            self.deferred = step.decision.kind == "defer"
            self._decide(step)
        else:
            self.halt, self.extra_rounds, self.deferred = None, 0, False
            self.attempts[step.kind] += 1
            self._advance(entry)

    def latest_rejections(self) -> list[tuple[list[str], str]]:
        """Those that the planner is told of."""
        return self.rejections[-3:]

    def standing_notes(self) -> set[str]:
        """The author's words that a model may yet be given."""
        notes = {why for __, why in self.latest_rejections()} | {self.request.why if self.request else ""}
        return set() if self.selection else notes - {""}

    def _withdraw(self, note: str) -> None:
        self.rejections = [(offered, "" if why == note else why) for offered, why in self.rejections]
        if self.request and self.request.why == note:
            self.request = self.request.model_copy(update={"why": ""}) if self.request.kind == "merge" else None
        if self.halt and self.halt.stage in ("options", "S3"):  # The note may be what stopped it.
            self.halt = None

    def _go_on(self, decision: Decision) -> None:
        if self.halt and self.halt.cause == "unusable":
            self.extra_rounds += 1
        self.outcome, self.halt = None, None
        self.delegated |= decision.delegated

    @abstractmethod
    def _decide(self, step: Decided) -> None: ...

    @abstractmethod
    def _advance(self, entry: Entry) -> None: ...


class Work(ABC):
    """A snapshot. Get one from `load_work`, which first finishes what a dead process left undone."""

    book: Book
    target: Target
    paths: WorkPaths
    progress: WorkProgress

    @abstractmethod
    def position(self) -> Position: ...

    @abstractmethod
    def project(self) -> None:
        """Write what the last step changed, within that step's boundary. Doing it twice does no harm."""

    @property
    def name(self) -> Words:
        return name_of(self.target)

    @property
    def doing(self) -> Words:
        return STAGE_TITLES[self.position().stage]

    def record(self, step: Step, run: str | None = None) -> None:
        """Add a step, then bring the artifacts up to date. The caller has held the lock since loading."""
        progress = self.progress
        clear_false_starts(self.book, self.target)
        if not self.book.has(self.paths.marker):
            self._mark(self.book.writer(step.kind, self.target))
        progress.apply(append_entry(self.book, self.target, progress.entries, run or progress.run, step))
        self.project()
        flush()
        remember_last(self.book, self.target, progress.entries)

    def inherit(self, steps: list[Step]) -> None:
        """Begin the journal with steps whose artifacts are there already. Those that it has are not added twice."""
        progress, run = self.progress, self.progress.run or new_run_id(self.target)
        clear_false_starts(self.book, self.target)
        for step in steps[len(progress.entries) :]:
            progress.apply(append_entry(self.book, self.target, progress.entries, run, step))
        self._mark(self.book.writer("halt", self.target))

    @property
    def behind(self) -> bool:
        """Whether the last step's artifacts may be unwritten."""
        if not self.book.has(self.paths.marker):
            return False
        with suppress(InkgateError):
            return bool(self.book.data(self.paths.marker) != {"projected": len(self.progress.entries)})
        return True

    def _finish_projection(self, writer: Writer, next_command: str) -> None:
        """For a plan or a reading. The marker comes last, since it says that the rest is written."""
        halt = self.progress.halt if not self.progress.outcome else None
        withdraw_tasks(self.book, self.target, keep=halt.tasks if halt else [])
        write_current_task(self.book, writer, next_command)
        if self.progress.outcome:
            writer.remove(self.paths.marker)
        else:
            self._mark(writer)

    def _mark(self, writer: Writer) -> None:
        # One that lags after a power cut only has the last step projected again. One that is missing would hide it.
        marked = self.book.has(self.paths.marker)
        fence()
        writer.write(self.paths.marker, to_json({"projected": len(self.progress.entries)}), may_lag=marked)

    def _halted(self, at: Position) -> Position:
        halt = self.progress.halt
        answers = (answer_path(self.target, self.progress.run, task) for task in (halt.tasks if halt else ()))
        if halt and at.runnable and halt.stage == at.stage and not any(map(self.book.has, answers)):
            at.waiting_for, at.failed = halt.waiting_for, halt.waiting_for is None
            at.cause, at.retry_in = halt.cause, halt.retry_in
        return at

    def command_to_go_on(self) -> str | None:
        """If a stage has halted."""
        if not ((halt := self.progress.halt) and self.position().cause):
            return None
        return f"inkgate submit {halt.tasks[0]} FILE" if halt.tasks else halt.next_command or "inkgate continue"

    def store(self, prose: Prose) -> str:
        """Keep a text for good, under its hash."""
        if not self.book.has(self.paths.text(prose.sha256)):
            self.book.writer("call", self.target).write(self.paths.text(prose.sha256), prose.text)
        return prose.sha256

    def stored(self, sha256: str) -> Prose:
        path = self.paths.text(sha256)
        prose = self.book.prose(path)
        if prose.sha256 != sha256:
            raise InkgateError(
                _("{path} was changed. It is a record: put it back, and edit the draft instead.", path=path)
            )
        return prose

    def keep(self, writer: Writer, path: str) -> None:
        """Copy a file that is about to be replaced to beside the run."""
        copy = f"{len(self.progress.entries):03d}-{path.replace('/', '-')}"
        writer.write(f"{self.paths.run(self.progress.run)}/kept/{copy}", (self.book.root / path).read_bytes())
        fence()

    def refusal(self, why: Words, command: str = "") -> InkgateError:
        return InkgateError(why, next_command=command or f"inkgate show {self.target}")


def marked_at(book: Book, target: Target) -> int | None:
    """A cheap sign of change: each step rewrites the marker, or removes it."""
    with suppress(OSError):
        return (book.root / work_paths(target).marker).stat().st_mtime_ns
    return None


def name_of(target: Target) -> Words:
    if isinstance(target, int):
        return _("Chapter {number}", number=target)
    level, __, number = target.partition("-")
    return {
        "reading": _("The read-through"),
        "question": _("Your question"),
        "idea": _("The idea"),
        "project": _("The project's plan"),
        "volume": _("Volume {number}", number=number),
        "arc": _("Arc {number}", number=number),
    }[level]
