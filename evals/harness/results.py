"""`result.json`: what a run came to. The report and every comparison are made from this alone."""

from statistics import mean, stdev
from typing import Literal, get_args

from pydantic import Field, field_validator

from schemas.base import Record
from schemas.pipeline import Condition
from schemas.words import Words

CheckName = Literal[
    "artifacts", "boundaries", "quotes", "contradictions", "look-alikes", "repairs", "limits", "recalls", "allowance"
]
LABELLED = ("contradictions", "look-alikes", "recalls")
"""The checks that only a case with such labels has."""
Criterion = Literal["continuity", "contract", "character", "prose", "pull"]
CRITERIA: tuple[Criterion, ...] = get_args(Criterion)

CHECK_TITLES: dict[CheckName, Words] = {
    "artifacts": Words("Artifacts complete", "产物齐全"),
    "boundaries": Words("Writes inside their boundary", "写入未越界"),
    "quotes": Words("Quotes located", "引文可定位"),
    "contradictions": Words("Planted contradictions caught", "查出预埋的矛盾"),
    "look-alikes": Words("Look-alikes with no false alarm", "似是而非处未误报"),
    "repairs": Words("Repairs that did not regress", "修订未引入新问题"),
    "limits": Words("Chapters within their limits", "各章符合篇幅等限制"),
    "recalls": Words("Earlier details recalled", "记得前文细节"),
    "allowance": Words("Costs within the allowance", "开销未超额度"),
}
COST_TITLES = {
    "calls": Words("Calls", "调用次数"),
    "tokens": Words("Tokens", "token"),
    "seconds": Words("Seconds", "秒"),
    "decisions": Words("Author decisions", "作者裁定"),
}
SCORE_TITLES = {
    "deterministic": Words("Deterministic", "客观分"),
    "judged": Words("Judged", "评审分"),
    "combined": Words("Combined", "综合分"),
}
CRITERION_TITLES: dict[Criterion, Words] = {
    "continuity": Words("Continuity", "连贯"),
    "contract": Words("Contract", "契约"),
    "character": Words("Character", "人物"),
    "prose": Words("Prose", "文笔"),
    "pull": Words("Pull", "吸引力"),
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
            return Words(
                f"{said}: SIMULATED, so it proves the engine and never the writing",
                f"{said}：模拟模型，只能检验引擎，不能检验文笔",
            )
        if "replay" in self.models.values():
            return Words(f"{said}: REPLAYED from a recording", f"{said}：回放的录制内容")
        return Words(said, said)

    @property
    def judged_by(self) -> Words:
        if not self.readings:
            return Words("none", "无")
        name, count = self.models["judge"], self.readings
        own = Words(", which also wrote", "，与执笔的是同一个模型") if name == self.models["writer"] else Words("", "")
        name = f"{self.label} ({name})" if self.label and own.en else name
        return Words(
            f"{name}{own.en}; {count} reading(s) of each story, blind to the condition",
            f"{name}{own.zh}；每篇读 {count} 遍，不知道条件",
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


class Reading(Record):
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
    def of(cls, checks: dict[CheckName, Check], readings: list[Reading]) -> "Scores":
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
    readings: list[Reading] = []
    chapters: list[str] = []

    @field_validator("checks")
    @classmethod
    def _with_later_checks(cls, checks: dict[CheckName, Check]) -> dict[CheckName, Check]:
        """A baseline may be older than a check."""
        return {name: checks.get(name, Check()) for name in CHECK_TITLES}


def judges_verdict(trials: list[TrialResult]) -> Words:
    """Which of one case's conditions the judge tells apart by more than its own spread."""
    if sum(trial.scores.deviation is not None for trial in trials) < 2:
        return Words("", "")
    pairs = [f"{a.condition} > {b.condition}" for a in trials for b in trials if a.scores.clearly_above(b.scores)]
    if not pairs:
        return Words(
            "The judge does not tell these conditions apart: their readings overlap.",
            "评审分不出这些条件的高下：各自的评分范围互有重叠。",
        )
    return Words(
        f"Judged apart by more than the judge's spread: {', '.join(pairs)}.",
        f"差距超过评审自身波动的有：{'、'.join(pairs)}。",
    )


class Result(Record):
    plan: Plan
    rubric_sha256: str
    credits: dict[str, str]
    """Who wrote each case and its labels."""
    trials: list[TrialResult] = Field(min_length=1)

    @property
    def finished(self) -> bool:
        return all(trial.finished and len(trial.readings) == self.plan.readings for trial in self.trials)
