"""How long a reading will take, with its calls side by side as far as their endpoints allow."""

from math import ceil

from activities.llm.crowding import most_at_once
from activities.llm.routing import route
from novel_store.book.folder import Book
from novel_store.calls.spending import spent_by
from novel_store.extraction.agenda import AUDITED_AT_ONCE, WAVE, waves
from schemas.errors import InkgateError
from schemas.stages import Role
from schemas.study import Studying
from schemas.user_config import UserConfig

_SECONDS_A_CALL = 30
"""Until the book has calls of its own to go by."""


def reading_seconds(
    book: Book, config: UserConfig, unread: list[int], unaudited: list[int], *, style: bool
) -> int | None:
    """None unless endpoints or programs answer."""
    audited = [len(unaudited[at : at + AUDITED_AT_ONCE]) for at in range(0, len(unaudited), AUDITED_AT_ONCE)]
    read = [len(wave) for wave in waves(unread)]
    # How many calls are made at once, each time: a wave is then reconciled, and an audit is two calls in turn.
    rounds: dict[Role, list[int]] = {
        "archivist": [*read, *(1 for size in read if size > 1), *[1] * style],
        "auditor": audited * 2,
    }
    return _seconds(book, config, rounds)


def study_seconds(book: Book, config: UserConfig, left: Studying) -> int | None:
    read = [len(left.unread[at : at + WAVE]) for at in range(0, len(left.unread), WAVE)]
    return _seconds(book, config, {"archivist": [*read, *(1 for __ in left.unlinked)]})


def _seconds(book: Book, config: UserConfig, rounds: dict[Role, list[int]]) -> int | None:
    observed, seconds = spent_by(book, "role"), 0.0
    for role, sizes in rounds.items():
        try:
            chosen = route(role, book.settings(), config)
        except InkgateError:
            return None
        if not (service := chosen.service):
            return None
        each = observed[role].seconds / observed[role].calls if role in observed else _SECONDS_A_CALL
        pace = 60 / service.requests_per_minute if service.requests_per_minute else 0
        for size in sizes:
            seconds += max(each * ceil(size / most_at_once(chosen)), pace * size, pace * (size - 1) + each)
    return round(seconds)
