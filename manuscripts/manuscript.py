"""A manuscript once it has been split: its chapters, extras and volumes in order, and whatever is none of those."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from manuscripts.headings import Kind, numbered
from manuscripts.prose import HAN, Prose
from schemas.words import Language, Words, _


@dataclass
class Section:
    kind: Kind
    heading: str
    paragraphs: list[str]
    number: int | None = None
    """What a chapter's heading says, which need not be its place in the book."""
    line: int = 0
    file: str = ""

    def title(self, place: int, language: Language) -> str:
        """As a book has it, where a chapter's or a volume's always has a number: its own, or else its place."""
        number = place if self.number is None else self.number
        return self.heading if self.kind == "extra" else numbered(self.heading, self.kind, number, language)

    def prose(self, place: int, language: Language) -> Prose:
        return Prose.of(self.title(place, language), self.blocks())

    def blocks(self) -> list[str]:
        blocks: list[list[str]] = []
        for paragraph in self.paragraphs:
            if blocks and paragraph.startswith("|") and blocks[-1][-1].startswith("|"):
                blocks[-1].append(paragraph)  # A blank line would end a Markdown table.
            else:
                blocks.append([paragraph])
        return ["\n".join(block) for block in blocks]


class Aside(NamedTuple):
    """Text that is kept, and is no part of the story."""

    what: Words
    where: str
    lines: list[str]


@dataclass
class Manuscript:
    path: Path
    files: list[Path]
    sha256: str
    format: str
    encoding: str
    language: Language
    sections: list[Section]
    asides: list[Aside] = field(default_factory=list)
    warnings: list[Words] = field(default_factory=list)

    @property
    def chapters(self) -> list[Section]:
        return [section for section in self.sections if section.kind == "chapter"]


def listed(things: Sequence[object], most: int = 8) -> str:
    """For a warning, which must stay readable when a thousand chapters share the fault."""
    return ", ".join(map(str, things[:most])) + (f", … ({len(things)})" if len(things) > most else "")


def left_in_source(what: Words, count: int) -> list[Words]:
    told = _("{what}, left only in the kept source: {count}.", what=what, count=count)
    return [told] if count else []


def language_in(sections: list[Section]) -> Language:
    sample = "".join("".join(section.paragraphs[:20])[:2000] for section in sections[:: 1 + len(sections) // 20])
    return "zh" if 3 * len(HAN.findall(sample)) > len(re.findall("[A-Za-z]", sample)) else "en"
