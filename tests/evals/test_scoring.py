"""Every deterministic measure passes on a sound trial, and is made to fail."""

import shutil
import threading
from dataclasses import replace

import pytest

from evals.harness.author import Author
from evals.harness.cases import Case
from evals.harness.results import CRITERIA, Check, JudgeReading, Mark, Scores
from evals.harness.scoring import score_trial
from tests.support.books import append_to, replace_in, snapshot
from tests.support.endpoint import Endpoint, claim, extraction
from tests.support.trials import GIVEN, HARMLESS, HEAD, MISSED, WRITTEN, make_run, write


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    endpoint = Endpoint()
    with endpoint.in_background():
        return write(make_run(tmp_path_factory.mktemp("sound"), ["standard"]).trials[0], endpoint)


@pytest.fixture
def trial(sound, tmp_path):
    shutil.copytree(sound.folder, tmp_path / "trial")
    return replace(sound, folder=tmp_path / "trial")


def faults(trial):
    checks = score_trial(trial, []).checks
    return {name: check.faults for name, check in checks.items() if check.faults}


def observe(trial):
    (trace := trial.trace()).observe(trial.book, 1, [], 0)
    trace.save(trial.trace_file)


def test_a_sound_trial_fails_only_the_plant_that_nobody_saw(trial):
    before, result = snapshot(trial.book), score_trial(trial, [])
    assert snapshot(trial.book) == before
    assert faults(trial) == {"contradictions": [f"1: «{MISSED}» One arm."]}
    assert all(check.total for check in result.checks.values())
    assert result.scores.deterministic == round(100 * 8.5 / 9, 1)
    # An archivist and an auditor before the repair and after it, the editor, and the reviewer.
    assert (result.costs.calls, result.costs.decisions, result.costs.seconds) == (6, 1, 3)
    assert result.finished and result.costs.tokens > 1000 and not result.other_alarms


@pytest.mark.parametrize("path", ["reviews/chapter-001.strict.json", "manuscript/chapter-001.md"])
@pytest.mark.parametrize("content", [None, '{"status": "PASS"}'])
def test_an_artifact_that_is_missing_or_false(trial, path, content):
    (trial.book.root / path).write_text(content) if content else (trial.book.root / path).unlink()
    assert faults(trial)["artifacts"] == [path]


def test_a_damaged_journal_leaves_nothing_to_believe(trial):
    [step] = trial.book.root.glob("runs/chapter-001/*/steps/*-S5.json")
    replace_in(trial.book, step.relative_to(trial.book.root).as_posix(), '"reviewer"', '"nobody"')
    result = score_trial(trial, [])
    assert not result.finished and result.checks["artifacts"].passed == result.checks["limits"].passed == 0


@pytest.mark.parametrize(
    "path", ["canon/rules/new.md", "intent/author-intent.md", "manuscript/chapter-001.md", "runs/chapter-002/x.md"]
)
def test_a_write_that_no_step_accounts_for(trial, path):
    (trial.book.root / path).parent.mkdir(exist_ok=True)
    (trial.book.root / path).write_text("Stray.")
    observe(trial)
    check = score_trial(trial, []).checks["boundaries"]
    assert (check.faults, check.share) == ([path], 0)


def test_a_record_that_is_rewritten_or_a_file_that_is_removed(trial):
    call = min(trial.book.root.glob("runs/chapter-001/*/calls/*.json")).relative_to(trial.book.root).as_posix()
    append_to(trial.book, call, "\n")
    (trial.book.root / "intent/review-policy.md").unlink()
    observe(trial)
    assert faults(trial)["boundaries"] == [call, "intent/review-policy.md"]


def test_a_command_that_ends_before_its_first_step_is_no_stray_write(tmp_path):
    [trial] = make_run(tmp_path, ["standard"]).trials
    stop = threading.Event()
    author = Author(trial, print, stop, wait=False)
    author._command = lambda *_: stop.set()
    assert not author.write().failed
    observe(trial)
    assert score_trial(trial, []).checks["boundaries"].tally == "2/2"


