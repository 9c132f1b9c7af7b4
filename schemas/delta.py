"""What a chapter changes in the story."""

from typing import Literal

from schemas.base import NonBlank, Record, digest
from schemas.findings import Span

SUMMARY = "summary"
"""The item name by which the author edits or skips the summary."""


class Event(Record):
    id: str
    kind: Literal["event"] = "event"
    subject: NonBlank
    action: NonBlank
    object: str = ""
    span: Span | None = None
    claimed_quote: str | None = None
    edited: bool = False
    """The author rewrote it, so it rests on their decision and needs no quote."""

    @property
    def verified(self) -> bool:
        return self.span is not None or self.edited

    @property
    def statement(self) -> str:
        return " ".join(part for part in (self.subject, self.action, self.object) if part)


class Delta(Record):
    summary: str
    items: list[Event]

    @property
    def sha256(self) -> str:
        return digest(self.data())
