"""What a later chapter rests on, and what becomes of it when that changes."""

from typing import Literal

from schemas.base import Record
from schemas.findings import Evidence


class Reliance(Record):
    """A sentence of a chapter that was written ahead, and the unapproved change that it builds on."""

    quote: str
    against: Evidence
    claim: str
    """That change, in a form that can be looked for in any version of its chapter's delta."""


class Impact(Record):
    id: str = ""
    chapter: int
    paragraph: int
    quote: str
    sentence: str | None = None
    """All that stands around the quote. Once the author changes it, the passage counts as mended."""
    was: str
    now: str
    """Blank if the fact is simply gone."""
    against: Evidence
    """The changed chapter's old sentence or, for a fact that is new, its new one."""
    resolution: Literal["accept", "dismiss", "rewritten", "restored"] | None = None
    by: str | None = None
    why: str | None = None


class Impacts(Record):
    """`issues/chapter-NNN.json`: what rewrites of earlier chapters have done to this one."""

    findings: list[Impact] = []
