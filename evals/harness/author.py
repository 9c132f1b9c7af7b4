"""The stand-in author, who takes a trial's chapters through the command line by one fixed policy."""

import json
import subprocess
import threading
import time
from dataclasses import dataclass, field

from evals.command_line import inkgate_command
from evals.harness.cases import CaseChapter
from evals.harness.trace import GIVING
from evals.harness.trial import Trial
from novel_store.book.folder import Book
from novel_store.book.tasks import open_tasks, task_path
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.progress import EMPTY_RULE
from novel_store.disk.files import to_json
from novel_store.settlement.open_chapters import load_chapter
from schemas.errors import InkgateError
from schemas.stages import WAIT_TITLES
from schemas.steps import Repaired
from schemas.words import Words, _, verbatim
from workers.home import Home
from workers.processes import live_workers
from workers.program import Tell

REPAIRS_ASKED = 2
"""How often a given draft is sent to the editor. The gates do not repair an author's words unasked."""
_POLL_SECONDS = 0.5
INTERRUPTED = _("Interrupted. Nothing is lost.")
_MOST_REPAIRS, _MOST_REFUSALS = 5, 3


@dataclass(frozen=True)
class Hold:
    """Why something is not finished."""

    name: str
    why: Words
    tasks: list[str] = field(default_factory=list)
    """The files of the tasks that wait for an agent."""

    @property
    def failed(self) -> bool:
        return not self.tasks and self.why != INTERRUPTED

    @classmethod
    def for_tasks(cls, name: str, books: list[Book]) -> "Hold":
        return cls(name, _("Waiting for {what}.", what=WAIT_TITLES["agent"]), _task_files(books))


def _task_files(books: list[Book]) -> list[str]:
    return [str(book.root / task_path(task)) for book in books for task in open_tasks(book)]


def next_words(chapter: Chapter, given: CaseChapter) -> list[str]:
    """The command that moves a chapter on. It never looks at the case's labels."""
    progress, number = chapter.progress, str(chapter.number)
    match chapter.position().waiting_for:
        case "approval":
            return ["approve", number, "--why", "eval"]
        case "finding" | "split":
            finding = progress.awaiting_author()[0]
            steps = (entry.step for entry in progress.entries)
            repairs = sum(isinstance(step, Repaired) and step.method != "none" for step in steps)
            fix = (given.draft and repairs < REPAIRS_ASKED) or (finding.rule == EMPTY_RULE and repairs < _MOST_REPAIRS)
            # A reason for a fix would go to the editor, and count as a correction to learn from.
            return ["resolve", number, finding.id, *(["--fix"] if fix else ["--accept", "--why", "eval"])]
    return ["work", number]


def stop_workers(book: Book) -> None:
    for worker in live_workers(Home.current(), book.root):
        worker.stop()


def await_answer(name: str, books: list[Book], tell: Tell, stop: threading.Event) -> None:
    for file in (files := _task_files(books)):
        tell(_("{name}  task: {file}", name=name, file=file))
    while files and _task_files(books) == files and not stop.wait(_POLL_SECONDS):
        pass


class Author:
    def __init__(self, trial: Trial, tell: Tell, stop: threading.Event, *, wait: bool) -> None:
        trial.assign()
        self._trial, self._book, self._trace = trial, trial.book, trial.trace()
        self._tell, self._stop, self._wait = tell, stop, wait

    def write(self) -> Hold | None:
        """Go on from wherever the files stand, as far as can be gone."""
        try:
            holds = (self._write(number, given) for number, given in self._trial.chapters().items())
            return next(filter(None, holds), None)
        except InkgateError as error:
            return Hold(self._trial.name, _("{name}: {what}", name=self._book.root, what=error.words))
        finally:
            if not self._stop.is_set():  # After Ctrl-C, a call that is being paid for goes on to its end.
                stop_workers(self._book)

    def _write(self, number: int, given: CaseChapter) -> Hold | None:
        name, acted, refusals = self._trial.name, False, 0
        while not self._trial.is_done(chapter := load_chapter(self._book, number)):
            at, halt = chapter.position(), chapter.progress.halt
            if self._stop.is_set():
                return Hold(name, INTERRUPTED)
            if at.waiting_for == "agent" and open_tasks(self._book):
                if not self._wait:
                    return Hold.for_tasks(name, [self._book])
                began = time.monotonic()
                await_answer(name, [self._book], self._tell, self._stop)
                self._record(number, [], began)
                continue
            # What stopped it under an earlier command may have been mended since, so it is tried once more.
            if halt and at.cause and at.waiting_for != "agent" and acted:
                return Hold(name, halt.message)
            if at.outcome == "unstarted":
                self._give(chapter, given)
            error, acted = self._command(number, next_words(chapter, given)), True
            # One refusal may be only a race with an answer that was being handed in.
            if (refusals := refusals + 1 if error else 0) == _MOST_REFUSALS:
                return Hold(name, verbatim(error))
        if acted:
            self._tell(_("{name}  chapter {number} is written", name=name, number=number))
        return None

    def _give(self, chapter: Chapter, given: CaseChapter) -> None:
        writer = self._book.writer("decision", chapter.number)
        writer.write(chapter.paths.contract, to_json(given.contract_for(chapter.number).data()))
        if draft := self._trial.case.draft(given):
            writer.write(chapter.paths.draft, draft.text)
        self._record(chapter.number, GIVING, time.monotonic())

    def _command(self, number: int, words: list[str]) -> str:
        """Return the error, if it was refused."""
        began = time.monotonic()
        command = inkgate_command(self._book.root, *words, "--json")
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", check=False)
        self._record(number, words, began)
        try:
            return str(json.loads(done.stdout).get("error", ""))
        except ValueError:
            return done.stderr.strip().rpartition("\n")[2] or f"exit {done.returncode}"

    def _record(self, number: int, words: list[str], began: float) -> None:
        with self._book.lock():
            load_chapter(self._book, number)  # It finishes a step that a killed worker left half written.
            self._trace.observe(self._book, number, words, time.monotonic() - began)
        self._trace.save(self._trial.trace_file)
