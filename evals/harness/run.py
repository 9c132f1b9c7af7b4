"""A run: what was asked for, its own copy of the cases, and a trial for each case under each condition."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from evals.harness.cases import Case
from evals.harness.results import Plan
from evals.harness.trial import Trial
from novel_store.book import paths
from novel_store.disk.files import to_json, write_atomically
from novel_store.disk.validation import read_model
from schemas.errors import InkgateError
from schemas.words import _

PLAN_FILE = "run.json"


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.plan = read_model(Plan, folder / PLAN_FILE, str(folder / PLAN_FILE))

    @classmethod
    def create(cls, folder: Path, plan: Plan, cases: list[Case]) -> "Run":
        """The plan is written last: a folder with none is not a run."""
        try:
            for case in cases:
                for path, file in case.files().items():
                    (copy := folder / "cases" / case.name / path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, copy)
            for trial in _trials(folder, plan):
                trial.prepare({role: name for role, name in plan.models.items() if role != "judge"})
            write_atomically(folder / PLAN_FILE, to_json(plan.data()))
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return cls(folder)

    @cached_property
    def trials(self) -> list[Trial]:
        return _trials(self.folder, self.plan)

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


def _trials(folder: Path, plan: Plan) -> list[Trial]:
    cases = [Case(folder / "cases" / name) for name in plan.cases]
    return [Trial(case, name, folder / "trials" / case.name / name) for case in cases for name in plan.conditions]
