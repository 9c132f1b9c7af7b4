"""Making the notes of chapters that were read side by side into what a reading in order would have recorded.

Only names, keys, day numbers and the steps of ledger entries change. What a page says of the story never does, so a
contradiction is still there for the rules to find.
"""

from novel_store.story.dependents import CARD, G, references, with_fields
from novel_store.story.fold import in_order
from novel_store.story.items import claim_of
from novel_store.story.names import normalise
from novel_store.story.near_matches import agree, is_misspelling
from novel_store.story.state import State
from schemas.delta import LIFE_CYCLES, OPEN_STATES, Change, Entity, Fact, Grounded, Knowledge, Ledger, Move, Use
from schemas.extraction import Extracted
from schemas.replies import Corrections, Knower, SameName


def reconciled(wave: list[Extracted], corrections: Corrections, state: State) -> list[Extracted]:
    """`state` holds nothing of these chapters. `corrections` says what code cannot tell by itself."""
    story = _StorySoFar(state, corrections)
    return [story.take_in(_corrected(notes, corrections)) for notes in wave]


def _corrected(notes: Extracted, corrections: Corrections) -> Extracted:
    """With the corrections that name one of its items. Any that does not suit its item is passed over."""
    pieces: dict[str, Change | Use] = {f"{notes.chapter}.{each.id}": each for each in (*notes.items, *notes.uses)}

    def beside(item: Grounded, letter: str) -> dict[str, object]:
        """A new item rests on the sentence of an old one."""
        last = max((int(each.id[1:]) for each in pieces.values() if each.id[0] == letter), default=0)
        return {"id": f"{letter}{last + 1}", "span": item.span, "claimed_quote": item.claimed_quote}

    for rekeyed in corrections.keys:
        if isinstance(fact := pieces.get(rekeyed.item), Fact) and fact.aspect in ("trait", "status", "rule", "place"):
            pieces[rekeyed.item] = with_fields(fact, key=rekeyed.key)
    for dated in corrections.days:
        if isinstance(fact := pieces.get(dated.item), Fact) and fact.aspect == "time":
            pieces[dated.item] = with_fields(fact, value=str(dated.day))
    for step in corrections.ledger:
        if (item := pieces.get(step.item)) and step.status in _states(step.ledger):
            said = step.model_dump(include={"ledger", "name", "status"})
            if isinstance(item, Move):
                pieces[step.item] = with_fields(item, **said)
            else:
                move = Move.model_validate(beside(item, "l") | said | {"text": step.text or None})
                pieces[f"{notes.chapter}.{move.id}"] = move
    for knower in corrections.knowledge:
        if item := pieces.get(knower.item):
            new: Knowledge | Use
            if knower.learns:
                learned = knower.model_dump(include={"who", "secret", "source"}) | {"stance": "knows"}
                new = Knowledge.model_validate(beside(item, "k") | learned)
            else:
                new = Use.model_validate(beside(item, "u") | {"who": knower.who, "how": "knows", "what": knower.secret})
            pieces[f"{notes.chapter}.{new.id}"] = new
            is_of_a_secret = isinstance(item, Knowledge) or (isinstance(item, Use) and item.how == "knows")
            if is_of_a_secret and normalise(getattr(item, "who", "")) == normalise(knower.who):
                del pieces[knower.item]
    return notes.holding(pieces.values())


