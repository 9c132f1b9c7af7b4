"""The author's own outline, in their words."""

from typing import Literal

from pydantic import PositiveInt

from schemas.base import Record

SHORT_RANGE = 15
"""So many chapters need no plan between the author's words and their contracts."""


class Stretch(Record):
    """What the outline says of one chapter, a range of chapters, a volume, or the book at large."""

    kind: Literal["chapters", "volume", "book"]
    first: PositiveInt | None = None
    last: PositiveInt | None = None
    length: PositiveInt | None = None
    """Of a volume that says how many chapters it has, and not which."""
    title: str = ""
    points: list[str] = []
    """Its sentences."""
    file: str = ""
    """The name of the file that it came from."""

    @property
    def span(self) -> range:
        return range(self.first, self.last + 1) if self.first and self.last else range(0)

    @property
    def is_detailed(self) -> bool:
        return self.kind == "chapters" and len(self.span) <= SHORT_RANGE


class Start(Record):
    file: str
    chapter: PositiveInt


class AuthorsOutline(Record):
    """`plan/outline.json`."""

    stretches: list[Stretch] = []
    starts: list[Start] = []
    """Where each file begins whose own numbers are not the book's."""