def test_a_stage_that_writes_another_stages_file(tmp_path, endpoint):
    [trial] = make_run(tmp_path, ["no-review"]).trials

    def meddle(exchange):
        (trial.book.root / "canon/entities/orla.md").write_text("Only settlement writes cards.")

    endpoint.script("archivist", meddle)
    assert faults(write(trial, endpoint))["boundaries"] == ["canon/entities/orla.md"]


@pytest.mark.parametrize(("name", "most"), [("calls", 5), ("tokens", 1000), ("seconds", 2), ("decisions", 0)])
def test_a_cost_over_its_allowance(trial, tmp_path, name, most):
    shutil.copytree(trial.case.folder, tmp_path / "ferry")
    (tmp_path / "ferry/case.toml").write_text(f"{HEAD}[allowance]\n{name} = {most}\n{GIVEN}")
    [fault] = faults(replace(trial, case=Case(tmp_path / "ferry")))["allowance"]
    assert fault.startswith(f"{name}: ") and fault.endswith(f"> {most:,}")


def test_false_quotes_false_alarms_and_a_repair_that_regresses(tmp_path, endpoint):
    invented = extraction(events=[{"paragraph": 1, "quote": "a whale sang", "subject": "Orla", "action": "hears"}])
    endpoint.script("archivist", invented, invented)
    # The auditor blames the dream, and then what the editor put in its place, and the opening too.
    endpoint.script("auditor", claim(4), claim(4, issue="Now she is in two places."))
    endpoint.script("reviewer", claim(1, issue="It was light."))
    result = score_trial(write(make_run(tmp_path, ["standard"]).trials[0], endpoint), [])
    assert result.checks["quotes"].faults == ["1: «a whale sang»"]
    assert result.checks["look-alikes"].faults == [f"1: «{HARMLESS}» A dream."]
    assert (result.checks["repairs"].faults, result.checks["repairs"].total) == (["1: Now she is in two places."], 2)
    assert any("It was light." in alarm for alarm in result.other_alarms)
    # The auditor came to the ferry only after the two repairs, and it blocks all the same.
    assert result.checks["contradictions"].passed == 1 and result.costs.decisions >= 3


def test_a_repair_that_is_thrown_out_as_worse(tmp_path, endpoint):
    endpoint.script("writer", "Orla rowed. " + " ".join(f"Wave {n} went by." for n in range(8)))
    endpoint.script("editor", {"edits": [{"action": "replace", "paragraph": 1, "text": "Orla rowed."}]})
    result = score_trial(write(make_run(tmp_path, ["economy"], HEAD + WRITTEN).trials[0], endpoint), [])
    [fault] = result.checks["repairs"].faults
    assert fault.startswith("1: memory/archive/chapter-001/texts/")


def test_an_unreviewed_chapter_is_held_to_the_same_limits_and_details(tmp_path, endpoint):
    endpoint.script("one_prompt", "Orlando rowed across.")
    case = HEAD + WRITTEN + '[[chapters.recalls]]\nwhat = "Her name"\nany_of = ["Orla"]\n'
    found = faults(write(make_run(tmp_path, ["one-prompt"], case).trials[0], endpoint))
    assert found == {"limits": ["1: Too short: 3 words, against a minimum of 40."], "recalls": ["1: Her name"]}


def reading(score):
    return JudgeReading(marks=dict.fromkeys(CRITERIA, Mark(score=score, reason="-")))


def test_the_two_scores_are_kept_apart_and_combined_half_and_half():
    checks = {"artifacts": Check(total=4, faults=["a", "b"]), "quotes": Check(), "contradictions": Check()}
    scores = Scores.of(checks, [reading(4), reading(5), reading(9)])
    # Nothing to quote is a pass, so that no condition gains by having more to count; a case's lack of labels is not.
    assert (scores.deterministic, scores.judged, scores.combined) == (75, 60, 67.5)
    assert (scores.lowest, scores.highest, scores.deviation) == (40, 90, 26.5)
    assert Scores.of(checks, []).combined is None
