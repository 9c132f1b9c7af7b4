"""The settlement record, `memory/deltas/chapter-NNN.json`. Writing it is what makes a chapter part of the book."""

from typing import Literal

from schemas.base import Record
from schemas.decision import Decision
from schemas.delta import Delta, Event


class Settlement(Record):
    chapter: int
    origin: Literal["gates"] = "gates"
    run_id: str
    settled_at: str
    title: str
    text_sha256: str
    contract_sha256: str
    reviews: list[str]
    approval: Decision
    delta: Delta
    """What the author approved: their skips and edits are already applied."""
    skipped: list[str] = []
    unconfirmed: list[Event] = []
    """Proposed with no quote that could be found, so not canon."""
