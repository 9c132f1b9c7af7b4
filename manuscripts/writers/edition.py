"""What the writers of each format are given: chapters, extras and volumes, in order."""

from dataclasses import dataclass, field

from manuscripts.lines import MARKDOWN_HEADING
from manuscripts.manuscript import Section
from schemas.words import Language, Words


@dataclass(frozen=True)
class Cover:
    content: bytes
    suffix: str
    """`jpg` or `png`."""
    width: int
    height: int


@dataclass(frozen=True)
class Edition:
    title: str
    language: Language
    sections: list[Section]
    """A chapter's number, and a volume's, is its place in the book."""
    warnings: list[Words]
    pen_name: str = ""
    blurb: list[str] = field(default_factory=list)
    cover: Cover | None = None

    @property
    def chapter_level(self) -> int:
        return 2 if any(section.kind == "volume" for section in self.sections) else 1

    def level_of(self, section: Section) -> int:
        return 1 if section.kind == "volume" else self.chapter_level


def subheading(paragraph: str) -> str | None:
    return paragraph[marks.end() :].strip() if (marks := MARKDOWN_HEADING.match(paragraph)) else None
