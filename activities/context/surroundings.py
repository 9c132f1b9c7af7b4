"""Context for a few paragraphs of a chapter: the text around them, and as little of the book as they need."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from activities.context.compiler import budget_used
from manuscripts.prose import Prose, estimate_tokens
from novel_store.book.folder import Book
from novel_store.story.search_terms import telling_terms
from novel_store.story.window import narrower
from schemas.context import ContextPackage, Window
from schemas.contract import Contract

_MOST_RELATED = 4
_FACT_TOKENS = 800
_OF_THE_WHOLE_CHAPTER = ("story", "plan", "recalled", "voices", "shapes", "habits")
_RECALLED_AFRESH = ("state", "due")


@dataclass(frozen=True)
class Surroundings:
    """Some of a chapter's paragraphs, under the numbers that they have in it."""

    prose: Prose
    numbers: set[int]

    def numbered(self) -> str:
        lines: list[str] = []
        for each in self.prose.paragraphs:
            if each.paragraph in self.numbers:
                lines.append(f"[{each.paragraph}] {each.text}")
            elif lines[-1:] != ["…"]:
                lines.append("…")
        return "\n".join(lines)


def surroundings(prose: Prose, numbers: Collection[int], about: str) -> Surroundings:
    """These paragraphs, their neighbours, and those elsewhere that have the rarest of the words in `about`."""
    near = {number + step for number in numbers for step in (-1, 0, 1)}
    sought = set(telling_terms(about))
    shared = {each.paragraph: sought.intersection(telling_terms(each.text)) for each in prose.paragraphs}
    counts = Counter(term for terms in shared.values() for term in terms)

    def likeness(number: int) -> float:
        return math.fsum(1 / counts[term] for term in shared[number])

    related = sorted((number for number in shared if shared[number] and number not in near), key=likeness, reverse=True)
    return Surroundings(prose, near | set(related[:_MOST_RELATED]))


def package_for_passage(
    book: Book, package: ContextPackage, contract: Contract, *, opens_the_chapter: bool, with_style: bool = False
) -> ContextPackage:
    """The window gives way to a look-up, and the chapter's facts to those that the passage brings up."""
    window = narrower(book, package.window, 0) if opens_the_chapter and package.window.chapters else Window()
    sources = [
        piece
        for piece in package.shown_to("others")
        if piece.section not in _OF_THE_WHOLE_CHAPTER
        and (piece.pinned or piece.section not in _RECALLED_AFRESH)
        and (with_style or piece.section != "style")
    ]
    used = budget_used(book, window, sources) + estimate_tokens("\n".join(contract.demands()))
    budgets = package.budgets | {"others": min(package.budgets["others"], used + _FACT_TOKENS)}
    return package.model_copy(update={"window": window, "sources": sources, "budgets": budgets})
