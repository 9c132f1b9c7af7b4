"""What files of notes would change in the story, against canon and against their own earlier versions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from manuscripts.readers.notes import sentences_of
from novel_store.book.folder import Book
from novel_store.book.free_notes import note_text
from novel_store.notes.blocks import Lines, blocks_of
from novel_store.notes.passages import lines_in
from novel_store.notes.records import read_blocks, taken
from novel_store.story.attention import replaced_by
from novel_store.story.items import claim_of
from novel_store.story.names import normalise
from novel_store.story.rows import Row
from novel_store.story.search_terms import spaced
from novel_store.story.state import State
from schemas.delta import Change, Entity, Fact, Knowledge, Move
from schemas.findings import Evidence, Span
from schemas.notes import LADDER, Block, Given, NotesFile

Standing = Literal["new", "changed", "removed", "clash", "unverified", "skipped"]
TAKEN_UNASKED = ("new", "changed", "removed")
_NUMERAL = re.compile(r"[\d零一二两三四五六七八九十百千万]")
_OF_AN_ENTRY = {"text", "due", "weight", "debtor", "creditor", "gain", "trigger", "reader_knows"}


@dataclass
class File:
    given: Given
    text: str
    blocks: list[tuple[Lines, Block]]
    before: NotesFile
    """As it was last confirmed."""


@dataclass
class Proposal:
    standing: Standing
    file: File
    block: Block | None
    span: Span | None
    item: Change | None
    """None for a sentence that a chapter contradicts."""
    as_read: Change | None = None
    """The item as its block has it."""
    against: Evidence | None = None
    was: str = ""

    @property
    def contradicts_canon(self) -> bool:
        return bool(self.against and self.against.ref) and not isinstance(self.item, Move | Entity)


def text_given(book: Book, given: Given) -> str:
    return note_text(book, given.path) if given.text is None else given.text


def unread_blocks(book: Book, given: list[Given]) -> list[Block]:
    read = read_blocks(book)
    blocks = (lines for each in given for lines in blocks_of(lines_in(text_given(book, each), each.path)))
    return list({lines.key: lines.unread() for lines in blocks if lines.key not in read}.values())


def files_read(book: Book, given: list[Given]) -> list[File]:
    """Once no block is unread."""
    read, records, files = read_blocks(book), {file.path: file for file in taken(book).files}, []
    for each in given:
        before = records.get(each.path) or records.get(each.replaces or "") or NotesFile(path=each.path, blocks=[])
        earlier = {(old.heading, line): (old, at) for old in before.blocks for at, line in enumerate(old.lines, 1)}
        text, same = text_given(book, each), {block.key for block in before.blocks}
        blocks = [(lines, read[lines.key].model_copy(deep=True)) for lines in blocks_of(lines_in(text, each.path))]
        for __, block in blocks:
            if block.key not in same:
                _keep_what_stands(block, earlier)
        files.append(File(each, text, blocks, before))
    return files


def _keep_what_stands(block: Block, earlier: dict[tuple[str, str], tuple[Block, int]]) -> None:
    """A model words things afresh each time, so a line that has not changed keeps its first reading."""

    def on_line(items: list[Change], place: int) -> list[Change]:
        """A card and a ladder rest on other lines too."""
        own = (item for item in items if item.span and item.span.paragraph == place)
        return [item for item in own if not isinstance(item, Entity) and LADDER not in getattr(item, "value", "")]

    for place, line in enumerate(block.lines, 1):
        if (block.heading, line) in earlier:
            (old, at), sentences = earlier[block.heading, line], sentences_of(line)
            was_secret = [secret for secret in old.secrets if secret.quote in sentences]
            others = [each for each in block.secrets if each.quote not in {secret.quote for secret in was_secret}]
            block.secrets = was_secret + others
            if not any(secret.quote in sentences for secret in others):
                fresh = on_line(block.items, place)
                block.items = [item for item in block.items if item not in fresh]
                block.items += (_at(item, place) for item in on_line(old.items, at))
    block.items.sort(key=lambda item: item.span.paragraph if item.span else len(block.lines) + 1)


def _at(item: Change, place: int) -> Change:
    return item.model_copy(update={"span": item.span and item.span.model_copy(update={"paragraph": place})})


def wording(item: Change) -> str:
    """What it says, wherever it stands."""
    return item.model_dump_json(exclude={"id", "span", "claimed_quote", "edited"})


class Comparison:
    def __init__(self, book: Book, state: State, files: list[File]) -> None:
        self._state, self._files, self._language = state, files, book.language()
        own = {file.before.path for file in files}
        others = (block for file in taken(book).files if file.path not in own for block in file.blocks)
        self._items = [(file, block, item) for file in files for __, block in file.blocks for item in block.items]
        self._names = _names([item for *__, item in self._items if isinstance(item, Entity) and item.span])
        self._elsewhere = {self.slot_of(item) for block in others for item in block.items}

    def proposals(self) -> list[Proposal]:
        found, first = list[Proposal](), dict[str, Change]()
        skipped = {wording(item) for file in self._files for item in file.before.skipped}
        known = {wording(item) for file in self._files for item in _taken_items(file.before)}
        for file, block, item in self._items:
            proposal = Proposal("new" if item.span else "unverified", file, block, item.span, self._named(item), item)
            if item.span and (other := first.setdefault(self.slot_of(item), item)) is not item:
                is_news = self._differs_from_its_twin(proposal, other)
            else:
                is_news = (isinstance(item, Entity) or wording(item) not in known) and self._differs(proposal, known)
            if is_news:
                is_skipped = wording(item) in skipped and proposal.standing in TAKEN_UNASKED
                proposal.standing = "skipped" if is_skipped else proposal.standing
                found.append(proposal)
        return [*found, *self._against_chapters(found), *self._removed(set(first))]

    def slot_of(self, item: Change) -> str:
        return (claim_of(self._named(item), self._state) or ("", ""))[0]

    def _named(self, item: Change) -> Change:
        """Parts are read side by side, so one may know a person by another's alias for them."""
        if isinstance(item, Entity):
            return self._names.get(normalise(item.name), item).model_copy(update={"span": item.span}, deep=True)
        fields = ["subject", "who", "debtor", "creditor"]
        fields += ["key"] * (getattr(item, "aspect", "") in ("kin", "relation"))
        cards = {field: self._names.get(normalise(getattr(item, field, None) or "")) for field in fields}
        return item.model_copy(update={field: card.name for field, card in cards.items() if card})

    def _differs_from_its_twin(self, proposal: Proposal, other: Change) -> bool:
        item = proposal.item
        if not (isinstance(item, Fact) and isinstance(other, Fact) and other.span) or _agree(item.value, other.value):
            return False
        proposal.standing, proposal.against = "clash", Evidence(ref="", chapter=0, quote=other.span.quote)
        before = replaced_by(item, self._state)
        return not (before and before.value == item.value)

    def _differs(self, proposal: Proposal, known: set[str]) -> bool:
        item, state = proposal.item, self._state
        assert item and proposal.as_read
        before = state.get("entity", state.named(item.name)) if isinstance(item, Entity) else replaced_by(item, state)
        if isinstance(item, Entity):
            if before and wording(proposal.as_read) in known and not before.is_from_notes:
                return False
            return self._card_differs(proposal, item, before)
        if not before:
            return True
        is_own = before.is_from_notes and self.slot_of(item) not in self._elsewhere
        if isinstance(item, Move):
            item.status = item.status if is_own else before.value
            said = item.model_dump(include=_OF_AN_ENTRY, exclude_none=True)
            gone = {"due": 0, "reader_knows": False} if is_own else {}
            proposal.item = item.model_copy(update={name: none for name, none in gone.items() if name not in said})
            is_same = all((before.details.get(name) or "") == (value or "") for name, value in (gone | said).items())
        else:
            value = item.stance if isinstance(item, Knowledge) else state.named(getattr(item, "value", ""))
            # The story may have moved on from what the notes say of its beginning.
            past = state.history(before.kind, before.subject, before.key)
            is_same = normalise(before.value) == normalise(value) or (
                not is_own and any(_agree(row.value, value) for row in past)
            )
        if proposal.span:
            proposal.standing = "changed" if is_own else "clash"
        proposal.was = before.line(self._language)
        proposal.against = None if is_own else before.evidence(self._language)
        return not is_same

    def _card_differs(self, proposal: Proposal, card: Entity, before: Row | None) -> bool:
        state, name = self._state, before.subject if before else card.name
        if twin := next((row for alias in card.aliases if (row := state.get("entity", alias)) and row != before), None):
            proposal.standing, proposal.against = "clash", twin.evidence(self._language)
            proposal.was = twin.line(self._language)
        card.aliases = [alias for alias in card.aliases if state.resolve(alias) != name]
        if not before:
            return True
        is_own = before.is_from_notes and self.slot_of(card) not in self._elsewhere
        if is_own:
            kept = proposal.file.text
            card.dropped_aliases = [
                a for a in self._aliases_taken(proposal.file, name) if a not in kept and state.resolve(a)
            ]
        if card.description == before.value or (before.value and not is_own):
            card.description = ""
        card.type = card.type if before.key == "other" else "other"
        if not twin:
            proposal.standing, proposal.was = "changed" if card.span else "unverified", before.line(self._language)
        return bool(card.aliases or card.dropped_aliases or card.description or card.type != "other")

    def _aliases_taken(self, file: File, name: str) -> list[str]:
        cards = (item for item in _taken_items(file.before) if isinstance(item, Entity) and item.name == name)
        return [alias for card in cards for alias in card.aliases]

    def _against_chapters(self, found: list[Proposal]) -> Iterator[Proposal]:
        """What rests on a contradicted sentence is a clash. If nothing does, the sentence itself is."""
        for file in self._files:
            for __, block in file.blocks:
                for clash in block.clashes:
                    own = [p for p in found if p.block is block and p.span == clash.span and isinstance(p.item, Fact)]
                    for proposal in own:
                        proposal.standing, proposal.against = "clash", clash.against
                    yield from () if own else [Proposal("clash", file, block, clash.span, None, None, clash.against)]

    def _removed(self, wanted: set[str]) -> Iterator[Proposal]:
        """What only these files put into the story, and no longer say. A card stays while anything else is on it."""
        state, stays = self._state, wanted | self._elsewhere
        old = {self.slot_of(item): (file, item) for file in self._files for item in _taken_items(file.before)}
        rows = {place: row for place in old if place not in stays for row in state.rows("r.slot = ?", place)}
        gone = {row.id for row in rows.values() if row.is_from_notes}
        for place, row in rows.items():
            file, item = old[place]
            is_used = isinstance(item, Entity) and (
                any(item.name in each.text for each in self._files)
                or not gone.issuperset(each.id for each in state.on_card(row.subject))
                or not all(each.is_from_notes for each in state.history("entity", row.subject))
            )
            if row.id in gone and not is_used:
                yield Proposal("removed", file, None, item.span, item)


