"""A case: a book to start from, a fixed contract for each chapter, and the labels that a run is scored against."""

import shutil
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.setup import create_book
from novel_store.disk.validation import read_model, read_text, validate
from schemas.base import Closed, NonBlank, digest, sha256
from schemas.contract import Contract
from schemas.errors import InkgateError
from schemas.intent import AuthorSetup
from schemas.words import _

SHIPPED = Path(__file__).parent.parent / "cases"
CASE_FILE = "case.toml"


def _no_field(where: str, name: str) -> InkgateError:
    """A book keeps the fields that it does not know. In a case, one is a typo that would skew a result."""
    return InkgateError(_("{where}: {name}: Unknown field. Mend it and try again.", where=where, name=name))


class Plant(Closed):
    """A sentence of a given draft that contradicts the book, or only looks as if it did."""

    kind: Literal["contradiction", "look-alike"]
    quote: NonBlank
    why: NonBlank


class Recall(Closed):
    """A detail that this chapter needs, and that only an earlier contract gives."""

    what: NonBlank
    any_of: list[NonBlank] = Field(min_length=1)


class Allowance(Closed):
    """The most that a chapter may take, on average."""

    calls: NonNegativeInt = 20
    tokens: PositiveInt = 120_000
    seconds: PositiveInt = 1800
    decisions: NonNegativeInt = 2


class CaseChapter(Closed):
    contract: dict[str, Any]
    draft: NonBlank | None = None
    plants: list[Plant] = []
    recalls: list[Recall] = []

    @model_validator(mode="after")
    def _plants_need_a_draft(self) -> Self:
        if self.plants and not self.draft:
            raise ValueError("plants are sentences of a given draft, and there is no draft")
        return self

    def contract_for(self, number: int, name: str = CASE_FILE) -> Contract:
        if unknown := sorted(self.contract.keys() - Contract.model_fields.keys()):
            raise _no_field(name, unknown[0])
        return validate(Contract, {"required_changes": []} | self.contract | {"id": paths.work_id(number)}, name)


class CaseFile(Closed):
    about: NonBlank
    credit: NonBlank
    """Who wrote the story and its labels."""
    setup: dict[str, Any] | None = None
    allowance: Allowance = Field(default_factory=Allowance)
    chapters: list[CaseChapter] = Field(min_length=1)


class Case:
    """A folder with `case.toml`, the drafts that it names, and perhaps `book/`: part of a book, or all of one."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, folder.name
        self._label = str(folder / CASE_FILE)
        self.file = read_model(CaseFile, folder / CASE_FILE, self._label)
        self.chapters = self.file.chapters
        self.setup = self._setup()
        for place, chapter in enumerate(self.chapters, 1):
            chapter.contract_for(place, f"{self._label}, chapters.{place - 1}.contract")
            if draft := self.draft(chapter):
                self._check_plants(chapter, draft)

    @property
    def is_whole_book(self) -> bool:
        return (self.folder / "book" / paths.SETTINGS).is_file()

    def files(self) -> dict[str, Path]:
        """All that the case is made of, by its path in the folder. Links are left out."""
        book = (file for file in sorted((self.folder / "book").rglob("*")) if file.is_file() and not file.is_symlink())
        named = [CASE_FILE, *(chapter.draft for chapter in self.chapters if chapter.draft)]
        named += (file.relative_to(self.folder).as_posix() for file in book)
        return {path: self.folder / path for path in named if not {paths.SCRATCH, ".git"} & set(path.split("/"))}

    def lay_out(self, book: Book) -> None:
        """Make the book that the case starts from."""
        for path, file in self.files().items():
            if path.startswith("book/"):
                (copy := book.root / path.removeprefix("book/")).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        if not self.is_whole_book:
            create_book(book.root, self.setup.model_dump(mode="json"))

    @cached_property
    def sha256(self) -> str:
        """Runs are compared only on the same case. Comments, line endings and encodings are no part of it."""
        book = {
            path: sha256(file.read_bytes().replace(b"\r\n", b"\n").decode("utf-8", "replace"))
            for path, file in self.files().items()
            if path.startswith("book/")
        }
        drafts = [draft.sha256 for chapter in self.chapters if (draft := self.draft(chapter))]
        return digest([self.file.model_dump(mode="json", exclude={"about", "credit"}), drafts, book])

    def draft(self, chapter: CaseChapter) -> Prose | None:
        if not chapter.draft:
            return None
        file = self.folder / chapter.draft
        if (
            ".." in file.parts
            or Path(chapter.draft).is_absolute()
            or not file.resolve().is_relative_to(self.folder.resolve())
        ):
            raise InkgateError(
                _(
                    "{label}: the draft {draft} is outside the case's folder. Move it in.",
                    label=self._label,
                    draft=chapter.draft,
                )
            )
        return Prose(read_text(file, str(file)))

    def _setup(self) -> AuthorSetup:
        if self.is_whole_book == (self.file.setup is not None):
            raise InkgateError(
                _("{label}: give either [setup] or a whole book in book/, and not both.", label=self._label)
            )
        if self.file.setup is None:
            return read_model(AuthorSetup, file := self.folder / "book" / paths.SETUP, str(file))
        if unknown := sorted(self.file.setup.keys() - AuthorSetup.model_fields.keys()):
            raise _no_field(f"{self._label}, setup", unknown[0])
        fields = {"project_title": self.name} | self.file.setup | {"author_confirmed": True}
        return validate(AuthorSetup, fields, f"{self._label}, setup")

    def _check_plants(self, chapter: CaseChapter, draft: Prose) -> None:
        taken: dict[int, Plant] = {}
        for plant in chapter.plants:
            places = [paragraph.paragraph for paragraph in draft.paragraphs if plant.quote in paragraph.text]
            if len(places) != 1:
                raise InkgateError(
                    _(
                        "{label}: «{quote}» must be in one paragraph of {draft}, and is in {count}. Copy it exactly.",
                        label=self._label,
                        quote=plant.quote,
                        draft=chapter.draft,
                        count=len(places),
                    )
                )
            if taken.setdefault(places[0], plant) is not plant:
                raise InkgateError(
                    _(
                        "{label}: paragraph {first} of {draft} has two plants. Split it.",
                        label=self._label,
                        first=places[0],
                        draft=chapter.draft,
                    )
                )


def shipped_cases() -> list[Case]:
    return [Case(file.parent) for file in sorted(SHIPPED.glob(f"*/{CASE_FILE}"))]


def find_case(name: str) -> Case:
    """By the path of its folder or its file, or by the name of a shipped one."""
    given = Path(name).parent if Path(name).name == CASE_FILE else Path(name)
    for folder in (given, SHIPPED / name):
        if (folder / CASE_FILE).is_file():
            return Case(folder.resolve())
    names = ", ".join(case.name for case in shipped_cases())
    raise InkgateError(
        _(
            "{name} is neither a folder with a {case_file} nor one of: {names}.",
            name=name,
            case_file=CASE_FILE,
            names=names,
        ),
        next_command="inkgate eval cases",
    )
