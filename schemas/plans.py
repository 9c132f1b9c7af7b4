"""The plan above chapters: the idea, the project, its volumes and their arcs. Every level has one shape."""

import re
from typing import Annotated

from pydantic import BeforeValidator, PositiveInt

from schemas.base import Record
from schemas.cards import Names, Text
from schemas.delta import Item

PLAN_NAME = re.compile(r"idea|project|(?:volume|arc)-[1-9]\d{0,5}")


class Part(Record):
    """A volume of the project, an arc of a volume, or a chapter of an arc."""

    title: Text = ""
    chapters: PositiveInt = 1
    goal: Text = ""
    closes: Names = []
    """The ledger entries that it is to close."""
    points: Names | None = None
    """The sentences of the author's outline that fall to it."""


class Outline(Record):
    title: Text = ""
    goal: Text = ""
    ending: Text = ""
    first_chapter: PositiveInt = 1
    final: bool = False
    """Of the project: the book ends with its last volume. Otherwise the plan is extended when it runs out."""
    parts: Annotated[list[Part], BeforeValidator(lambda value: value or [])] = []
    notes: str = ""

    @property
    def last_chapter(self) -> int:
        return self.first_chapter + sum(part.chapters for part in self.parts) - 1

    def spans(self) -> list[tuple[range, Part]]:
        spans, first = [], self.first_chapter
        for part in self.parts:
            spans.append((range(first, first + part.chapters), part))
            first += part.chapters
        return spans

    def before(self, chapter: int) -> list[Part]:
        """The parts as far as they come before a chapter. One that it falls in is cut short."""
        return [
            part.model_copy(update={"chapters": min(span.stop, chapter) - span.start})
            for span, part in self.spans()
            if span.start < chapter
        ]


class PlanOption(Record):
    option_id: str
    outline: Outline
    risks: list[str] = []
    proposals: list[Item] = []
    """The starting cast, rules and ledger entries. They are canon only once the author confirms them."""


class PlanOptions(Record):
    options: list[PlanOption]
    recommended: str
    why: str
    from_chapter: int
    """What the plan says of earlier chapters is kept as it was."""

    def get(self, name: str) -> PlanOption | None:
        return next((o for n, o in enumerate(self.options, 1) if name.lower() in (o.option_id, str(n))), None)


class Proposals(Record):
    """`memory/draft/plan.json`."""

    runs: list[str] = []
    items: list[Item] = []
