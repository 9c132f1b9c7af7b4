"""Comparing a run with a baseline, trial by trial."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from evals.harness.results import CHECK_TITLES, COST_TITLES, SCORE_TITLES, Result, TrialResult
from schemas.errors import InkgateError
from schemas.words import NOTHING, Words, _

Trend = Literal["better", "same", "worse", "unrated"]
TREND_TITLES: dict[Trend, Words] = {
    "better": _("better"),
    "same": _("same"),
    "worse": _("worse"),
    "unrated": NOTHING,
}
TITLES = SCORE_TITLES | COST_TITLES | {str(name): title for name, title in CHECK_TITLES.items()}
COST_MARGIN = 1.25


@dataclass(frozen=True)
class Difference:
    case: str
    condition: str
    measure: str
    baseline: float
    now: float
    verdict: Trend


@dataclass(frozen=True)
class Comparison:
    baseline: str
    differences: list[Difference]
    unmatched: list[str]
    """The trials that the baseline lacks, or ran on another version of the case."""

    @property
    def notable(self) -> list[Difference]:
        """The scores that have moved, and whatever else has got better or worse."""
        moved = (row for row in self.differences if row.now != row.baseline)
        return [row for row in moved if row.measure in SCORE_TITLES or row.verdict in ("better", "worse")]

    @property
    def worse(self) -> list[Difference]:
        return [difference for difference in self.differences if difference.verdict == "worse"]


class Incomparable(InkgateError):
    pass


def compare(result: Result, baseline: Result) -> Comparison:
    if result.plan.simulated != baseline.plan.simulated:
        raise Incomparable(
            _("One of the two runs is simulated and the other is not, so comparing them would say nothing."),
            next_command="inkgate eval list",
        )
    earlier = {(trial.case_sha256, trial.condition): trial for trial in baseline.trials}
    pairs = [(trial, earlier.get((trial.case_sha256, trial.condition))) for trial in result.trials]
    if not any(was for __, was in pairs):
        raise Incomparable(
            _("The baseline, {id}, has none of this run's cases under the same condition.", id=baseline.plan.id),
            next_command="inkgate eval list",
        )
    same_judge = _judge(result) == _judge(baseline)
    return Comparison(
        baseline.plan.id,
        [Difference(now.case, now.condition, *row) for now, was in pairs if was for row in _rows(was, now, same_judge)],
        [f"{now.case}/{now.condition}" for now, was in pairs if not was],
    )


def _judge(result: Result) -> tuple[str, str, str]:
    name = result.plan.models["judge"]
    return name, result.plan.label if name == "agent" else "", result.rubric_sha256


def _rows(was: TrialResult, now: TrialResult, same_judge: bool) -> Iterator[tuple[str, float, float, Trend]]:
    old, new = was.scores, now.scores
    # A mean may hide a check that fell, so the checks are rated and the means are not.
    if old.deterministic is not None and new.deterministic is not None:
        yield "deterministic", old.deterministic, new.deterministic, "unrated"
    if old.judged is not None and new.judged is not None:
        rated = same_judge and old.deviation is not None and new.deviation is not None
        apart = _trend(new.clearly_above(old), old.clearly_above(new))
        yield "judged", old.judged, new.judged, apart if rated else "unrated"
    if old.combined is not None and new.combined is not None:
        yield "combined", old.combined, new.combined, "unrated"
    for name, check in now.checks.items():
        if (before := was.checks[name]).total or check.total:
            first, second = (round(100 * each.share, 1) for each in (before, check))
            yield name, first, second, _trend(second > first, second < first)
    for cost in COST_TITLES if was.costs and now.costs else ():
        first, second = getattr(was.costs, cost), getattr(now.costs, cost)
        dearer = _trend(first > COST_MARGIN * second, second > COST_MARGIN * first)
        yield cost, first, second, "unrated" if cost == "seconds" else dearer  # Time is mostly the provider's.


def _trend(better: bool, worse: bool) -> Trend:
    return "worse" if worse else "better" if better else "same"
