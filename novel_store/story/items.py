"""A delta's items before they are rows: how each reads, what it claims, and which earlier facts it rests on."""

import json
from collections.abc import Iterator

from pydantic import TypeAdapter

from novel_store.book.folder import Book
from novel_store.book.paths import PROPOSALS
from novel_store.story.names import normalise
from novel_store.story.rows import Row
from novel_store.story.state import State, slot
from schemas.delta import Change, Delta, Entity, Event, Fact, Item, Knowledge, Move, Use
from schemas.plans import Proposals
from schemas.vocabulary import code_word
from schemas.words import Language, _

DOMAINS = {
    "cards": _("Cards"),
    "graph": _("Facts"),
    "desire": _("Desires"),
    "cost": _("Costs"),
    "secret": _("Secrets"),
    "thread": _("Threads"),
    "events": _("Events"),
}


def domain(item: Change) -> str:
    if isinstance(item, Move):
        return item.ledger
    return {"entity": "cards", "fact": "graph", "knowledge": "secret", "event": "events"}[item.kind]


def statement(item: Change, language: Language) -> str:
    extra = json.dumps(item.model_dump(exclude={"span"}))
    match item:
        case Entity():
            row = Row("", "entity", item.name, item.type, item.description, extra=extra)
        case Fact():
            row = Row("", item.aspect, item.subject, item.key, item.value, believer=item.held_by)
            if item.frame in ("dream", "flashback"):
                frame = code_word("frame", item.frame)
                return _("{fact} [{frame}]", fact=row.line(language), frame=frame).say(language)
        case Move():
            entry = json.dumps(item.model_dump(exclude_none=True, exclude={"span"}))
            row = Row("", "ledger", item.name, item.ledger, item.status, extra=entry)
        case Knowledge():
            row = Row("", "knowledge", item.who, item.secret, item.stance, extra=extra)
        case Event():
            row = Row("", "event", item.subject, item.action, item.object)
    return row.line(language).rstrip(":： ")


def unconfirmed(book: Book, state: State) -> dict[str, Change]:
    """What the plan proposes, and chapters' unquoted or flagged changes, until the author confirms or drops each."""
    waiting: dict[str, Change] = {}
    if book.has(PROPOSALS):
        decided = {ref for (ref,) in state.query("SELECT ref FROM confirmed WHERE ref LIKE 'plan.%'", ())}
        proposed = book.shared(Proposals, PROPOSALS).items
        waiting = {ref: item for item in proposed if (ref := f"plan.{item.id}") not in decided}
    return waiting | unconfirmed_in(state)


def unconfirmed_in(state: State) -> dict[str, Change]:
    """Those of chapters alone."""
    if not (found := state.unconfirmed()):
        return {}
    adapter: TypeAdapter[Change] = TypeAdapter(Item)
    return {ref: adapter.validate_json(item) for ref, item in found.items()}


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
