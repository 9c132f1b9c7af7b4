"""An author's question about the book, what a model replies to it, and the answer that is kept."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from schemas.base import NonBlank, Record
from schemas.findings import Span
from schemas.replies import Answer
from schemas.steps import Halted

LONGEST_QUESTION = 1000
"""In characters."""
PASSAGE_TOKENS, FACT_TOKENS, SUMMARY_TOKENS, NOTE_TOKENS = 4500, 3500, 4000, 800
EVIDENCE_TOKENS = PASSAGE_TOKENS + FACT_TOKENS + SUMMARY_TOKENS + NOTE_TOKENS

_OrEmpty = BeforeValidator(lambda value: value or [])


class Searches(Answer):
    names: Annotated[list[str], _OrEmpty] = []
    searches: Annotated[list[list[str]], _OrEmpty]
    ledgers: Annotated[list[str], _OrEmpty] = []
    broad: Annotated[bool, BeforeValidator(lambda value: value or False)] = False


class Cited(Answer):
    source: int
    quote: str


class Statement(Answer):
    evidence: Annotated[list[Cited], _OrEmpty]
    says: NonBlank


class Statements(Answer):
    statements: Annotated[list[Statement], _OrEmpty]
    untold: Annotated[str, BeforeValidator(lambda value: value or "")] = ""


class Quote(Record):
    """A source's own words, which code has found there."""

    source: Literal["chapter", "extra", "summary", "record", "author"]
    quote: str
    chapter: int | None = None
    """For an extra, the chapter that it follows; for a summary, its last."""
    first_chapter: int | None = None
    """Of a summary."""
    paragraph: int | None = None
    span: Span | None = None
    path: str | None = None
    """The file of an extra, or of what the author has set down."""
    title: str | None = None
    """Of an extra."""


class Supported(Record):
    says: str
    quotes: list[Quote]


class Outcome(Record):
    statements: list[Supported] = []
    """With none, the book does not tell."""
    unverified: list[str] = []
    untold: str = ""
    """The part of the question that is left open."""


class Asked(Record):
    """`questions/question-N.json`, or the same in `questions/open/` until it has its outcome."""

    question: str
    chapter: int
    """The last that counts."""
    looks_back: bool = False
    """The author named that chapter, so what they have planned beyond it is kept out too."""
    seer: str = ""
    asked_at: str
    extra_rounds: int = 0
    halt: Halted | None = None
    outcome: Outcome | None = None
