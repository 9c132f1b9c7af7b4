"""Which of a chapter's state changes need the author's look. Wherever the author approves, these come first."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from novel_store.story.names import normalise
from novel_store.story.rows import Row
from novel_store.story.state import State
from schemas.delta import OPEN_STATES, Change, Entity, Fact, Knowledge, Move
from schemas.words import Language

FEW = 8

Grave = Literal["flagged", "unverified", "death", "secret", "debt", "loss", "replaces"]
"""Shown however many there are."""
Notable = Literal["closes", "promise", "rule", "person", "advances", "moves"]
"""Shown, in this order, while there is room among the few."""
_GRAVE = get_args(Grave)
_ORDER = (*_GRAVE, *get_args(Notable))


@dataclass(frozen=True)
class Look:
    id: str
    why: Grave | Notable
    replaces: str | None
    """The earlier fact that would cease to hold."""

    @property
    def is_grave(self) -> bool:
        return self.why in _GRAVE


def needing_a_look(items: Iterable[Change], state: State, language: Language) -> list[Look]:
    """The gravest first. `state` is at the chapter's start."""
    looks = []
    for item in items:
        before = replaced_by(item, state)
        if isinstance(item, Fact) and before and normalise(before.value) == normalise(state.named(item.value)):
            before = None
        if why := _why(item, before, state):
            looks.append(Look(item.id, why, before.line(language) if before and isinstance(item, Fact) else None))
    looks.sort(key=lambda look: _ORDER.index(look.why))
    return [look for place, look in enumerate(looks) if look.is_grave or place < FEW]


def replaced_by(item: Change, state: State) -> Row | None:
    """What holds now in the slot that the item fills."""
    named = state.named
    match item:
        case Fact() if item.holds_now:
            key = named(item.key) if item.aspect in ("kin", "relation") else item.key
            return state.get(item.aspect, named(item.subject), key, named(item.held_by))
        case Move():
            return state.get("ledger", item.name, item.ledger)
        case Knowledge():
            return state.get("knowledge", named(item.who), item.secret)
    return None


def _why(item: Change, before: Row | None, state: State) -> Grave | Notable | None:
    if item.flagged:
        return "flagged"
    if not item.verified:
        return "unverified"
    match item:
        case Fact():
            return _why_a_fact(item, before)
        case Knowledge() | Move(ledger="secret"):
            return "secret"
        case Move(ledger="cost"):
            return "debt"
        case Move():
            return "closes" if item.status not in OPEN_STATES else "advances" if before else "promise"
        case Entity() if item.dropped_aliases or {*map(state.resolve, item.aliases)} - {None, state.named(item.name)}:
            return "replaces"  # A name is taken from its owner, or two people turn out to be one.
        case Entity(type="character") if not state.resolve(item.name):
            return "person"
    return None


def _why_a_fact(fact: Fact, before: Row | None) -> Grave | Notable | None:
    if fact.aspect == "life" and fact.value == "dead" and fact.frame != "dream":
        return "death"
    if fact.aspect == "holder" and fact.value in ("lost", "destroyed") and fact.holds_now:
        return "loss"
    if not before:
        return "rule" if fact.aspect == "rule" and fact.holds_now else None
    # People travel and days pass in every chapter.
    travels = fact.aspect == "place" and fact.changed
    backward = fact.value.isdecimal() and before.value.isdecimal() and int(fact.value) < int(before.value)
    return "moves" if travels or (fact.aspect == "time" and not backward) else "replaces"
