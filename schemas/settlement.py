"""The settlement record, `memory/deltas/chapter-NNN.json`. Writing it is what makes a chapter part of the book."""

from typing import Literal

from schemas.base import Record
from schemas.decision import Decision
from schemas.delta import SUMMARIES, Delta, Item
from schemas.impact import Impact


class Confirmation(Record):
    """The author's decision on what was extracted from a chapter, by item."""

    at: str
    by: str
    why: str = ""
    items: list[str]
    dropped: bool = False


class UnreadEdit(Record):
    """The author's edit is in the book, and its new state changes have yet to be approved."""

    paragraphs: list[int]
    """Those that a model must read."""
    withdrawn: list[Item]
    """The changes whose sentences were cut, or now say something else. They are no longer canon."""


class Settlement(Record):
    chapter: int
    origin: Literal["gates", "adopted", "restored"] = "gates"
    """An adopted text is the author's own edit of the manuscript, which needs no gates."""
    run_id: str
    settled_at: str
    title: str
    text_sha256: str
    contract_sha256: str
    reviews: list[str]
    approval: Decision
    delta: Delta
    """What the author approved: their skips and edits are already applied."""
    skipped: list[Item] = []
    unconfirmed: list[Item] = []
    """Proposed with no quote that could be found, so not canon."""
    dismissed: list[str] = []
    """The continuity findings that the author dismissed, which are not raised again."""
    replaces: str | None = None
    """Where the record that this one replaced is kept."""
    impact: list[Impact] = []
    confirmations: list[Confirmation] | None = None
    unread: UnreadEdit | None = None
    kept_summaries: list[str] | None = None
    """Those that the author wrote or skipped in an earlier version, and that this one has kept."""

    @property
    def authors_summaries(self) -> list[str]:
        decided = {*(self.kept_summaries or []), *self.approval.skip, *self.approval.edits}
        return [name for name in SUMMARIES if name in decided]


class TakenFile(Record):
    """A card or ledger file, as the author left it."""

    shelf: str
    """The kind of page: `entity`, or a ledger."""
    """`entity`, or the ledger."""
    name: str
    text: str


class AuthorDelta(Record):
    """`memory/deltas/author-NNNN.json`: canon that the author wrote by hand, or confirmed."""

    origin: Literal["sync", "confirm", "plan", "notes"]
    at: str
    by: str
    why: str = ""
    chapter: int
    """A chapter's proposal holds from the end of this chapter, and anything else from its start."""
    items: list[Item]
    files: dict[str, TakenFile] = {}
    confirms: list[str] = []
    """The proposals that this takes in or, with no item for them, drops."""
