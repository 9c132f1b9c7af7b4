"""What a chapter would cost with these models."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from activities.llm.prices import ListPrices, prices_of
from activities.llm.routing import Route
from inkgate.operations.cost import largest_call
from inkgate.operations.expected_usage import expected_usage
from novel_store.book.folder import Book
from novel_store.book.setup import create_book
from schemas.stages import ROLES, Role
from schemas.words import Language, Words, _, sentences

_CHAPTERS = 20
"""Enough for the window to fill, since a book's first chapters are its cheapest."""


@dataclass(frozen=True)
class ChapterPrice:
    tokens: int
    cost: float | None
    """None unless every model has a price."""
    words: Words


def chapter_price(book: Book | None, routes: dict[Role, Route], language: Language) -> ChapterPrice:
    """With no book, for a new one in this language."""
    with _or_a_new_one(book, language) as some_book:
        usage = expected_usage(some_book, routes, _CHAPTERS, {}, {})
    paid = {role: (used, prices_of(routes[role])) for role, used in usage.items() if routes[role].service}
    tokens = int(round(sum(used.sent + used.received for used, __ in paid.values()) / _CHAPTERS, -3))
    if not paid:
        return ChapterPrice(0, None, _("Inkgate calls no provider, so it spends nothing itself."))
    if unpriced := sorted({routes[role].model for role, (__, prices) in paid.items() if not prices}):
        takes = _("A chapter that needs no repair takes about {tokens:,} tokens.", tokens=tokens)
        return ChapterPrice(tokens, None, sentences(takes, _("No price is known for {names}.", names=unpriced)))
    cost = sum(prices.of(*map(round, used)) for used, prices in paid.values() if prices) / _CHAPTERS
    amount = f"{cost:,.2f}" if cost >= 0.1 else f"{cost:.2g}"
    if any(isinstance(prices, ListPrices) for __, prices in paid.values()):
        said = _("A chapter that needs no repair costs about US${amount}, at list prices.", amount=amount)
    else:
        said = _("A chapter that needs no repair costs about {amount}, at the prices that you gave.", amount=amount)
    return ChapterPrice(tokens, round(cost, 4), said)


def size_of_test(book: Book | None) -> Words:
    tokens = int(round(largest_call(book, list(ROLES)), -3))
    return _("The test is one call of about {tokens:,} tokens, which your provider will charge for.", tokens=tokens)


@contextmanager
def _or_a_new_one(book: Book | None, language: Language) -> Iterator[Book]:
    if book:
        yield book
        return
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield create_book(Path(folder).resolve(), {"language": "en" if language == "en" else "zh-CN"})
