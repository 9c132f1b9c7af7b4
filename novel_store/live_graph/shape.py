"""How rows of story state become nodes and relationships.

People, things and ledger entries are *named* nodes, which last. Each row becomes a relationship that holds over a
range of chapters. Where a row joins no second name, its relationship ends in a node of its *own*.
"""

from collections.abc import Iterator
from typing import NamedTuple

from novel_store.story.graph import question_of
from novel_store.story.names import normalise
from novel_store.story.rows import FOREVER, Row
from novel_store.story.state import State
from schemas.base import Json, sha256
from schemas.delta import OPEN_STATES

VERSION = 2
"""A graph of another version is made anew."""

ENTRY_LABELS = {"desire": "Desire", "cost": "Debt", "secret": "Secret", "thread": "Thread"}
TIES = {"kin": "KIN", "relation": "RELATED", "place": "AT", "holder": "HOLDS"}
STANCES = {"knows": "KNOWS", "suspects": "SUSPECTS", "believes": "MISBELIEVES", "unaware": "UNAWARE_OF"}
TYPES = (*TIES.values(), *STANCES.values(), "OWES", "HAS", "BELIEVES", "BELIEVED_TIE", "DID", "STEP")
"""Those that have a range. `ABOUT`, which leads on from a belief, has none."""

_ENTRY_FIELDS = ("text", "due", "weight", "debtor", "creditor", "gain", "trigger", "reader_knows")


class Name(NamedTuple):
    label: str
    """`Entity`, or a ledger's."""
    name: str

    def id(self, book: str) -> str:
        """An index cannot hold a long key, and a name may be a sentence."""
        spelling = self.name if self.label == "Entity" else normalise(self.name)
        return f"{book}/named/{sha256(f'{self.label}:{spelling}')[:24]}"


class Own(NamedTuple):
    labels: list[str]
    properties: Json
    about: Name | None = None


class Link(NamedTuple):
    source: Name
    type: str
    target: Name | Own
    properties: Json


def row_id(book: str, place: int) -> str:
    """`place` orders a book's rows, so those from one moment on are a range of these."""
    return f"{book}/row/{place:015d}"


def first_place(moment: int) -> int:
    return moment << 20


def offset_of_places(state: State, moment: int) -> int:
    """How far the places of the rows that began at this moment are from their ids in this index."""
    [(first,)] = state.query("SELECT coalesce(min(id), 0) FROM rows WHERE since = ?", (moment,))
    return first_place(moment) - int(first)


def links_of(row: Row) -> Iterator[Link]:
    subject, said = Name("Entity", row.subject), _grounds(row)
    fact = {"aspect": row.kind, "key": row.key, "value": row.value}
    tie = said | fact | {"believer": row.believer or None, "question": question_of(row)}
    if row.kind == "ledger":
        step = {"name": row.value, "status": row.value, "text": row.details.get("latest") or row.details.get("text")}
        yield Link(name_of(row), "STEP", Own(["Step"], step), said)
        if row.key == "cost" and (debtor := row.details.get("debtor")) and (creditor := row.details.get("creditor")):
            debt = {"name": row.subject, "status": row.value, "details": row.extra}
            yield Link(Name("Entity", debtor), "OWES", Name("Entity", creditor), tie | debt)
    elif row.kind == "knowledge":
        view = {field: row.details.get(field) or None for field in ("belief", "source")}
        yield Link(subject, STANCES[row.value], Name("Secret", row.key), said | view)
    elif row.kind == "event":
        yield Link(subject, "DID", Own(["Event"], {"name": f"{row.key} {row.value}".strip()}), said)
    elif row.believer:
        belief = Own(["Belief"], fact | {"name": _caption(row)}, about=subject)
        yield Link(Name("Entity", row.believer), "BELIEVES", belief, said | {"question": question_of(row)})
        if row.object:
            yield Link(subject, "BELIEVED_TIE", Name("Entity", row.object), tie)
    elif row.object:
        ends = (subject, Name("Entity", row.object))[:: -1 if row.kind == "holder" else 1]
        yield Link(ends[0], TIES[row.kind], ends[1], tie)
    elif row.kind != "entity":
        label = {"place": "Whereabouts"}.get(row.kind, row.kind.title())  # A Place is an entity.
        yield Link(subject, "HAS", Own(["Fact", label], fact | {"name": _caption(row)}), tie)


def name_of(row: Row) -> Name:
    """Of an entity's row, or a ledger entry's."""
    return Name("Entity" if row.kind == "entity" else ENTRY_LABELS[row.key], row.subject)


def description_of(row: Row) -> tuple[list[str], Json]:
    """The further labels, and the properties, that its latest row gives a named node."""
    named = {"name": row.subject, "changed": row.since if row.until == FOREVER else row.until}
    if row.kind == "entity":
        about = {"description": row.value, "aliases": row.details["aliases"]}
        return [row.key.title()], named | about | {"until_chapter": _range(row)["until_chapter"]}
    entry: Json = named | {field: row.details.get(field) for field in _ENTRY_FIELDS}
    due = entry["due"] and min(entry["due"], FOREVER)  # Neo4j's integers have 64 bits.
    return [], entry | {"status": row.value, "open": row.value in OPEN_STATES, "due": due}


def _caption(row: Row) -> str:
    return ": ".join(filter(None, [row.key, row.value]))


def _grounds(row: Row) -> Json:
    return _range(row) | {"ref": row.ref, "quote": row.quote, "paragraph": row.paragraph}


def _range(row: Row) -> Json:
    """Chapters are for people's queries. Moments also tell a chapter's start from its end."""
    ends = None if row.until == FOREVER else row.until // 2
    return {"from_chapter": row.chapter, "until_chapter": ends, "since": row.since, "until": row.until}
