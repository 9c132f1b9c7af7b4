"""What an item of a delta claims, and which earlier facts it rests on."""

from collections.abc import Iterator

from novel_store.story.names import normalise
from novel_store.story.state import State, slot
from schemas.delta import Change, Delta, Entity, Fact, Knowledge, Move, Use


def claim_of(item: Change, state: State | None = None) -> tuple[str, str] | None:
    """The slot that an item fills in the world's truth, and with what. `state` resolves aliases."""

    def named(name: str) -> str:
        return state.named(name) if state else name

    match item:
        case Entity():
            return slot("entity", named(item.name)), "exists"
        case Fact() if item.holds_now and not item.held_by:
            key = named(item.key) if item.aspect in ("kin", "relation") else item.key
            return slot(item.aspect, named(item.subject), key), normalise(named(item.value))
        case Move():
            return slot("ledger", item.name, item.ledger), item.status
        case Knowledge():
            return slot("knowledge", named(item.who), item.secret), item.stance
    return None


def reliances(delta: Delta, state: State) -> Iterator[tuple[str, Change | Use]]:
    """Each slot that the chapter reads, with the item whose sentence reads it."""
    for item in (*delta.items, *delta.uses):
        if item.span:
            yield from ((place, item) for place in _slots(item, state))


def _slots(item: Change | Use, state: State) -> Iterator[str]:
    named = state.named
    match item:
        case Use(frame="present"):
            yield from (slot("entity", named(item.who)), slot("life", named(item.who)))
            if item.how == "knows":
                yield from (slot("knowledge", named(item.who), item.what), slot("ledger", item.what, "secret"))
            elif item.how == "handles":
                yield from (slot("entity", thing := named(item.what)), slot("holder", thing))
                yield from (slot("rule", thing, row.key) for row in state.about([thing], "r.kind = 'rule'"))
        case Fact() if claim := claim_of(item, state):
            yield slot("entity", named(item.subject))
            # Where someone was, and what day it was, are left behind without being relied on.
            yield from () if item.aspect in ("place", "time") else claim[:1]
        case Move():
            yield slot("ledger", item.name, item.ledger)
        case Knowledge():
            yield slot("ledger", item.secret, "secret")
