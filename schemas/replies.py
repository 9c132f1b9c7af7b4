"""The JSON that models are asked for. Output follows key order, so evidence always comes before a verdict."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from schemas.base import NonBlank
from schemas.delta import EntityType, Frame, Ledger, Stance
from schemas.findings import Category, Severity

_Upper = BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value)
_Lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
# Models write "nothing" as null, false, 0, "" or [], whatever the field's type.
_Blank = BeforeValidator(lambda value: value or "")
_Text = Annotated[str, _Blank]
_Flag = Annotated[bool, BeforeValidator(lambda value: value or False)]
_Names = Annotated[
    list[NonBlank], BeforeValidator(lambda value: list(filter(None, value)) if isinstance(value, list) else value or [])
]
_Frame = Annotated[Frame, _Lower, BeforeValidator(lambda value: value or "present")]
_Number = Annotated[int, BeforeValidator(lambda value: value or 0)]
_Numbers = Annotated[list[int], BeforeValidator(lambda value: value or [])]


class Answer(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Direction(Answer):
    title: NonBlank
    scene_shape: _Text = ""
    whats_new: _Text = ""
    summary: NonBlank
    objective: NonBlank
    viewpoint: NonBlank
    time: NonBlank
    location: NonBlank
    cast: _Names
    beats: list[NonBlank] = Field(min_length=1)
    required_changes: _Names
    forbidden_changes: _Names
    exit_state: NonBlank
    look_up: _Names = []
    risk: _Text


class Directions(Answer):
    weighed: _Names = []
    """A line for each direction that a planner thought of, where it writes out only the one that it takes."""
    options: list[Direction] = Field(min_length=1)
    why: _Text
    recommended: int


class RangeDirection(Direction):
    holds: _Numbers = []
    """Of the points that the author gave a range of chapters, those that happen in this one."""
    told: _Numbers = []
    """Those that have happened already."""


class RangeDirections(Directions):
    options: list[RangeDirection] = Field(min_length=1)  # type: ignore[assignment]


class CitedCorrection(Answer):
    correction: _Text
    quote: _Text


class Recurrence(Answer):
    lesson: _Text
    evidence: list[CitedCorrection] = []


class ProposedLesson(Answer):
    evidence: list[CitedCorrection]
    rule: NonBlank
    roles: list[Annotated[str, _Lower]] = []


class Learned(Answer):
    again: list[Recurrence] = []
    lessons: list[ProposedLesson]


class PlannedPart(Answer):
    title: NonBlank
    goal: NonBlank
    chapters: int = Field(default=1, ge=1)
    closes: _Names = []


class Person(Answer):
    name: NonBlank
    gender: _Text = ""
    description: _Text = ""


class Rule(Answer):
    subject: NonBlank
    key: NonBlank
    value: NonBlank


class Promise(Answer):
    ledger: Annotated[Ledger, _Lower]
    name: NonBlank
    text: NonBlank
    due: _Number = 0


class Planned(Answer):
    title: NonBlank
    goal: NonBlank
    ending: NonBlank
    parts: list[PlannedPart] = []
    cast: list[Person] = []
    rules: list[Rule] = []
    ledger: list[Promise] = []
    risk: _Text = ""


class Plans(Answer):
    options: list[Planned] = Field(min_length=1)
    why: _Text
    recommended: int


class PlacingPart(PlannedPart):
    holds: _Numbers = []
    """The author's points that happen in it."""


class Placing(Planned):
    parts: list[PlacingPart] = []  # type: ignore[assignment]
    throughout: _Numbers = []
    """The author's points that are no event of any one part."""


class Placings(Plans):
    options: list[Placing] = Field(min_length=1)  # type: ignore[assignment]


class Doubt(Answer):
    paragraph: _Number
    question: _Text
    words: _Names


class Doubts(Answer):
    doubts: list[Doubt]


class BookDoubt(Doubt):
    cites: _Names = []


class BookDoubts(Answer):
    """In the audit of a written book, a doubt may also name the lines of state that its sentence seems to break."""

    doubts: list[BookDoubt]


_Doubts = Annotated[list[Doubt], BeforeValidator(lambda value: value or [])]


class Claim(Answer):
    paragraph: _Number
    quote: _Text
    cites: _Text
    earlier: _Text = ""
    issue: NonBlank
    breach: Annotated[Literal["contract", "canon", "limits", "none"], _Lower]
    category: Annotated[Category, _Lower]
    severity: Annotated[Severity, _Upper]
    fix: _Text


class Claims(Answer):
    findings: list[Claim]


class Audit(Claims):
    look_again: _Doubts = []


class Seen(Answer):
    paragraph: _Number
    quote: _Text


class SeenEntity(Seen):
    name: NonBlank
    type: Annotated[EntityType, _Lower]
    aliases: _Names = []
    description: _Text = ""


