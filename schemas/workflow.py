"""What passes through Temporal: references, hashes and decisions, never prose or keys."""

from schemas.base import Record
from schemas.stages import Stage, WaitingFor

CHAPTER_WORKFLOW = "Chapter"
DECIDE_SIGNAL = "decide"
WAKE_SIGNAL = "wake"
LOCATE_ACTIVITY = "locate"
DECIDE_ACTIVITY = "record decision"


class ChapterInput(Record):
    book: str
    chapter: int
    searchable: bool = True
    """False on a cluster that would not register Inkgate's search attributes."""


class Position(Record):
    """Where a chapter stands, as its files tell it."""

    stage: Stage
    attempt: int = 1
    waiting_for: WaitingFor | None = None
    failed: bool = False
    ended: bool = False
    """Settled, cancelled, rejected or not begun: there is nothing for a workflow to do."""
    outcome: str | None = None
    cause: str | None = None
    retry_in: float | None = None
    seen: str | None = None
    """The hash that a decision must name."""
    seen_delta: str | None = None
    steps: int = 0

    @property
    def runnable(self) -> bool:
        return not (self.ended or self.failed or self.waiting_for)


class StageInput(Record):
    chapter: int
    stage: Stage


class DecisionInput(Record):
    chapter: int
    payload: str
    """Whatever was signalled, as JSON. It has not been validated."""
    receipt: str
    """The id of a decision that came with none."""
