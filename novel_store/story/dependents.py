"""What depends on what among proposed changes. Pure.

An item *introduces* a name that the story does not know yet: a card's, an alias, or a ledger entry's. Every item that
refers to that name depends on it, and follows it when it is left out or renamed.

Items come by their refs (`n1`, or `12.n1`), in the order of their chapters.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Generic, TypeVar

from manuscripts.prose import HAN
from novel_store.story.names import normalise
from schemas.delta import LIFE_CYCLES, Change, Entity, Event, Fact, Knowledge, Move, Use

Name = tuple[str, str]
"""A kind of page (`entity`, or a ledger), and a normalised name of that kind."""
Known = Mapping[Name, str]
"""The names that the story has already, each with the name of its card or entry."""
G = TypeVar("G", bound=Change | Use)

CARD = "entity"
_IN_WORDS = ("description", "text", "gain", "trigger", "notes", "belief", "source", "action", "object")


@dataclass
class Followed(Generic[G]):
    kept: dict[str, G] = field(default_factory=dict)
    follows: dict[str, str] = field(default_factory=dict)
    """By each item that is left out with another, that other."""
    renamed: dict[str, str] = field(default_factory=dict)
    """By each kept item in which a name has changed, the item whose name it was."""


def references(item: Change | Use) -> dict[str, Name]:
    """By field, the cards and ledger entries that an item names."""
    match item:
        case Entity():
            page_kinds = {"name": CARD}
        case Fact():
            page_kinds = {"subject": CARD, "believer": CARD}
            page_kinds |= {"key": CARD} if item.aspect in ("kin", "relation") else {}
            page_kinds |= {"value": CARD} if item.aspect in ("place", "holder") else {}
        case Move():
            page_kinds = {"name": item.ledger, "debtor": CARD, "creditor": CARD}
        case Knowledge():
            page_kinds = {"who": CARD, "secret": "secret", "source": CARD}
        case Event():
            page_kinds = {"subject": CARD, "object": CARD}
        case Use():
            page_kinds = {"who": CARD, "what": "secret" if item.how == "knows" else CARD}
    return {
        name: (page_kind, normalise(value)) for name, page_kind in page_kinds.items() if (value := getattr(item, name))
    }


def names_given(item: Change | Use) -> list[Name]:
    """What an item would introduce, if none of it were known. Its own name comes first."""
    if isinstance(item, Entity):
        return [(CARD, normalise(name)) for name in (item.name, *item.aliases)]
    return [(item.ledger, normalise(item.name))] if isinstance(item, Move) else []


def introductions(items: Mapping[str, Change | Use], known: Known) -> dict[Name, str]:
    """By each new name, the first item that gives it."""
    first: dict[Name, str] = {}
    for chapter in _chapters(items):
        for ref in chapter:
            first |= {name: ref for name in names_given(items[ref]) if name not in known and name not in first}
    return first


def prerequisites(items: Mapping[str, Change | Use], wanted: Collection[str], known: Known) -> dict[str, str]:
    """The other items that the wanted ones cannot do without, each with one that needs it."""
    first, needed, unread = introductions(items, known), dict[str, str](), list(wanted)
    place = {ref: number for number, chapter in enumerate(_chapters(items)) for ref in chapter}
    for ref in unread:
        for name in references(items[ref]).values():
            if (source := first.get(name)) and place[source] <= place[ref] and source not in wanted:
                unread += [] if source in needed else [source]
                needed.setdefault(source, ref)
    return needed


def without(items: Mapping[str, G], gone: Collection[str], known: Known, *, for_good: bool = True) -> Followed[G]:
    """Leave items out, and all that depends on them. What used a lost alias takes the name of its card instead.

    `for_good` is false where they only wait for the author. A later chapter may then introduce the same person afresh.
    """
    outcome, standing = Followed[G](), dict(known)
    lost: dict[Name, str] = {}
    moved: dict[Name, tuple[str, str]] = {}

    def leave_out(ref: str) -> None:
        item, names = items[ref], names_given(items[ref])
        # A known alias beside a new name is no card of its own, but a known card beside one is the same person.
        cards = (standing[n] for n in names if n in standing and (n == names[0] or normalise(standing[n]) == n[1]))
        card = next(cards, None) if isinstance(item, Entity) else None
        for name in names:
            if card:
                moved.setdefault(name, (card, ref))
            else:
                lost.setdefault(name, ref)

    def cause_of(item: G) -> str | None:
        needs = references(item)
        if isinstance(item, Entity):
            needs = needs if for_good else {}
        elif isinstance(item, Move) and item.status == LIFE_CYCLES[item.ledger][0][0]:
            del needs["name"]  # It opens the entry itself.
        needs.pop("source", None)  # What was learned is still known, whoever told it.
        return next((lost[name] for name in needs.values() if name in lost and name not in standing), None)

    def keep(ref: str) -> None:
        item, changes = items[ref], dict[str, object]()
        for place, name in references(item).items():
            if name not in standing and (name in moved or (name in lost and place == "source")):
                changes[place], outcome.renamed[ref] = moved.get(name) or ("", lost[name])
        outcome.kept[ref] = item = with_fields(item, **changes)
        if names := names_given(item):
            standing.update(dict.fromkeys(names, standing.get(names[0], getattr(item, "name", ""))))
        standing.update(
            {name: card for card in _cards_implied(item) if (name := (CARD, normalise(card))) not in standing}
        )

    for chapter in _chapters(items):
        # A chapter may list a person twice, and the card that is kept stands whichever comes first.
        kept_cards = [ref for ref in chapter if isinstance(items[ref], Entity) and ref not in gone]
        for ref in dict.fromkeys([*kept_cards, *chapter]):
            if ref not in gone and (cause := cause_of(items[ref])):
                outcome.follows[ref] = cause
            leave_out(ref) if ref in gone or ref in outcome.follows else keep(ref)
    outcome.kept = {ref: outcome.kept[ref] for ref in items if ref in outcome.kept}
    return outcome


def with_edits(items: Mapping[str, G], edited: Mapping[str, G], known: Known) -> Followed[G]:
    """Put the author's versions in. A new name that they changed, or an alias that they removed, changes in all."""
    outcome, moved = Followed[G](), _moves(items, edited, known)
    reword = Rewording(items, edited, known)
    for ref, old in items.items():
        item, changes = edited.get(ref, old), dict[str, object]()
        naming = references(item)
        for place in (place for place in (*naming, *_IN_WORDS) if getattr(item, place, None)):
            if (value := getattr(item, place)) != getattr(old, place):
                continue  # What the author typed stays as they typed it.
            name = naming.get(place)
            new, source = moved[name] if name in moved else reword(value) if place in _IN_WORDS else (value, "")
            if new != value:
                changes[place], outcome.renamed[ref] = new, source
        stale = [moved[name][1] for name in names_given(item)[1:] if name in moved]
        if isinstance(item, Entity) and stale and ref not in edited:
            changes["aliases"] = [alias for alias in item.aliases if (CARD, normalise(alias)) not in moved]
            outcome.renamed[ref] = stale[0]
        outcome.kept[ref] = with_fields(item, **changes)
    outcome.renamed = {ref: source for ref, source in outcome.renamed.items() if ref != source}
    return outcome


