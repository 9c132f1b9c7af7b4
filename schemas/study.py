"""`studies/`: a reference novel, taken apart. None of it is the book's own, and no role that writes is shown it."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from schemas.base import NonBlank, Record
from schemas.replies import Answer
from schemas.settings import LengthRule

HookKind = Literal["danger", "revelation", "question", "decision", "arrival", "reversal", "promise"]
PayoffKind = Literal["victory", "comeuppance", "gain", "answer", "bond", "escape", "recognition"]
Pace = Annotated[int, Field(ge=1, le=5)]
StudyId = Annotated[str, Field(pattern=r"^[\w-]+$")]


class Measured(Record):
    """A chapter of the reference, as code counts it."""

    heading: str
    key: Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
    """Of its text, so that it is read only once, in whatever file it comes."""
    length: int
    tokens: int
    dialogue: float
    sentence: float
    paragraph: float


class Study(Record):
    id: StudyId
    name: str
    rule: LengthRule
    chapters: list[Measured]


class Seen(Record):
    """What a model saw, and the words that show it. With no paragraph they were not found, and it is not counted."""

    note: str
    quote: str
    paragraph: int | None = None


class Hook(Seen):
    kind: HookKind


class Payoff(Seen):
    kind: PayoffKind


class Paced(Seen):
    level: Pace


class Question(Seen):
    major: bool = False


class Dissection(Record):
    """One chapter, read by itself."""

    key: str
    summary: str
    hook: Hook | None = None
    payoff: Payoff | None = None
    pace: Paced
    opens: list[Question] = []
    answers: list[Seen] = []

    def threads(self, number: int) -> dict[str, Question]:
        return {f"{number}.q{place}": each for place, each in enumerate(self.opens, 1) if each.paragraph}

    def closings(self, number: int) -> dict[str, Seen]:
        return {f"{number}.a{place}": each for place, each in enumerate(self.answers, 1) if each.paragraph}


class Arc(Record):
    first: int
    peak: int
    title: str
    summary: str


class Links(Record):
    """What ties a stretch of chapters together, and to those before it."""

    key: str
    arcs: list[Arc] = []
    """The last is still running when the stretch ends."""
    closed: dict[str, str] = {}
    """By a thread's label, that of its answer."""
    repeats: list[str] = []
    """The threads that only ask an earlier one again."""
    carried: dict[str, Question] = {}
    """The open threads that the next stretch is asked about."""


class Studying(Record):
    """What is left to do of a study."""

    id: StudyId
    unread: list[PositiveInt]
    unlinked: list[PositiveInt]
    """The stretches, counted from 1."""


def chapter_in(label: str) -> int:
    return int(label.partition(".")[0])


def _unless_none(value: object) -> object:
    """Models write "there is none" as null, as {}, or as a kind of its own."""
    if not isinstance(value, dict):
        return None if not value or value == "none" else value
    kind = str(value.get("kind") or "none").strip().lower()
    return None if kind == "none" else value | {"kind": kind}


_List = BeforeValidator(lambda value: value or [])


class Sighting(Answer):
    paragraph: int
    quote: str
    note: NonBlank


class HookSighting(Sighting):
    kind: HookKind


class PayoffSighting(Sighting):
    kind: PayoffKind


class PaceSighting(Sighting):
    level: Pace


class QuestionSighting(Sighting):
    major: bool = False


class DissectionReply(Answer):
    summary: NonBlank
    hook: Annotated[HookSighting | None, BeforeValidator(_unless_none)]
    payoff: Annotated[PayoffSighting | None, BeforeValidator(_unless_none)]
    pace: PaceSighting
    opens: Annotated[list[QuestionSighting], _List]
    answers: Annotated[list[Sighting], _List]


class ArcReply(Answer):
    first: int
    peak: int
    title: NonBlank
    summary: NonBlank


class Closing(Answer):
    thread: str
    answer: str


class LinksReply(Answer):
    repeats: Annotated[list[str], _List]
    closed: Annotated[list[Closing], _List]
    arcs: list[ArcReply] = Field(min_length=1)
