"""`result.json`: what a run came to. The report and every comparison are made from this alone."""

from statistics import mean, stdev
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field, StringConstraints, field_validator

from schemas.base import Record
from schemas.pipeline import CONDITIONS, Condition
from schemas.words import NOTHING, Words, _, ngettext, verbatim

CheckName = Literal[
    "artifacts", "boundaries", "quotes", "contradictions", "look-alikes", "repairs", "limits", "recalls", "allowance"
]
LABELLED = ("contradictions", "look-alikes", "recalls")
"""The checks that only a case with such labels has."""
Criterion = Literal["continuity", "contract", "character", "prose", "pull"]
CRITERIA: tuple[Criterion, ...] = get_args(Criterion)

CHECK_TITLES: dict[CheckName, Words] = {
    "artifacts": _("Artifacts complete"),
    "boundaries": _("Writes inside their boundary"),
    "quotes": _("Quotes located"),
    "contradictions": _("Planted contradictions caught"),
    "look-alikes": _("Look-alikes with no false alarm"),
    "repairs": _("Repairs that did not regress"),
    "limits": _("Chapters within their limits"),
    "recalls": _("Earlier details recalled"),
    "allowance": _("Costs within the allowance"),
}
COST_TITLES = {
    "calls": _("Calls"),
    "tokens": _("Tokens"),
    "seconds": _("Seconds"),
    "decisions": _("Author decisions"),
}
SCORE_TITLES = {
    "deterministic": _("Deterministic"),
    "judged": _("Judged"),
    "combined": _("Combined"),
}
CRITERION_TITLES: dict[Criterion, Words] = {
    "continuity": _("Continuity"),
    "contract": _("Contract"),
    "character": _("Character"),
    "prose": _("Prose"),
    "pull": _("Pull"),
}


def _one_name(name: str) -> str:
    if name.strip(".") == "" or set(name) & set("/\\:"):
        raise ValueError("must be a folder's name, not a path")
    return name


# A result may come from anyone, and these become folders when its stories are exported.
CaseName = Annotated[str, AfterValidator(_one_name)]
ConditionName = Annotated[str, StringConstraints(pattern=r"^[\w-]+$")]


class Plan(Record):
    """`run.json`: what was asked for."""

    id: str = Field(pattern=r"^[\w-]+$")
    started_at: str
    version: str
    cases: list[str]
    conditions: list[ConditionName]
    given: list[str] = []
    """The conditions whose stories come from a folder or an earlier run."""
    readings: int
    pairs: int = 0
    """How often each two stories of a case are read together, in each order."""
    models: dict[str, str]
    """By role, and for the judge."""
    simulated: bool = False
    label: str = ""
    """Which model really answered, where its name does not say."""

    @field_validator("models")
    @classmethod
    def _named(cls, models: dict[str, str]) -> dict[str, str]:
        if not {"writer", "judge"} <= models.keys():
            raise ValueError("needs a writer and a judge")
        return models

    @property
    def written(self) -> list[Condition]:
        return [name for name in CONDITIONS if name in self.conditions and name not in self.given]

    @property
    def readings_due(self) -> int:
        return len(self.cases) * len(self.conditions) * (self.readings + (len(self.conditions) - 1) * self.pairs)

    @property
    def answered_by(self) -> Words:
        names = ", ".join(dict.fromkeys(name for role, name in self.models.items() if role != "judge"))
        said = f"{self.label} ({names})" if self.label else names
        if self.simulated:
            return _("{said}: SIMULATED, so it proves the engine and never the writing", said=said)
        if "replay" in self.models.values():
            return _("{said}: REPLAYED from a recording", said=said)
        return verbatim(said)

    @property
    def judged_by(self) -> Words:
        if not self.readings_due:
            return _("none")
        name = self.models["judge"]
        judge = verbatim(f"{self.label} ({name})" if self.label and name in ("agent", self.models["writer"]) else name)
        if name == self.models["writer"] and self.written:
            judge = _("{model}, which also wrote", model=judge)
        if self.readings:
            judge = ngettext(
                "{judge}; {count} reading of each story, blind to the condition",
                "{judge}; {count} readings of each story, blind to the condition",
                self.readings,
                judge=judge,
            )
        if self.pairs:
            judge = ngettext(
                "{judge}; {count} blind reading of each pair in each order",
                "{judge}; {count} blind readings of each pair in each order",
                self.pairs,
                judge=judge,
            )
        return judge


class Check(Record):
    total: int = 0
    faults: list[str] = []
    all_or_nothing: bool = False

    @property
    def passed(self) -> int:
        return self.total - len(self.faults)

    @property
    def share(self) -> float:
        return float(not self.faults) if self.all_or_nothing or not self.total else self.passed / self.total

    @property
    def tally(self) -> str:
        return f"{self.passed:,}/{self.total:,}" if self.total else "–"

    def count(self, fault: str | None) -> None:
        self.total += 1
        self.faults += [fault] if fault else []