class SeenFact(Seen):
    subject: NonBlank
    aspect: Annotated[Literal["life", "place", "holder", "trait", "status", "kin", "relation", "rule", "time"], _Lower]
    key: _Text = ""
    value: Annotated[NonBlank, BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value)]
    frame: _Frame = "present"
    believer: _Text = ""
    changed: _Flag = False


class SeenMove(Seen):
    ledger: Annotated[Ledger, _Lower]
    name: NonBlank
    status: Annotated[NonBlank, _Lower]
    text: _Text = ""
    weight: Annotated[Literal["major", "minor", ""], _Blank] = ""
    due: _Number = 0
    debtor: _Text = ""
    creditor: _Text = ""
    gain: _Text = ""
    trigger: _Text = ""
    reader_knows: _Flag = False


class SeenKnowledge(Seen):
    who: NonBlank
    secret: NonBlank
    stance: Annotated[Stance, _Lower]
    belief: _Text = ""
    source: _Text = ""


class SeenEvent(Seen):
    subject: NonBlank
    action: NonBlank
    object: _Text = ""


class SeenUse(Seen):
    who: NonBlank
    how: Annotated[Literal["acts", "handles", "knows"], _Lower]
    what: _Text = ""
    frame: _Frame = "present"


class Summaries(Answer):
    """All that is asked for when story state is disabled."""

    summary: NonBlank
    arc: _Text = ""
    volume: _Text = ""


class Changes(Answer):
    entities: list[SeenEntity]
    facts: list[SeenFact]
    ledger: list[SeenMove]
    knowledge: list[SeenKnowledge]
    events: list[SeenEvent]
    uses: list[SeenUse]


class Extraction(Summaries, Changes):
    pass


class SeenLadder(Seen):
    subject: NonBlank
    key: NonBlank
    ranks: _Names = Field(min_length=2)


class SeenSecret(Seen):
    secret: _Text = ""


class SeenClash(Seen):
    earlier: _Text


class Setting(Answer):
    """What a part of the author's setting notes says."""

    hidden: list[SeenSecret]
    entities: list[SeenEntity]
    facts: list[SeenFact]
    ladders: list[SeenLadder] = []
    ledger: list[SeenMove]
    knowledge: list[SeenKnowledge] = []
    clashes: list[SeenClash] = []


class SameName(Answer):
    name: NonBlank
    means: NonBlank
    chapters: Annotated[list[int], BeforeValidator(lambda value: value or [])] = []
    """Those in which it does. With none, it always does."""


class OfItem(Answer):
    item: Annotated[str, BeforeValidator(lambda value: str(value).strip("[] "))]
    """A ref, such as `4.l1`."""


class MissedStep(OfItem):
    ledger: Annotated[Ledger, _Lower]
    name: NonBlank
    status: Annotated[NonBlank, _Lower]
    text: _Text = ""


class Knower(OfItem):
    who: NonBlank
    secret: NonBlank
    learns: _Flag
    source: _Text = ""


class SameKey(OfItem):
    key: NonBlank


class Day(OfItem):
    day: int


class Recap(Answer):
    name: Annotated[Literal["arc", "volume"], _Lower]
    chapter: int
    text: NonBlank


class Corrections(Answer):
    """To the notes of chapters that were read side by side."""

    names: list[SameName]
    entries: list[SameName]
    ledger: list[MissedStep]
    knowledge: list[Knower]
    keys: list[SameKey]
    days: list[Day]
    recaps: list[Recap]


class SummarisedAudit(Audit, Summaries):
    pass


class JointAudit(SummarisedAudit, Changes):
    pass


class ChangeAudit(SummarisedAudit):
    summary: _Text = ""
    """Blank, it stays as it was."""


class JointChangeAudit(ChangeAudit, Changes):
    pass


class Contradiction(Seen):
    cites: _Text
    earlier: _Text
    issue: NonBlank
    innocent: _Text
    category: Annotated[Category, _Lower]
    severity: Annotated[Literal["MAJOR", "MINOR", "NONE"], _Upper]


class Contradictions(Answer):
    findings: list[Contradiction]
    look_again: _Doubts = []


class SeenManner(Seen):
    aspect: Annotated[Literal["viewpoint", "tense", "distance", "register", "dialogue", "structure", "voice"], _Lower]
    value: NonBlank


class Manners(Answer):
    manners: list[SeenManner] = Field(min_length=1)
    words: _Names = []
    names: _Names = []


class Edit(Answer):
    action: Annotated[Literal["replace", "insert_after", "cut"], _Lower]
    paragraph: int
    text: _Text


class Patch(Answer):
    edits: list[Edit] = Field(min_length=1)


class Rewordings(Answer):
    versions: list[str] = Field(min_length=1)


class Verdict(Answer):
    paragraph: _Number
    quote: _Text
    reason: NonBlank
    upheld: bool
