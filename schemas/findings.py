"""Findings, the reports that hold them, and the comparison of two reports."""

from typing import Literal

from schemas.base import Record

Severity = Literal["BLOCKER", "MAJOR", "MINOR", "ADVISORY"]
Category = Literal[
    "structure", "character", "prose", "continuity", "causal", "canon", "information", "format", "reader_promise"
]


class Span(Record):
    """A stretch of a text that code has located. `quote` is the text's own wording, never the model's."""

    text_sha256: str
    paragraph: int
    start: int
    end: int
    quote: str

    def overlaps(self, other: "Span") -> bool:
        if self.text_sha256 == other.text_sha256:
            return self.start < other.end and other.start < self.end
        return self.quote in other.quote or other.quote in self.quote


class Evidence(Record):
    """The earlier sentence behind a fact. `ref` names the fact; with no paragraph, it is the author's own word."""

    ref: str
    chapter: int
    quote: str
    paragraph: int | None = None
    removed: bool | None = None
    """Its chapter has been taken out, and `chapter` is the one that took its place."""


class Query(Record):
    """Something that a paragraph asserts or takes for granted, and the words by which it is looked up."""

    paragraph: int
    question: str
    words: list[str]
    second_look: bool = False
    """The auditor asked for it, having read what the others found."""


class Citation(Record):
    """The contract line, limit or fact that a finding says was breached."""

    label: str
    text: str


class Finding(Record):
    id: str = ""
    raised_by: str
    rule: str | None = None
    """Which of the checks in code raised it."""
    severity: Severity
    category: Category
    issue: str
    fix: str = ""
    span: Span | None = None
    cites: Citation | None = None
    against: Evidence | None = None
    complaint: str | None = None
    """Names what a continuity rule objects to, in any chapter's words."""
    verified: bool = True
    claimed_quote: str | None = None
    """What the model quoted, where that could not be found."""
    lowered_from: Severity | None = None
    needs_redraft: bool = False

    @property
    def blocking(self) -> bool:
        return self.severity in ("BLOCKER", "MAJOR")

    def same_as(self, other: "Finding") -> bool:
        """Whether two findings make one complaint: same kind, same place."""
        if (self.category, self.rule) != (other.category, other.rule):
            return False
        if self.complaint:
            return self.complaint == other.complaint
        if self.span and other.span:
            return self.span.overlaps(other.span)
        if self.span or other.span:
            return False
        if not (self.verified or self.claimed_quote):  # Its words are all that there is to know it by.
            return self.issue == other.issue
        return (self.cites, self.claimed_quote) == (other.cites, other.claimed_quote)


class Report(Record):
    review_id: str
    text_sha256: str
    reviewers: list[str]
    findings: list[Finding]
    metrics: dict[str, int | float | str] = {}


class Ruling(Record):
    """What became of a blocking finding that only S5 raised. `referred` means that no auditor was asked."""

    finding: str
    verdict: Literal["upheld", "disputed", "referred"]
    reason: str = ""
    span: Span | None = None


class CrossCheck(Record):
    matches: list[tuple[str, str]]
    rulings: list[Ruling]
