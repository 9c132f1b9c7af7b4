"""`studies/`: a reference novel, taken apart. None of it is the book's own, and no role that writes is shown it."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from schemas.base import Record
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
