"""What passes through Temporal: references and hashes, never prose or keys."""

import re
from typing import Any, Literal

from schemas.base import Json, Record
from schemas.decision import DecisionKind
from schemas.stages import Stage, WaitingFor

CHAPTER_WORKFLOW = "Chapter"
PLAN_WORKFLOW = "Plan"
BATCH_WORKFLOW = "Batch"
READING_WORKFLOW = "Reading"
GRAPH_WORKFLOW = "Graph"
QUESTION_WORKFLOW = "Question"
DECIDE_SIGNAL = "decide"
WAKE_SIGNAL = "wake"
VOTE_SIGNAL = "vote"
LOCATE_ACTIVITY = "locate"
DECIDE_ACTIVITY = "record decision"
NEXT_ACTIVITY = "next in batch"
NOTIFY_ACTIVITY = "notify"
GRAPH_ACTIVITY = "update the graph"
QUESTION_ACTIVITY = "answer the question"
STAGES_WITH_CALLS: tuple[Stage, ...] = ("S4", "S5", "S5b")
"""Their model calls run side by side, each as an activity."""
DOUBTER, AUDITOR, SECOND_LOOK = LOOK_UP_CALLS = ("doubter", "auditor", "second-look")
"""The calls of S4 that are made in turn, since each needs the replies before it."""
LOCAL_ACTIVITIES: dict[Stage, str] = {
    "S0": "S0 freeze the contract",
    "S2": "S2 quick check",
    "S3": "S3 skipped",
    "S4": "S4 verdict",
    "S5": "S5 verdict",
    "S5b": "S5b verdict",
    "S6": "S6 settle",
}
"""For a stage that calls no model. Temporal's timeline shows a local activity's name, and not its summary."""
FALLBACK_ACTIVITY = "S3 no repair left → keep the best candidate"
HALTED = "halted"
"""The type of an activity's failure for good. Its cause is in the book."""
HEARTBEAT_SECONDS = 60

Target = int | str
"""A chapter's number, the name of a plan (`idea`, `project`, `volume-2`, `arc-3`) or of a question, or `READING`."""
LAST_CHAPTER = 999_999
"""The highest number that a chapter can be asked for by."""
READING = "reading"
"""Extraction and audit. A book has one at a time."""
GRAPH = "graph"
"""Carrying the story's changes to Neo4j."""
QUESTION_NAME = re.compile(r"question-[0-9]{12}")


class BookInput(Record):
    book: str
    searchable: bool = True
    """False on a cluster that would not register Inkgate's search attributes."""


class WorkInput(BookInput):
    target: Target
    decision: dict[str, Any] | None = None
    """A first decision, from a batch: a child workflow cannot be started and signalled at once."""


class Verdict(Record):
    """What the stages so far have made of a chapter's text. The workflow branches on it."""

    task: Literal["write", "adopt", "restore"] = "write"
    passed: list[Stage] = []
    chosen: bool = False
    """The author has chosen a direction, or has left the choice to the planner."""
    blocking: int = 0
    """Verified breaches that the author has not decided; likewise `splits` and `unverified`."""
    splits: int = 0
    unverified: int = 0
    fixes: int = 0
    """Findings that the author has asked to have fixed."""
    versions: int = 0
    """Of some paragraphs, for the author to pick from."""
    repairs: int = 0
    repair_limit: int = 0
    """It is 0 for the author's own words, which are never repaired unasked."""
    better_candidate: bool = False
    """An earlier text of this round had fewer blocking findings."""
    votes: int = 0
    """In favour of this very text. They are counted once it has passed its gates, and only if some are required."""
    votes_required: int = 0
    approved: bool = False

    def follows(self, earlier: "Verdict") -> bool:
        """Whether nothing that had been done has been undone."""
        undone = (earlier.chosen and not self.chosen) or not set(earlier.passed) <= set(self.passed)
        return self.task == earlier.task and not undone


class Position(Record):
    """Where a chapter, a plan or a reading stands, as its files tell it."""

    stage: Stage
    attempt: int = 1
    waiting_for: WaitingFor | None = None
    failed: bool = False
    ended: bool = False
    """Settled, planned, read, cancelled, rejected or not begun: there is nothing for a workflow to do."""
    outcome: str | None = None
    cause: str | None = None
    retry_in: float | None = None
    seen: str | None = None
    """The hash that a decision must name."""
    seen_delta: str | None = None
    steps: int = 0
    edited: bool = False
    """The author has changed the text or the contract by hand, and no stage has taken that in."""
    local: bool = False
    """The stage that is due calls no model, so it can run as a local activity."""
    calls: list[str] = []
    """The model calls that the stage may make, each as an activity."""
    verdict: Verdict = Verdict()
    batch: str | None = None
    """The workflow to wake when this one comes to rest."""
    tokens: int = 0
    """What it has cost so far, once it waits."""
    about: str | None = None
    """For a reading, what it is doing."""

    @property
    def runnable(self) -> bool:
        return not (self.ended or self.failed or self.waiting_for)

    @property
    def is_on_course(self) -> bool:
        return not (self.ended or self.cause or self.edited)

    def calls_before(self, call: str) -> list[str]:
        """Those whose replies it needs."""
        in_turn = [name for name in LOOK_UP_CALLS if name in self.calls]
        return in_turn[: in_turn.index(call)] if call in in_turn else []


class StageInput(Record):
    target: Target
    stage: Stage
    steps: int
    """The length of the journal. If it is no longer that, the stage is not run."""
    local: bool = False
    call: str = ""


class StageResult(Record):
    at: Position | None = None
    done: bool = False
    """The stage's step is in the journal, or the call's reply is on record."""
    looks_again: bool = False
    """The auditor has asked for more to be looked up, and more has been found."""
    failure: str | None = None
    """Why it halted."""
    tokens: int = 0
    cost: float | None = None


class DecisionSignal(Record):
    """The payload of `decide`. It refers to a decision, and any other field of one that it gives must agree."""

    kind: DecisionKind
    proof: str = ""
    """The code under which the book keeps the decision."""
    standing: Literal["batch", "rest"] | None = None
    """In place of a proof: the decision follows from the batch's file, or from a model's having had its rest."""

    def payload(self) -> Json:
        return self.model_dump(exclude_defaults=True)


class DecisionInput(Record):
    target: Target
    payload: str
    """Whatever was signalled, as JSON. It has not been validated."""
    receipt: str
    """The id of a decision that came with none."""


class BatchStep(Record):
    do: Literal["drive", "wait", "end"]
    target: Target | None = None
    workflow_id: str = ""
    decision: dict[str, Any] | None = None
    reason: str = ""
    notify: bool = False


def is_question(target: Target) -> bool:
    return bool(QUESTION_NAME.fullmatch(str(target)))


def workflow_for(target: Target) -> str:
    if is_question(target):
        return QUESTION_WORKFLOW
    return CHAPTER_WORKFLOW if isinstance(target, int) else READING_WORKFLOW if target == READING else PLAN_WORKFLOW


def call_activity(stage: Stage) -> str:
    return f"{stage} call"


def label_of(target: Target) -> str:
    return f"chapter {target}" if isinstance(target, int) else target
