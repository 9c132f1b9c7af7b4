"""The context package: everything that a model is told about the book, and why."""

from typing import Literal

from pydantic import Field

from schemas.base import Record
from schemas.findings import Evidence
from schemas.intent import Rhythm
from schemas.project import StateMode
from schemas.settings import LengthRule
from schemas.voice import HeldVoice
from schemas.words import Language

Audience = Literal["planner", "writer", "others"]
Section = Literal[
    "book",
    "boundaries",
    "style",
    "story",
    "policy",
    "plan",
    "canon",
    "due",
    "state",
    "recalled",
    "voices",
    "shapes",
    "habits",
    "samples",
    "steer",
    "lessons",
    "ending",
]
"""In the order in which a prompt has them. Only a package that was frozen without a window has an `ending`."""
SHARED: tuple[Section, ...] = ("book", "boundaries", "style", "story")
"""What comes before the window. It is the same for every role, and for the next chapter."""


EXTRA = "extra-"
"""It begins the label of a passage from a prologue or the like, which is no chapter."""
NOTE = "canon/"
"""It begins the label of a passage from the author's notes."""


class Limits(Record):
    """The author's measurable limits, after precedence has been applied. None means no bound."""

    language: Language
    rule: LengthRule
    min_length: int | None = None
    max_length: int | None = None
    min_dialogue: float | None = None
    max_dialogue: float | None = None
    exact: bool | None = None
    """Whether a near miss blocks."""
    forbidden_terms: list[str] = []
    forbidden_punctuation: list[str] = []
    rhythm: Rhythm
    voice: HeldVoice | None = None

    @property
    def length_range(self) -> str:
        return f"{self.min_length or 0}–{self.max_length or '∞'}"

    @property
    def target(self) -> int:
        """The length to aim for."""
        if self.min_length and self.max_length:
            return (self.min_length + self.max_length) // 2
        usual = 1800 if self.rule == "words" else 3000
        return (
            max(usual, self.min_length * 6 // 5) if self.min_length else min(usual, (self.max_length or 10**9) * 4 // 5)
        )


class Source(Record):
    """One piece of context. A finding cites it by `label`."""

    label: str
    section: Section
    path: str
    sha256: str
    reason: str
    text: str
    pinned: bool = False
    evidence: Evidence | None = None
    audiences: list[Audience] = []


class LeftOut(Record):
    path: str
    label: str
    audiences: list[Audience]
    reason: str
    missed: Literal["budget", "secret", "unreadable", "spending"] | None = None
    """Why, if the author gave it and is to be told."""


class WindowChapter(Record):
    """A chapter's text, by reference."""

    number: int
    path: str
    sha256: str
    tokens: int
    start: int = 0
    """Where its ending starts, if only that fits."""

    @property
    def label(self) -> str:
        return f"chapter-{self.number}"


class Window(Record):
    """The latest chapters, word for word."""

    size: int = 0
    """The most tokens that it might have held."""
    reason: str = ""
    """What set its size."""
    chapters: list[WindowChapter] = []
    first: int | None = None
    """From this chapter on, every role reads the whole text, even one whose model takes less of the window."""

    def holds(self, chapter: int) -> bool:
        return self.first is not None and chapter >= self.first


class ContextPackage(Record):
    limits: Limits
    budgets: dict[Audience, int]
    sources: list[Source]
    window: Window = Field(default_factory=Window)
    left_out: list[LeftOut] = []
    state_mode: StateMode = "optional"
    ahead: bool = False
    """The chapter before this one had yet to be approved."""

    def shown_to(self, audience: Audience) -> list[Source]:
        return [source for source in self.sources if audience in source.audiences]
