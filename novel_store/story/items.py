"""A delta's items, as an author reads them before they are rows."""

import json

from pydantic import TypeAdapter

from novel_store.book.folder import Book
from novel_store.book.paths import PROPOSALS
from novel_store.story.rows import Row
from novel_store.story.state import State
from schemas.delta import Change, Entity, Event, Fact, Item, Knowledge, Move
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
