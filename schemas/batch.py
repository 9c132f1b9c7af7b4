"""`runs/batches/ID/batch.json`: a batch's range, standing approval, limits, pause and steering notes."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from schemas.base import NonBlank, Record


class Note(Record):
    at: str
    by: str
    text: NonBlank
    first: int
    last: int
    withdrawn_at: str | None = None


class Batch(Record):
    id: str
    by: str
    why: str = ""
    started_at: str
    first: PositiveInt
    last: PositiveInt
    ahead: PositiveInt = 10
    approve_clean: bool = False
    max_tokens: PositiveInt | None = None
    max_cost: PositiveFloat | None = None
    state: Literal["running", "paused", "cancelled", "finished"] = "running"
    ended_at: str | None = None
    notes: list[Note] = []
    notified: str = ""
    """What the author was last told of, so that they are told once."""

    def notes_from(self, chapter: int) -> dict[int, Note]:
        """By their number, the notes that hold for this chapter or a later one."""
        return {n: note for n, note in enumerate(self.notes, 1) if note.last >= chapter and not note.withdrawn_at}

    @property
    def ended(self) -> bool:
        return self.state in ("cancelled", "finished")