def by_cause(causes: Mapping[str, str]) -> dict[str, list[str]]:
    """By each item that began a chain, all that follow it."""
    groups: dict[str, list[str]] = {}
    for ref in causes:
        cause, passed = ref, set[str]()
        while cause in causes and cause not in passed:
            passed.add(cause)
            cause = causes[cause]
        groups.setdefault(cause, []).append(ref)
    return groups


class Rewording:
    """Changes a renamed card's name inside a sentence. Called, it gives the sentence and the item that was renamed."""

    def __init__(self, items: Mapping[str, Change | Use], edited: Mapping[str, Change | Use], known: Known) -> None:
        moved = _moves(items, edited, known)
        cards = [item for item in (*items.values(), *edited.values()) if isinstance(item, Entity)]
        self._new = {
            old.name: moved[name]
            for ref in edited
            if isinstance(old := items[ref], Entity) and (name := names_given(old)[0]) in moved
        }
        # Longest first, so that neither 林青山 nor Wenna Gray is taken for a mention of 林青 or of Wenna.
        spellings = {*known.values(), *(name for card in cards for name in (card.name, *card.aliases))}
        rivals = [name for name in spellings if any(old in name for old in self._new)]
        self._pattern = "|".join(map(_whole, sorted(rivals, key=len, reverse=True)))

    def __call__(self, text: str) -> tuple[str, str]:
        found = [name for name in re.findall(self._pattern, text) if name in self._new]
        if not found:
            return text, ""
        return re.sub(self._pattern, lambda name: self._new.get(name[0], [name[0]])[0], text), self._new[found[0]][1]


def _moves(
    items: Mapping[str, Change | Use], edited: Mapping[str, Change | Use], known: Known
) -> dict[Name, tuple[str, str]]:
    """By each new name that an edit does away with, the name in its place and the edited item."""
    moved: dict[Name, tuple[str, str]] = {}
    still_given = {name for ref, item in items.items() for name in names_given(edited.get(ref, item))}
    for name, ref in introductions(items, known).items():
        old, new = items[ref], edited.get(ref)
        if isinstance(old, Entity | Move) and isinstance(new, Entity | Move):
            is_gone = new.name != old.name if name == names_given(old)[0] else name not in still_given
            moved |= {name: (new.name, ref)} if is_gone else {}
    return moved


def _chapters(items: Mapping[str, Change | Use]) -> Iterator[list[str]]:
    """Each chapter's refs: cards, then ledger steps as the page has them, then the rest."""

    def place(ref: str) -> tuple[int, int]:
        item = items[ref]
        if isinstance(item, Move):
            opens = item.status == LIFE_CYCLES[item.ledger][0][0]
            return 1, -1 if opens else item.span.start if item.span else 0
        return 0 if isinstance(item, Entity) else 2, 0

    for _, refs in groupby(items, key=lambda ref: ref.rpartition(".")[0]):
        yield sorted(refs, key=place)


def _cards_implied(item: Change | Use) -> list[str]:
    """Whoever these name gets a card from the normalise, even with no item to introduce them."""
    match item:
        case Fact() if item.holds_now and item.aspect not in ("rule", "time"):
            return [item.subject, item.key] if item.aspect in ("kin", "relation") else [item.subject]
        case Move():
            return [party for party in (item.debtor, item.creditor) if party]
        case Knowledge():
            return [item.who]
    return []


def with_fields(item: G, **fields: object) -> G:
    return item.model_copy(update=fields) if fields else item  # type: ignore[return-value]


def _whole(name: str) -> str:
    return re.escape(name) if HAN.search(name) else rf"(?<!\w){re.escape(name)}(?!\w)"
