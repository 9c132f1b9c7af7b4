"""Reading a book that is already written: extracting its story state and its style, and auditing it."""

from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from schemas.base import Closed, Record
from schemas.delta import Delta
from schemas.findings import Evidence, Finding
from schemas.intent import LengthRange, Rhythm
from schemas.study import Studying
from schemas.voice import Sample


class Assignment(Closed):
    """What the author asks for. An audit first extracts whatever it needs."""

    task: Literal["extract", "audit", "lessons", "notes", "voice", "study"]
    first: PositiveInt = 1
    last: NonNegativeInt
    parts: PositiveInt | None = None
    """Of the setting notes."""
    study: Studying | None = None
    again: bool = False
    """Audit even the chapters that have not changed since their last audit."""


Phase = Literal["extract", "reconcile", "style", "audit", "lessons", "notes", "voice", "study", "link"]


class Agenda(Record):
    """What is being read now, and what is left after it."""

    phase: Phase | None = None
    chapters: list[int] = []
    wave: list[int] = []
    """The chapters that are read side by side, and have yet to be reconciled."""
    put_off: dict[Phase, list[int]] = {}
    """The chapters that a model could not read. They are tried again when all else is done."""
    extract_from: int = 1
    extract_to: int = 0
    style: bool = False
    voice: bool | None = None
    """Whether a sample that the author has given is yet to be described."""
    lessons: bool | None = None
    """The author's corrections are to be read."""
    audit_from: int = 1
    audit_to: int = 0
    again: bool = False
    notes: list[int] | None = None
    """The parts of the setting notes that are left for later. Those being read stand in `chapters`."""
    study: Studying | None = None
    """What is left of the study of a reference novel, with the step in hand."""

    @property
    def notes_left(self) -> list[int]:
        return self.chapters * (self.phase == "notes") + (self.notes or [])


class Extracted(Delta):
    """`memory/draft/chapter-NNN.extracted.json`: what an adopted chapter is proposed to have made true."""

    chapter: int
    text_sha256: str


class Manner(Record):
    """One mark of the book's voice, and a sentence that shows it."""

    aspect: str
    value: str
    evidence: Evidence


class Voice(Record):
    """`memory/draft/style.json`: the style profile that is proposed. Code measured the numbers."""

    manners: list[Manner]
    unverified: dict[str, str] = {}
    """What had no quote that could be found. It is shown, and never taken in."""
    dialogue_share: float
    rhythm: Rhythm
    chapter_length: LengthRange
    sample: Sample | None = None
    """If the author gave one. The proposal is then `memory/draft/voice.json`, and also has these:"""
    words: list[str] | None = None
    names: list[str] | None = None


class ChapterAudit(Record):
    """`reviews/chapter-NNN.audit.json`."""

    chapter: int
    text_sha256: str
    at: str
    budget: int
    findings: list[Finding]
    cleared: dict[str, str] = {}
    """By a rule's finding, the innocent reading that the auditor found for it. Both views are kept."""
