"""Checking a book's files, and mending what follows from its records. Both are for books that do not open, too."""

from dataclasses import dataclass
from typing import Literal

from novel_store.book.folder import Book
from novel_store.upkeep import health
from novel_store.upkeep.health import Problem
from novel_store.upkeep.opening import finish_rewriting
from schemas.words import Words, joined, verbatim


@dataclass(frozen=True)
class Health:
    mended: list[Problem]
    remaining: list[Problem]

    @property
    def status(self) -> Literal["OK", "NEEDS_REPAIR", "BLOCKED"]:
        faults = [problem for problem in self.remaining if not problem.notice]
        return "OK" if not faults else "NEEDS_REPAIR" if all(problem.mend for problem in faults) else "BLOCKED"

    @property
    def is_mendable(self) -> bool:
        return any(problem.mend for problem in self.remaining)


def diagnose(book: Book) -> Health:
    finish_rewriting(book)
    return Health([], health.diagnose(book))


def repair(book: Book) -> Health:
    finish_rewriting(book)
    return Health(*health.repair(book))


def described(problem: Problem) -> Words:
    return problem.what if problem.path in problem.what.en else joined([problem.path, problem.what], verbatim(" "))
