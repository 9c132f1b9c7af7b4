"""Choosing, from all of story state, what bears on a text: a contract, the last ending, or a draft."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from novel_store.story.names import normalise, terms
from novel_store.story.rows import Row
from novel_store.story.state import State
from schemas.delta import OPEN_STATES
from schemas.words import Words, _

DUE_WITHIN = 3
"""An entry is due when its chapter is this near."""
_MOST_ENTITIES = 60
_MOST_LINES = 6
"""A word that is all over the text singles out no line of it."""
_MOST_OVER = 10
"""Of events and closed entries. A long book has thousands, and what happened can be looked up in its text."""
# Between rows that the text does not single out, those that a scene most easily gets wrong come first.
_PRIOR = {
    "holder": 5.5,
    "rule": 5.5,
    "knowledge": 2.0,
    "ledger": 2.0,
    "trait": 2.0,
    "kin": 2.0,
    "note": 2.0,
    "event": 0.0,
}


class Recalled(NamedTuple):
    row: Row
    reason: Words
    core: bool = False
    """It defines someone whom the text names."""


def due_entries(state: State, chapter: int) -> list[Recalled]:
    """Nearest its date first. A secret's date is the first at which it may come out."""
    near = "r.standing = 'open' AND json_extract(r.extra, '$.due') BETWEEN 1 AND ?"
    dated = [(row.details["due"], row) for row in state.rows(near, chapter + DUE_WITHIN)]
    dated = [(due, row) for due, row in dated if row.key != "secret" or abs(due - chapter) <= DUE_WITHIN]
    return [
        Recalled(
            row,
            _("may soon come out")
            if row.key == "secret"
            else _("overdue")
            if due < chapter
            else _("due by chapter {due}", due=due),
        )
        for due, row in sorted(dated, key=lambda pair: (abs(pair[0] - chapter), pair[1].id))
    ]


def recall(state: State, lines: list[str], named: list[str], *, limit: int) -> tuple[list[Recalled], int]:
    """The rows that matter most, best first, and how many more there were.

    Candidates are what holds of the entities that are named, of the things that those hold, and whatever shares a
    rare word with the text. A row ranks by the weight of the words that it shares with any one line, and the more so
    if that line also names its subject.
    """
    named = named[:_MOST_ENTITIES]
    cast = frozenset(named)
    naming: defaultdict[str, set[int]] = defaultdict(set)
    for spelling, entity in (pair for pair in state.names if pair[1] in cast):
        naming[entity].update(number for number, line in enumerate(lines) if spelling in line)
    where: defaultdict[str, list[int]] = defaultdict(list)
    for number, line in enumerate(lines):
        for term in terms(line):
            if len(places := where[term]) < _MOST_LINES:
                places.append(number)

    candidates = {row.id: (row, why) for row, why in reversed(_candidates(state, named, list(where), limit))}
    shared = {number: tuple(filter(where.__contains__, row.terms.split())) for number, (row, __) in candidates.items()}
    counts = Counter(chain.from_iterable(shared.values()))
    weight = {term: math.log(1 + (len(candidates) + 20) / count) for term, count in counts.items()}

    @cache
    def likeness(found: tuple[str, ...], subject: str) -> float:
        """Very many rows share the same few words with the text."""
        sums = [0.0] * len(lines)
        for term in found:
            worth = weight[term]
            for number in where[term]:
                sums[number] += worth
        return max(2 * max(map(sums.__getitem__, naming[subject]), default=0), 0.6 * max(sums))

    def rank(row: Row) -> tuple[bool, float, int]:
        between_the_cast = row.subject in cast and row.object in cast
        if row.kind == "ledger" and row.value in OPEN_STATES:
            between_the_cast = {row.details.get("debtor"), row.details.get("creditor")} <= cast
        in_cast, found = row.subject in cast, shared[row.id]
        alike = likeness(found, row.subject if in_cast else "") if found else 0
        return in_cast and row.defining, alike + _PRIOR.get(row.kind, 1.0) + 4 * between_the_cast, row.id

    ranked = sorted((rank(row) for row, __ in candidates.values()), reverse=True)[:limit]
    chosen = [Recalled(*candidates[number], core) for core, __, number in ranked]
    surplus = {each.row.id for each in [each for each in chosen if _is_over(each.row)][_MOST_OVER:]}
    chosen = [each for each in chosen if each.row.id not in surplus]
    return list(_with_secrets_whole(state, chosen, named)), len(candidates) - len(chosen)


def _is_over(row: Row) -> bool:
    return row.kind == "event" or (row.kind == "ledger" and row.value not in OPEN_STATES)


@lru_cache(maxsize=256)
def _about(name: str | None) -> Words:
    return _("about {name}", name=name) if name else _("about the cast")


def _candidates(state: State, named: list[str], words: list[str], limit: int) -> list[tuple[Row, Words]]:
    words, rare = state.known_terms(words)
    direct = state.bearing_on(named, words, latest=limit // (3 * len(named) or 1) + 5)
    held = [row.subject for row in reversed(direct) if row.kind == "holder" and row.subject not in named]
    others = {
        _("the story's time"): state.rows("r.slot = 'time|||'"),
        _("about something that the cast holds"): state.bearing_on(
            held[:_MOST_ENTITIES], [], latest=3 * (len(held) <= 10)
        ),
        _("shares a rare word with the text"): state.by_id(rare - {row.id for row in direct}),
        _("a rule of the world"): state.rows("r.standing = 'world'", order="r.id DESC LIMIT 40"),
    }
    found = [(row, _about(row.subject if row.subject in named else row.object)) for row in direct]
    return found + [(row, reason) for reason, rows in others.items() for row in rows]


def _with_secrets_whole(state: State, chosen: list[Recalled], named: list[str]) -> Iterator[Recalled]:
    """Who knows a secret means nothing without the secret, nor the secret without which of the cast knows it."""
    whole: defaultdict[str, list[Row]] = defaultdict(list)
    for row in state.secrets([name for each in chosen if (name := secret_of(each.row))], named):
        whole[normalise(secret_of(row) or "")].append(row)
    seen: set[int] = set()
    for recalled in chosen:
        others = whole.pop(normalise(name), []) if (name := secret_of(recalled.row)) else []
        for member in [*(Recalled(other, recalled.reason) for other in others), recalled] if others else [recalled]:
            if member.row.id not in seen:
                seen.add(member.row.id)
                yield member


def secret_of(row: Row) -> str | None:
    return row.key if row.kind == "knowledge" else row.subject if (row.kind, row.key) == ("ledger", "secret") else None


def hidden_from_writer(rows: list[Row], cast: list[str], chapter: int) -> set[str]:
    """The secrets among the rows that must stay hidden, and of which nobody in the scene has a view."""
    viewed = {
        row.key
        for row in rows
        if row.kind == "knowledge" and row.subject in cast and row.value in ("knows", "suspects")
    }
    entries = (row for row in rows if (row.kind, row.key) == ("ledger", "secret") and row.value != "revealed")
    shut = (row for row in entries if not (row.details.get("reader_knows") or 0 < row.details.get("due", 0) <= chapter))
    return {row.subject for row in shut} - viewed
