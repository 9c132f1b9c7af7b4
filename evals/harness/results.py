"""`result.json`: what a run came to. The report and every comparison are made from this alone."""

from statistics import mean, stdev
from typing import Literal, get_args

from pydantic import Field, field_validator

from schemas.base import Record
from schemas.pipeline import Condition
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


class Plan(Record):
    """`run.json`: what was asked for."""

    id: str = Field(pattern=r"^[\w-]+$")
    started_at: str
    version: str
    cases: list[str]
    conditions: list[Condition]
    readings: int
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
        if not self.readings:
            return _("none")
        name, count = self.models["judge"], self.readings
        judge = verbatim(name)
        if name == self.models["writer"]:
            model = f"{self.label} ({name})" if self.label else name
            judge = _("{model}, which also wrote", model=model)
        return ngettext(
            "{judge}; {count} reading of each story, blind to the condition",
            "{judge}; {count} readings of each story, blind to the condition",
            count,
            judge=judge,
        )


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


class Scores(Record):
    """Each out of 100."""

    deterministic: float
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
    def of(cls, checks: dict[CheckName, Check], readings: list[JudgeReading]) -> "Scores":
        """All of a case's conditions are scored on the same checks, so none gains by having more to count."""
        fixed = 100 * mean(check.share for name, check in checks.items() if check.total or name not in LABELLED)
        if not (read := [reading.score for reading in readings]):
            return cls(deterministic=round(fixed, 1))
        return cls(
            deterministic=round(fixed, 1),
            judged=round(mean(read), 1),
            lowest=round(min(read), 1),
            highest=round(max(read), 1),
            deviation=round(stdev(read), 1) if len(read) > 1 else None,
            combined=round((fixed + mean(read)) / 2, 1),
        )


class TrialResult(Record):
    case: str
    case_sha256: str
    condition: Condition
    finished: bool
    scores: Scores
    checks: dict[CheckName, Check]
    costs: Costs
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

    @property
    def finished(self) -> bool:
        return all(trial.finished and len(trial.readings) == self.plan.readings for trial in self.trials)
