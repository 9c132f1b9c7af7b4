"""The folder that evals are kept in: `runs/`, `archive/` and `baseline.json`."""

import shutil
import zipfile
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from evals.harness.author import stop_workers
from evals.harness.results import Result
from evals.harness.run import PLAN_FILE, Run
from evals.harness.scoring import score_run
from novel_store.book import paths
from novel_store.book.folder import book_around
from novel_store.disk.files import to_json, write_atomically
from novel_store.disk.validation import read_model
from schemas.errors import InkgateError
from schemas.words import _

USUAL_NAME = "inkgate-evals"
RESULT_FILE = "result.json"
PUBLISHED = Path(__file__).parent.parent / "baseline.json"


def read_result(file: Path) -> Result:
    return read_model(Result, file, str(file))


class EvalFolder:
    def __init__(self, folder: Path | None) -> None:
        """By default it is in the current folder or, from inside a book, beside the book."""
        around = book_around(Path.cwd())
        self.folder = (folder or (around.parent if around else Path.cwd()) / USUAL_NAME).resolve()
        if book := book_around(self.folder):
            raise InkgateError(
                _(
                    "{folder} is inside the book at {book}, and an eval never writes in a book. Give --folder.",
                    folder=self.folder,
                    book=book,
                )
            )
        self.baseline_file = self.folder / "baseline.json"

    def new_folder(self) -> Path:
        stamp = f"{datetime.now(UTC):%Y%m%d-%H%M%S}"
        names = (f"{stamp}-{number}" if number > 1 else stamp for number in count(1))
        taken = {path.stem for path in self.folder.glob("*/*")}
        return self.folder / "runs" / next(name for name in names if name not in taken)

    def runs(self) -> list[Run]:
        """Oldest first."""
        return [Run(folder) for folder in sorted(self.folder.glob("runs/*")) if (folder / PLAN_FILE).is_file()]

    def archived(self) -> list[Result]:
        return [read_result(file) for file in sorted(self.folder.glob("archive/*.json"))]

    def run(self, name: str | None) -> Run:
        """By its id or its folder; with neither, the latest."""
        if name is None and (runs := self.runs()):
            return runs[-1]
        for folder in (self.folder / "runs" / name, Path(name)) if name else ():
            if (folder / PLAN_FILE).is_file():
                return Run(folder.resolve())
        what = f" {name}" if name else ""
        raise InkgateError(
            _("There is no run{what} in {folder}.", what=what, folder=self.folder),
            next_command="inkgate eval list" if name else "inkgate eval",
        )

    def result(self, name: str | None) -> tuple[Result, Run | None]:
        """Of a run, scored afresh; of an archived one; or in a file. `published` is the one that Inkgate ships."""
        files = [PUBLISHED if name == "published" else self.folder / "archive" / f"{name}.json", Path(name or "")]
        if name and (file := next((file for file in files if file.is_file()), None)):
            return read_result(file), None
        run = self.run(name)
        return score_run(run), run

    def baseline(self, name: str | None = None) -> Result | None:
        if name:
            return self.result(name)[0]
        return read_result(self.baseline_file) if self.baseline_file.exists() else None

    def freeze(self, result: Result) -> None:
        """The baseline that it replaces is kept in the archive."""
        if not result.finished:
            raise InkgateError(
                _("Run {id} is not finished, so it cannot be a baseline.", id=result.plan.id),
                next_command="inkgate eval",
            )
        if self.baseline_file.exists():
            kept = self.folder / "archive" / "baselines" / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.json"
            write_atomically(kept, self.baseline_file.read_bytes())
        write_atomically(self.baseline_file, to_json(result.data()))

    def archive(self, run: Run) -> Path:
        """Pack the run, with its result beside it. Its folder is removed only once the pack has been read back."""
        packed = self.folder / "archive" / f"{run.folder.name}.zip"
        with run.lock():
            for book in (*run.judges_books().values(), *(trial.book for trial in run.trials)):
                stop_workers(book)
            result = to_json(score_run(run).data())
            write_atomically(run.folder / RESULT_FILE, result)
            packed.parent.mkdir(parents=True, exist_ok=True)
            with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as pack:
                for file in sorted(run.folder.rglob("*")):
                    if file.is_file() and paths.SCRATCH not in file.relative_to(run.folder).parts:
                        pack.write(file, file.relative_to(run.folder.parent))
            with zipfile.ZipFile(packed) as pack:
                if damaged := pack.testzip():
                    raise InkgateError(
                        _(
                            "{packed} does not read back ({damaged}). The run is untouched: check the disk.",
                            packed=packed,
                            damaged=damaged,
                        )
                    )
            write_atomically(packed.with_suffix(".json"), result)
        shutil.rmtree(run.folder)
        return packed