def _taken_items(file: NotesFile) -> list[Change]:
    skipped = set(map(wording, file.skipped))
    return [item for block in file.blocks for item in block.items if wording(item) not in skipped]


def _names(cards: list[Entity]) -> dict[str, Entity]:
    """By each of its names, one card for all that are the same. An alias that two people have is neither's."""
    owners: dict[str, set[str]] = {}
    for card in cards:
        for alias in card.aliases:
            owners.setdefault(normalise(alias), set()).add(normalise(card.name))
    names: dict[str, Entity] = {}
    for card in sorted(cards, key=lambda card: normalise(card.name) in owners and not card.aliases):
        whole = names.setdefault(normalise(card.name), card.model_copy(update={"aliases": []}))
        whole.description = whole.description or card.description
        whole.type = card.type if whole.type == "other" else whole.type
        for alias in card.aliases:
            if len(owners[normalise(alias)]) == 1 and normalise(alias) not in names:
                names[normalise(alias)] = whole
                whole.aliases.append(alias)
    return names


def _agree(one: str, other: str) -> bool:
    """The same, or one only goes on a little, as 男性 does from 男."""
    short, long = sorted((spaced(one), spaced(other)), key=len)
    rest = long.removeprefix(short)
    return long.startswith(short) and len(rest.split()) <= 2 and not _NUMERAL.search(rest)