class Costs(Record):
    calls: int = 0
    tokens: int = 0
    seconds: float = 0
    decisions: int = 0
    """Findings and splits that the author had to decide. Approving a chapter is not counted."""
    input_tokens: int = 0
    cached_tokens: int = 0
    """Of the input. Where the backend reports none, it is worked out from the prompts' common prefixes."""
    output_tokens: int = 0
    weighted: int = 0
    """As providers count: fresh input, a tenth of cached input, and four times the output."""
    against_one_prompt: float | None = None
    estimated: bool = False
    money: float | None = None


class Mark(Record):
    score: int
    reason: str
    quote: str = ""
    """The story's own words. Blank if the judge's could not be found."""


class JudgeReading(Record):
    marks: dict[Criterion, Mark] = Field(min_length=len(CRITERIA))

    @property
    def score(self) -> float:
        return 10 * mean(mark.score for mark in self.marks.values())


class PairReading(Record):
    case: str
    first: str
    """The condition that the judge knew as A."""
    second: str
    preferred: str
    why: str
    stories: dict[str, JudgeReading]


class Side(Record):
    condition: str
    won: int
    won_when_first: int
    read_first: int
    marks: dict[Criterion, float]
    judged: float
    costs: Costs | None = None


class Match(Record):
    """What the readings of two conditions together came to, on one case or on all."""

    cases: list[str]
    readings: int
    sides: list[Side]


class Scores(Record):
    """Each out of 100. A folder of chapters has only the judged score, since most checks need the book."""

    deterministic: float | None = None
    judged: float | None = None
    lowest: float | None = None
    highest: float | None = None
    deviation: float | None = None
    combined: float | None = None

    def clearly_above(self, other: "Scores") -> bool:
        """Every reading of this is above every reading of that. One reading has no spread, so it shows nothing."""
        return None not in (self.deviation, other.deviation) and (self.lowest or 0) > (other.highest or 0)

    def said(self, name: str) -> str:
        spread = f" ({self.lowest:g}–{self.highest:g})" if name == "judged" and self.deviation is not None else ""
        return "–" if (score := getattr(self, name)) is None else f"{score:.1f}{spread}"

    @classmethod
    def of(cls, checks: dict[CheckName, Check], readings: list[JudgeReading], *, text_only: bool = False) -> "Scores":
        """All of a case's conditions are scored on the same checks, so none gains by having more to count."""
        fixed = 100 * mean(check.share for name, check in checks.items() if check.total or name not in LABELLED)
        if not (read := [reading.score for reading in readings]):
            return cls(deterministic=None if text_only else round(fixed, 1))
        return cls(
            deterministic=None if text_only else round(fixed, 1),
            judged=round(mean(read), 1),
            lowest=round(min(read), 1),
            highest=round(max(read), 1),
            deviation=round(stdev(read), 1) if len(read) > 1 else None,
            combined=None if text_only else round((fixed + mean(read)) / 2, 1),
        )


class TrialResult(Record):
    case: CaseName
    case_sha256: str
    condition: ConditionName
    written_by: str | None = None
    """The model and the run, for a story that was taken from an earlier one."""
    finished: bool
    scores: Scores
    checks: dict[CheckName, Check]
    costs: Costs | None = None
    """Unknown for a folder of chapters."""
    other_alarms: list[str] = []
    """Blocking findings on no labelled sentence. Nobody has said whether they are right, so they are not scored."""
    readings: list[JudgeReading] = []
    chapters: list[str] = []

    @field_validator("checks")
    @classmethod
    def _with_later_checks(cls, checks: dict[CheckName, Check]) -> dict[CheckName, Check]:
        """A baseline may be older than a check."""
        return {name: checks.get(name, Check()) for name in CHECK_TITLES}


def judges_verdict(trials: list[TrialResult]) -> Words:
    """Which of one case's conditions the judge tells apart by more than its own spread."""
    if sum(trial.scores.deviation is not None for trial in trials) < 2:
        return NOTHING
    pairs = [f"{a.condition} > {b.condition}" for a in trials for b in trials if a.scores.clearly_above(b.scores)]
    if not pairs:
        return _("The judge does not tell these conditions apart: their readings overlap.")
    return _("Judged apart by more than the judge's spread: {pairs}.", pairs=pairs)


class Result(Record):
    plan: Plan
    rubric_sha256: str
    credits: dict[str, str]
    """Who wrote each case and its labels."""
    trials: list[TrialResult] = Field(min_length=1)
    pair_rubric_sha256: str | None = None
    pairs: list[PairReading] = []
    matches: list[Match] = []

    @property
    def finished(self) -> bool:
        read = len(self.pairs) + sum(len(trial.readings) for trial in self.trials)
        return all(trial.finished for trial in self.trials) and read == self.plan.readings_due
