"""The author's questions, a file each. A question has no journal and no marker, so no other work knows of it."""

from contextlib import suppress
from dataclasses import dataclass

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.tasks import open_tasks, withdraw_tasks
from novel_store.disk.files import to_json
from schemas.base import digest
from schemas.errors import InkgateError
from schemas.questions import Asked, Outcome
from schemas.steps import Halted
from schemas.words import _
from schemas.workflow import QUESTION_NAME

RUN = "000001"
"""A question has only the one."""


@dataclass(frozen=True)
class Question:
    book: Book
    target: str
    asked: Asked

    @property
    def halt(self) -> Halted | None:
        """One that waited for an agent is over once its own task has been answered, though the next may be open."""
        halt = self.asked.halt
        return halt if halt and set(halt.tasks) <= set(open_tasks(self.book, self.target)) else None

    @property
    def is_due(self) -> bool:
        return not (self.asked.outcome or self.halt)


def _path(folder: str, name: str) -> str:
    return f"{folder}/{name}.json"


def _names(book: Book, folder: str) -> list[str]:
    return [name.removesuffix(".json") for name in book.names(folder, rf"{QUESTION_NAME.pattern}\.json")]


def open_questions(book: Book) -> list[str]:
    return _names(book, paths.OPEN_QUESTIONS)


def load_question(book: Book, name: str) -> Question:
    for folder in (paths.OPEN_QUESTIONS, paths.QUESTIONS) if QUESTION_NAME.fullmatch(name) else ():
        with suppress(InkgateError):
            asked = book.read(Asked, _path(folder, name))
            return Question(book, name, asked)
    raise InkgateError(_("No such question is kept."), next_command="inkgate ask")


def readable_questions(book: Book, names: list[str] | None = None) -> list[Question]:
    """By default all of them. The latest comes first."""
    found = []
    for name in {*open_questions(book), *_names(book, paths.QUESTIONS)} if names is None else names:
        with suppress(InkgateError):
            found.append(load_question(book, name))
    return sorted(found, key=lambda question: (question.asked.asked_at, question.target), reverse=True)


def put_question(book: Book, asked: Asked) -> str:
    """Return its name. The same question has the same name, and so finds the replies that are on record for it."""
    number = int(digest([asked.question, asked.chapter, asked.looks_back, asked.seer]), 16) % 10**12
    name = f"question-{number:012d}"
    with book.lock():
        for before in readable_questions(book, [name]):
            was_unusable = bool(before.halt and before.halt.cause == "unusable")
            asked.extra_rounds = before.asked.extra_rounds + was_unusable
        book.writer("question", name).write(_path(paths.OPEN_QUESTIONS, name), to_json(asked.data()))
    return name


def end_question(question: Question, ending: Outcome | Halted) -> None:
    book, name, writer = question.book, question.target, question.book.writer("question", question.target)
    with book.lock():
        is_wanted = book.has(open_path := _path(paths.OPEN_QUESTIONS, name))
        withdraw_tasks(book, name, keep=ending.tasks if is_wanted and isinstance(ending, Halted) else [])
        data = question.asked.model_copy(update={"halt": None}).data()
        if is_wanted and isinstance(ending, Halted):
            writer.write(open_path, to_json(data | {"halt": ending.model_dump(mode="json")}))
        elif is_wanted:
            writer.write(_path(paths.QUESTIONS, name), to_json(data | {"outcome": ending.data()}))
            writer.remove(open_path)


def forget_question(book: Book, name: str) -> None:
    """What it cost stays on record."""
    with book.lock():
        withdraw_tasks(book, load_question(book, name).target, keep=[])
        for folder in (paths.QUESTIONS, paths.OPEN_QUESTIONS):
            book.writer("question", name).remove(_path(folder, name))
