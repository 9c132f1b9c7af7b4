import pytest

from evals.harness.baseline import Incomparable, compare
from evals.harness.cases import find_case
from evals.harness.folder import EvalFolder
from evals.harness.questions import rubric_sha256
from evals.harness.results import (
    CRITERIA,
    Check,
    Costs,
    JudgeReading,
    Mark,
    Plan,
    Result,
    Scores,
    TrialResult,
    judges_verdict,
)


def result(marks=(6, 7), faults=1, tokens=100, seconds=1, case="a", judge="m", simulated=False):
    readings = [JudgeReading(marks=dict.fromkeys(CRITERIA, Mark(score=mark, reason="-"))) for mark in marks]
    checks = {"contradictions": Check(total=4, faults=["-"] * faults)}
    trial = TrialResult(
        case="ferry",
        case_sha256=case,
        condition="standard",
        finished=True,
        scores=Scores.of(checks, readings),
        checks=checks,
        costs=Costs(tokens=tokens, seconds=seconds),
        readings=readings,
    )
    asked = {"cases": ["ferry"], "conditions": ["standard"], "readings": len(marks), "simulated": simulated}
    plan = Plan(id="x", started_at="-", version="0", models={"writer": "m", "judge": judge}, **asked)
    return Result(plan=plan, rubric_sha256="r", credits={}, trials=[trial])


@pytest.mark.parametrize(
    ("now", "changed"),
    [
        ({}, {}),
        ({"faults": 2}, {"contradictions": "worse"}),
        ({"faults": 0, "tokens": 126}, {"contradictions": "better", "tokens": "worse"}),
        ({"tokens": 125, "seconds": 99}, {}),
        ({"marks": (4, 5)}, {"judged": "worse"}),
        ({"marks": (8, 8)}, {"judged": "better"}),
        ({"marks": (3, 6)}, {}),
        ({"marks": (3,)}, {}),
        ({"marks": (4, 5), "judge": "another"}, {}),
    ],
)
def test_only_a_change_beyond_the_noise_is_rated(now, changed):
    rows = compare(result(**now), result()).differences
    assert {row.measure: row.verdict for row in rows if row.verdict in ("better", "worse")} == changed


def test_the_judge_tells_conditions_apart_only_where_their_readings_do_not_overlap():
    [low], [middle], [high] = (result(marks=marks).trials for marks in ((4, 5), (5, 6), (6, 7)))
    low.condition, high.condition = "one-prompt", "deep"
    assert "overlap" in judges_verdict([low, middle]).en
    assert judges_verdict([low, middle, high]).en.endswith(": deep > one-prompt.")


@pytest.mark.parametrize("now", [{"case": "edited"}, {"simulated": True}])
def test_unlike_runs_are_not_compared(now):
    with pytest.raises(Incomparable):
        compare(result(**now), result())


def test_the_published_result_is_of_todays_case_rubric_and_scoring():
    published = EvalFolder(None).baseline("published")
    assert published.finished and not published.plan.simulated and published.rubric_sha256 == rubric_sha256()
    for trial in published.trials:
        assert trial.case_sha256 == find_case(trial.case).sha256
        assert trial.scores == Scores.of(trial.checks, trial.readings)
