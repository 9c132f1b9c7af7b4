"""The author's setting notes, as a model has read them."""

from schemas.base import Record
from schemas.delta import Item
from schemas.findings import Evidence, Span

LADDER = " < "
"""It joins the ranks of a ladder, the lowest first."""


class Secret(Record):
    """A sentence that the writer is not shown."""

    quote: str
    name: str = ""
    """Its entry in the secret ledger, if it has one."""


class Clash(Record):
    """A sentence of the notes that a chapter contradicts."""

    span: Span
    against: Evidence


class Block(Record):
    """Some lines under one heading. It is read once, and its reading stands for as long as its words do.

    Each span in it quotes a whole sentence, and its paragraph is a place in `lines`, from 1.
    """

    heading: str
    lines: list[str]
    items: list[Item] = []
    secrets: list[Secret] = []
    clashes: list[Clash] = []
    set_aside: list[Span] = []
    """The sentences that clash with canon, which the author has let stand. No role is shown them."""

    @property
    def key(self) -> tuple[str, ...]:
        return self.heading, *self.lines


class Given(Record):
    path: str
    """Its place in the book."""
    text: str | None = None
    """None for a file that is in its place already."""
    replaces: str | None = None
    """An earlier version of it, under another name."""


class NotesInHand(Record):
    """`memory/draft/notes.json`: the files that await the author, and how far they have been read."""

    given: list[Given] = []
    parts: list[list[Block]] = []
    """Each is one call."""
    read: list[Block] = []


class NotesFile(Record):
    path: str
    blocks: list[Block]
    skipped: list[Item] = []
    """Those of the blocks' items that were not taken."""


class TakenNotes(Record):
    """`memory/notes.json`: the files that the author has confirmed."""

    files: list[NotesFile] = []
