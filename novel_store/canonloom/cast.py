"""CanonLoom's cards, which are free Markdown, and which of them a record's names stand for."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from manuscripts.prose import HAN
from novel_store.book.folder import Book
from novel_store.disk.front_matter import yaml_lines
from novel_store.disk.markdown_files import MarkdownFile
from novel_store.story.edits import hand_edits, read_edit
from novel_store.story.index import story
from novel_store.story.names import mentions, normalise
from schemas.delta import Change, Entity
from schemas.errors import InkgateError
from schemas.settlement import TakenFile
from schemas.words import Words


@dataclass
class Cards:
    items: list[Change] = field(default_factory=list)
    files: dict[str, TakenFile] = field(default_factory=dict)
    unread: list[Words] = field(default_factory=list)


def read_cards(book: Book, people: list[str]) -> Cards:
    """As `sync` reads them. A card that one of `people` stands for is a character's, with that name for an alias."""
    cards, entities = Cards(), dict[str, Entity]()
    with story(book) as state:
        for markdown in hand_edits(book, state):
            try:
                (page_kind, name), items = read_edit(state, markdown)
                if normalise(name) in entities and not markdown.front:
                    # Two cards under one heading, such as "Character", are told apart by their files' names.
                    [front] = yaml_lines({"name": PurePosixPath(markdown.path).stem})
                    (page_kind, name), items = read_edit(
                        state, MarkdownFile(markdown.path, f"---\n{front}---\n{markdown.text}")
                    )
            except InkgateError as error:
                cards.unread.append(error.words)
                continue
            cards.items += items
            cards.files[markdown.path] = TakenFile(shelf=page_kind, name=name, text=markdown.text)
            entities |= {normalise(item.name): item for item in items if isinstance(item, Entity)}
    cast = Cast([(spelling, each.name) for each in entities.values() for spelling in (each.name, *each.aliases)])
    for person in people:
        if owner := cast.owner_of(person):
            entity = entities[normalise(owner)]
            entity.type = "character" if entity.type == "other" else entity.type
            entity.aliases += [] if normalise(person) in map(normalise, (entity.name, *entity.aliases)) else [person]
    return cards


class Cast:
    """Names, and those parts of them that only one card has: Adair for Inspector Adair, 青禾 for 沈青禾."""

    def __init__(self, names: list[tuple[str, str]]) -> None:
        owners: defaultdict[str, set[str]] = defaultdict(set)
        for spelling, entity in names:
            for part in _parts(spelling):
                owners[part].add(entity)
        self._names = [*((part, min(owner)) for part, owner in owners.items() if len(owner) == 1), *names]
        self._owners = {normalise(spelling): entity for spelling, entity in self._names}

    def owner_of(self, name: str) -> str | None:
        return self._owners.get(normalise(name))

    def first_in(self, text: str) -> str | None:
        return next(iter(mentions(text, self._names)), None)


def _parts(name: str) -> set[str]:
    plain = re.split(r"\s*[(（:：,，]", name)[0]
    if HAN.search(plain):
        return {plain, plain[1:]} if len(plain) == 3 else {plain}
    return {plain, *(word for word in plain.split() if word.istitle() and len(word) > 2 and word != "The")}
