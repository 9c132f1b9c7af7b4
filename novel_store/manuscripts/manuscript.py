"""A manuscript once it has been split: its chapters, extras and volumes in order, and whatever is none of those."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from novel_store.prose import Prose
from schemas.words import Language, Words

Kind = Literal["chapter", "extra", "volume"]


@dataclass
class Section:
    kind: Kind
    heading: str
    paragraphs: list[str]
    number: int | None = None
    """What a chapter's heading says, which need not be its place in the book."""
    line: int = 0
    file: str = ""

    def prose(self) -> Prose:
        blocks: list[list[str]] = []
        for paragraph in self.paragraphs:
            if blocks and paragraph.startswith("|") and blocks[-1][-1].startswith("|"):
                blocks[-1].append(paragraph)  # A blank line would end a Markdown table.
            else:
                blocks.append([paragraph])
        return Prose.of(self.heading, ["\n".join(block) for block in blocks])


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


def listed(things: list[str] | list[int], most: int = 8) -> str:
    """For a warning, which must stay readable when a thousand chapters share the fault."""
    return ", ".join(map(str, things[:most])) + (f", … ({len(things)})" if len(things) > most else "")
