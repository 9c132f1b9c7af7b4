"""The steps of a chapter's journal. A chapter's whole state comes from replaying these."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from schemas.base import Record
from schemas.context import ContextPackage, LeftOut
from schemas.contract import Contract, Options
from schemas.decision import Decision
from schemas.delta import Delta
from schemas.extraction import Agenda, ChapterAudit, Extracted, Voice
from schemas.findings import CrossCheck, Finding, Query, Report
from schemas.impact import Reliance
from schemas.limits import ReachedLimit
from schemas.notes import Block
from schemas.pipeline import Pipeline
from schemas.plans import Outline, PlanOptions
from schemas.stages import Stage
from schemas.study import Dissection, Links
from schemas.words import Words


class Accepted(Record):
    """A text that has passed its gates, and its state changes, from which an edit goes on."""

    text: str
    delta: Delta
    unread: list[int] = []
    """The paragraphs of which the delta is no full account."""


class Decided(Record):
    kind: Literal["decision"] = "decision"
    decision: Decision
    contract: Contract | None = None
    """The author's own wording, where the decision brings one."""
    outline: Outline | None = None
    """Likewise, for a plan."""
    reopens: Accepted | None = None
    """A settled chapter, as a decision to change it found it."""
    notes: list[str] = []
    """For a revision that is to mend what a rewrite has broken, those findings."""
    agenda: Agenda | None = None
    """For a reading, what the decision leaves to be read."""
    replans: bool | None = None
    """The author's outline has changed under the chapter. It gets a new contract, and keeps its text."""


class Proposed(Record):
    kind: Literal["options"] = "options"
    options: Options
    outlined: bool | None = None
    """The author's outline has made the choice already."""
    missed: list[LeftOut] | None = None
    """What the author gave, and the planner had no room for."""


class Outlined(Record):
    kind: Literal["outlines"] = "outlines"
    options: PlanOptions


class Frozen(Record):
    kind: Literal["S0"] = "S0"
    contract: Contract
    package: ContextPackage
    pipeline: Pipeline
    repair_limit: int


class Drafted(Record):
    kind: Literal["S1"] = "S1"
    text: str
    revised: str | None = None
    """For a chapter that was begun in CanonLoom, the revision that it came with."""


class HandEdited(Record):
    kind: Literal["hand-edit"] = "hand-edit"
    text: str
    draft: str | None
    """What the first draft's file holds now, if the author changed that too."""


class Checked(Record):
    kind: Literal["S2"] = "S2"
    report: Report


class Repaired(Record):
    kind: Literal["S3"] = "S3"
    method: Literal["none", "patch", "redraft"]
    targets: list[Finding] = []
    text: str
    discarded: str | None = None
    """A candidate that came out worse than the text it was to repair."""
    report: Report | None = None
    """The quick check of the new text."""
    versions: list[str] | None = None
    """For a revision of some paragraphs, the texts that the author may pick from. Until then `text` is the old one."""


class FellBack(Record):
    """Repairs have run out, and an earlier candidate had fewer blocking findings."""

    kind: Literal["fallback"] = "fallback"
    text: str


class Audited(Record):
    kind: Literal["S4"] = "S4"
    report: Report
    delta: Delta | None
    """None when the text was not worth a model's reading."""
    built_on: list[Reliance] = []
    queries: list[Query] | None = None
    """What was looked up in the earlier chapters."""


class Reviewed(Record):
    kind: Literal["S5"] = "S5"
    report: Report


class CrossChecked(Record):
    kind: Literal["S5b"] = "S5b"
    cross: CrossCheck


class Settled(Record):
    kind: Literal["S6"] = "S6"


class Read(Record):
    """What came of one step of a reading. It opens a run, and says all that the next step needs."""

    kind: Literal["read"] = "read"
    notes: list[Extracted] = []
    """Of the chapters of a wave, before they are reconciled."""
    extracted: Annotated[list[Extracted], BeforeValidator(lambda x: [x] if isinstance(x, dict) else x or [])] = []
    """Release 0.1.0 stored a single chapter."""
    voice: Voice | None = None
    audits: list[ChapterAudit] = []
    setting: list[Block] | None = None
    studied: list[Dissection] | None = None
    linked: Links | None = None
    agenda: Agenda
    decisions: list[str]
    """The ids of the latest, so that none is recorded twice."""


class Halted(Record):
    """A stage could not go on. With no `waiting_for`, it failed."""

    kind: Literal["halt"] = "halt"
    stage: Stage
    waiting_for: Literal["agent", "model", "budget"] | None
    cause: str
    message: Words
    tasks: list[str] = []
    retry_in: float | None = None
    next_command: str | None = None
    plain: Words | None = None
    """The message for a page: without the `details`, and with no command or setting in it."""
    details: Words | None = None
    limit: ReachedLimit | None = None


Step = Annotated[
    Decided | Proposed | Outlined | Frozen | Drafted | HandEdited | Checked | Repaired | FellBack
    | Audited | Reviewed | CrossChecked | Settled | Read | Halted,
    Field(discriminator="kind"),
]  # fmt: skip


class Entry(Record):
    number: int
    run: str
    at: str
    step: Step
    seal: str = ""
    """The hash of this entry and the seal before it, so that a changed report is noticed."""
