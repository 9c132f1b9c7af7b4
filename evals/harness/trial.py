"""One case under one condition: a book of its own, and the trace of what was done to it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from evals.harness.cases import Case, CaseChapter
from evals.harness.trace import Trace
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.conditions import assignment_file
from novel_store.book.folder import Book
from novel_store.book.setup import change_setup
from novel_store.chapters.chapter import Chapter
from novel_store.disk.files import to_json, write_atomically
from novel_store.plans.batch_file import active_batch
from novel_store.story.authors import sync
from schemas.errors import InkgateError
from schemas.pipeline import AssignedCondition, Condition, Pipeline, pipeline_of
from schemas.words import _


def change_settings(book: Book, **tables: Mapping[str, object]) -> None:
    """Replace whole tables of `inkgate.toml`. Its values are all plain, so JSON spells them as TOML does."""
    settings = book.settings().model_dump(exclude_none=True) | tables
    lines = [f"format = {settings.pop('format')}"]
    for name, table in settings.items():
        lines += [f"\n[{name}]", *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items())]
    Writer(book.root, "eval", [paths.SETTINGS]).write(paths.SETTINGS, "\n".join(lines) + "\n")


@dataclass(frozen=True)
class Trial:
    case: Case
    condition: Condition
    folder: Path

    @property
    def name(self) -> str:
        return f"{self.case.name}/{self.condition}"

    @property
    def pipeline(self) -> Pipeline:
        return pipeline_of(self.condition)

    @property
    def book(self) -> Book:
        return Book(self.folder / "book")

    @property
    def trace_file(self) -> Path:
        return self.folder / "trace.json"

    def trace(self) -> Trace:
        return Trace.load(self.trace_file)

    def chapters(self) -> dict[int, CaseChapter]:
        return dict(enumerate(self.case.chapters, self.trace().first_chapter))

    def prepare(self, models: dict[str, str]) -> None:
        """Copy the case's book, and fix its mode and its models for good."""
        self.case.lay_out(book := self.book)
        change_setup(book, {"automation_mode": "standard" if self.pipeline.reduced else self.condition}, confirm=True)
        # A fallback would let some calls be answered by another model.
        change_settings(book, models=models, fallbacks=models)
        if book.open_chapters() or book.open_plans() or active_batch(book):
            raise InkgateError(
                _(
                    "The book of case {name} has unfinished work. Copy it when all of it is settled.",
                    name=self.case.name,
                )
            )
        sync(book, "eval")
        Trace.begin(book).save(self.trace_file)
        self.assign()

    def assign(self) -> None:
        """Done by each command, since it names the book's place, and a run may have been moved."""
        assigned = AssignedCondition(book=str(self.book.root), condition=self.condition)
        write_atomically(assignment_file(self.book), to_json(assigned.data()))

    def is_done(self, chapter: Chapter) -> bool:
        """A reduced condition cannot settle, so its chapters are written ahead, and end by waiting for approval."""
        at = chapter.position()
        return at.outcome == "settled" or (self.pipeline.reduced and at.waiting_for == "approval")

    def texts(self) -> list[str]:
        chapters = [Chapter(self.book, number) for number in self.chapters()]
        return [chapter.stored(chapter.progress.current.text).text for chapter in chapters]

    @property
    def finished(self) -> bool:
        book = self.book
        with suppress(InkgateError):  # One damaged book must not hide the other runs.
            return all(self.is_done(Chapter(book, number)) for number in self.chapters())
        return False
