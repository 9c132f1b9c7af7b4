"""A run: what was asked for, its own copy of the cases, and a trial for each case under each condition."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from evals.harness.cases import Case
from evals.harness.results import Plan, TrialResult
from evals.harness.trial import Trial
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.disk.files import to_json, write_atomically
from novel_store.disk.validation import read_model
from schemas.base import Record
from schemas.errors import InkgateError
from schemas.words import Language, _, language_of

PLAN_FILE, _GIVEN_FILE = "run.json", "given.json"


class Given(Record):
    """The run's own copy of the stories that it does not write."""

    stories: list[TrialResult]


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.plan = read_model(Plan, folder / PLAN_FILE, str(folder / PLAN_FILE))

    @classmethod
    def create(cls, folder: Path, plan: Plan, cases: list[Case], given: Sequence[TrialResult] = ()) -> "Run":
        """The plan is written last: a folder with none is not a run."""
        try:
            for case in cases:
                for path, file in case.files().items():
                    (copy := folder / "cases" / case.name / path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, copy)
            if given:
                write_atomically(folder / _GIVEN_FILE, to_json(Given(stories=list(given)).data()))
            for trial in _trials(folder, plan, [Case(folder / "cases" / name) for name in plan.cases]):
                trial.prepare({role: name for role, name in plan.models.items() if role != "judge"})
            write_atomically(folder / PLAN_FILE, to_json(plan.data()))
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return cls(folder)

    @cached_property
    def cases(self) -> list[Case]:
        return [Case(self.folder / "cases" / name) for name in self.plan.cases]

    @cached_property
    def trials(self) -> list[Trial]:
        return _trials(self.folder, self.plan, self.cases)

    @cached_property
    def given(self) -> list[TrialResult]:
        file = self.folder / _GIVEN_FILE
        return read_model(Given, file, str(file)).stories if self.plan.given else []

    def stories(self, case: Case) -> dict[str, list[str]]:
        """The chapters of each condition that has finished this case."""
        written = {
            str(trial.condition): trial.texts() for trial in self.trials if trial.case is case and trial.finished
        }
        return written | {story.condition: story.chapters for story in self.given if story.case == case.name}

    def judges_books(self) -> dict[Language, Book]:
        languages = [language_of(case.setup.language) for case in self.cases]
        return {language: Book(self.folder / f"judge-{language}") for language in languages}

    @contextmanager
    def lock(self) -> Iterator[None]:
        (self.folder / paths.SCRATCH).mkdir(exist_ok=True)
        try:
            held = FileLock(self.folder / paths.SCRATCH / "run.lock").acquire(blocking=False)
        except Timeout:
            raise InkgateError(
                _("Another command is working on run {id}. Let it end, or stop it first.", id=self.plan.id),
                next_command="inkgate eval list",
            ) from None
        with held:
            yield


def _trials(folder: Path, plan: Plan, cases: list[Case]) -> list[Trial]:
    return [Trial(case, name, folder / "trials" / case.name / name) for case in cases for name in plan.written]