class _StorySoFar:
    """The state, and what the wave's earlier chapters have added to it."""

    def __init__(self, state: State, corrections: Corrections) -> None:
        self._state = state
        self._corrections = corrections
        self._chapter = 0
        self._cards: dict[str, Entity] = {}
        """By each of their names, normalised."""
        self._entries = {
            (row.key, normalise(row.subject)): Move.model_validate(
                row.details | {"id": row.ref, "ledger": row.key, "name": row.subject, "status": row.value}
            )
            for row in state.entries()
        }
        self._values: dict[str, set[str]] = {}
        """By slot, every value that it has been given."""

    def take_in(self, notes: Extracted) -> Extracted:
        self._chapter = notes.chapter
        old_secrets = {name for ledger, name in self._entries if ledger == "secret"}
        kept: dict[str, Change | Use | None] = {}
        moved: dict[str, str] = {}
        reopened: set[str] = set()
        for item in in_order(notes.items):
            if isinstance(item, Entity):
                kept[item.id] = self._card(item)
            elif isinstance(item, Move):
                entry = self._entry_of(item := self._with_cards(item))
                name = entry.name if entry else self._entry_name(item.name)
                moved[normalise(item.name)] = name
                reopened |= {name} if normalise(name) in old_secrets and _opens(item) else set()
                kept[item.id] = self._move(with_fields(item, name=name), entry)
            elif self._is_news(item := self._with_cards(item)):
                kept[item.id] = item
        kept |= {use.id: self._with_cards(use) for use in notes.uses}
        pieces = (piece for each in (*notes.items, *notes.uses) if (piece := kept.get(each.id)))
        return notes.holding(self._with_secret(piece, moved, reopened) for piece in pieces)

    def _known(self, name: str) -> Entity | None:
        if card := self._cards.get(normalise(name)):
            return card
        if not ((entity := self._state.resolve(name)) and (row := self._state.get("entity", entity))):
            return None
        return Entity.model_validate({"id": row.ref, "name": entity, "type": row.key, "description": row.value})

    def _same(self, listed: list[SameName], name: str) -> SameName | None:
        here = (same for same in listed if not same.chapters or self._chapter in same.chapters)
        return next((same for same in here if normalise(same.name) == normalise(name)), None)

    def _meant(self, name: str) -> tuple[str, bool]:
        """Whom a name means, and whether it means them wherever it is used."""
        passed, everywhere = {normalise(name)}, True
        while same := self._same(self._corrections.names, name):
            # A card that the story has is not given up for a name that it has yet to hear.
            is_premature = not same.chapters and self._known(name) and not self._known(same.means)
            if is_premature or normalise(same.means) in passed:
                break
            name, everywhere = same.means, everywhere and not same.chapters
            passed.add(normalise(name))
        return name, everywhere

    def _card(self, entity: Entity) -> Entity | None:
        """None if it only introduces someone who has been introduced."""
        name, everywhere = self._meant(entity.name)
        known = self._known(name)
        name = known.name if known else name
        former = [s.name for s in self._corrections.names if s.means == name and not (s.chapters or known)]
        aliases: dict[str, str] = {}
        for alias in (*([entity.name] if everywhere else []), *entity.aliases, *filter(self._known, former)):
            # A reader who had not met its owner could not know that an alias was taken. A card's own name joins them.
            owner = self._known(alias)
            if normalise(alias) != normalise(name) and (not owner or name != owner.name == alias):
                aliases.setdefault(normalise(alias), alias)
        card = with_fields(entity, name=name, aliases=list(aliases.values()))
        if known:
            kind = entity.type if known.type == "other" else known.type
            card = with_fields(card, type=kind, description="" if known.description else entity.description)
            if not (card.aliases or card.description or kind != known.type):
                return None
        if card.verified:
            whole = with_fields(card, description=card.description or (known.description if known else ""))
            spellings = [name, *(alias for alias in card.aliases if not is_misspelling(alias, name))]
            self._cards |= dict.fromkeys(map(normalise, spellings), whole)
        return card

    def _with_cards(self, item: G) -> G:
        named = {field: getattr(item, field) for field, (kind, __) in references(item).items() if kind == CARD}
        return with_fields(item, **{field: self._meant(name)[0] for field, name in named.items()})

    def _named(self, name: str) -> str:
        return card.name if (card := self._known(name)) else name

    def _is_news(self, item: Change) -> bool:
        """A fact that has only ever been as this one says is not recorded again."""
        if not (isinstance(item, Fact) and item.verified and item.aspect not in ("place", "time")):
            return True
        key = self._named(item.key) if item.aspect in ("kin", "relation") else item.key
        plain = with_fields(item, subject=self._named(item.subject), key=key, value=self._named(item.value))
        if not (claim := claim_of(plain)):
            return True
        place, value = claim
        if place not in self._values:
            self._values[place] = {normalise(row.value) for row in self._state.rows("r.slot = ?", place)}
        is_news = self._values[place] != {value}
        self._values[place].add(value)
        return is_news

    def _entry_name(self, name: str) -> str:
        return same.means if (same := self._same(self._corrections.entries, name)) else name

    def _entry_of(self, move: Move) -> Move | None:
        """The entry of that name or, for a step of one that was never opened, the only open one that it can be."""
        name = self._entry_name(move.name)
        if entry := self._entries.get((move.ledger, normalise(name))):
            return entry
        if name != move.name:
            return next(filter(None, (self._entries.get((ledger, normalise(name))) for ledger in LIFE_CYCLES)), None)
        if _opens(move):
            return None
        rivals = [each for each in self._entries.values() if each.ledger == move.ledger and each.status in OPEN_STATES]
        alike = [each for each in rivals if agree(each.name, name) or self._same_parties(each, move)]
        return alike[0] if len(alike) == 1 else None

    def _same_parties(self, one: Move, other: Move) -> bool:
        pairs = ((one.debtor, other.debtor), (one.creditor, other.creditor))
        return all(this and that and self._named(this) == self._named(that) for this, that in pairs)

    def _move(self, move: Move, entry: Move | None) -> Move | None:
        """None if it only opens a debt or a secret that is open."""
        if entry and entry.ledger != move.ledger:
            opened, closed = LIFE_CYCLES[entry.ledger]
            move = with_fields(move, ledger=entry.ledger, status=opened[0] if move.status in OPEN_STATES else closed[0])
        if entry and move.ledger == "secret":
            is_news = _states("secret").index(move.status) > _states("secret").index(entry.status)
            if _opens(move) and not (move.reader_knows and not entry.reader_knows):
                return None
            move = move if is_news else with_fields(move, status=entry.status)
        elif entry and _opens(move) and entry.status in OPEN_STATES:
            if move.ledger == "cost":
                return None
            move = with_fields(move, status=_states(move.ledger)[1], weight=None)
        if move.verified:
            said = move.model_dump(include={"status", "debtor", "creditor", "reader_knows"}, exclude_none=True)
            self._entries[move.ledger, normalise(move.name)] = with_fields(entry or move, **said)
        return move

    def _with_secret(self, item: Change | Use, moved: dict[str, str], reopened: set[str]) -> Change | Use:
        """A reader who took an old secret for a new one has listed who knows it, where none of them learns it."""
        for field, (kind, name) in references(item).items():
            if kind == "secret" and not isinstance(item, Move):
                item = with_fields(item, **{field: moved.get(name) or self._entry_name(getattr(item, field))})
        if not (isinstance(item, Knowledge) and item.secret in reopened and item.stance == "knows"):
            return item
        if not (item.source or any(self._is_shown_learning(item, each) for each in self._corrections.knowledge)):
            grounds = item.model_dump(include={"id", "span", "claimed_quote"})
            return Use.model_validate(grounds | {"who": item.who, "how": "knows", "what": item.secret})
        return item

    def _is_shown_learning(self, item: Knowledge, knower: Knower) -> bool:
        return knower.item.startswith(f"{self._chapter}.") and self._meant(knower.who)[0] == item.who


def _states(ledger: Ledger) -> tuple[str, ...]:
    opened, closed = LIFE_CYCLES[ledger]
    return *opened, *closed


def _opens(move: Move) -> bool:
    return move.status == _states(move.ledger)[0]
