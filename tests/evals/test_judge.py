import json
import re
import shutil
import threading
from pathlib import Path

import pytest

from evals.harness.judge import Judge
from evals.harness.questions import Judgement, rubric
from evals.harness.results import CRITERIA
from evals.harness.run import Run
from evals.harness.scoring import score_run
from evals.sim.server import error
from schemas.pipeline import CONDITIONS
from tests.support.command import Command
from tests.support.endpoint import Endpoint
from tests.support.trials import HEAD, WRITTEN, make_run, write


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    endpoint = Endpoint()
    run = make_run(tmp_path_factory.mktemp("written"), ["one-prompt", "no-review"], HEAD + WRITTEN, readings=2)
    with endpoint.in_background():
        for trial in run.trials:
            write(trial, endpoint)
    return run


@pytest.fixture
def run(written, tmp_path, alone, isolated):
    isolated.config.parent.mkdir()
    isolated.config.write_text("[retry]\nfirst_seconds = 0.01\n")
    return Run(shutil.copytree(written.folder, tmp_path / "inkgate-evals/runs/first"))


def judge(run):
    return Judge(run, lambda _: None, threading.Event(), jobs=1, wait=False).read()


def marks(score, quote=""):
    return {key: {"paragraph": 1, "quote": quote, "reason": "<script>x</script>", "score": score} for key in CRITERIA}


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_rubric_has_levels_for_each_criterion(language):
    assert re.findall(r"^([a-z]+)[:（].*\n(?:- \d+[:：].*\n){5}", rubric(language), re.MULTILINE) == list(CRITERIA)
    assert list(Judgement.model_fields) == list(CRITERIA)


def test_readings_are_blind_repeated_and_paid_for_once(run, endpoint):
    endpoint.script("judge", marks(4, "Chapter 1"), error(503, "Busy."), marks(11), marks(4), marks(8), marks(8))
    assert judge(run) is None
    prompts = endpoint.prompts("judge")
    assert not [name for name in CONDITIONS for prompt in prompts if name in prompt]
    # Nothing differs but the story.
    assert len({re.sub(r"<chapter>.*</chapter>", "", p.partition("\n\n<again>")[0], flags=re.S) for p in prompts}) == 1
    trials = score_run(run).trials
    assert [(trial.scores.lowest, trial.scores.judged, trial.scores.highest) for trial in trials] == 2 * [(40, 60, 80)]
    assert {trial.readings[0].marks["prose"].quote for trial in trials} == {"Chapter 1", ""}
    (run.folder / "readings.json").unlink()
    assert judge(run) is None and score_run(run).trials == trials
    assert len(endpoint.exchanges) == 6


def test_each_mark_goes_to_the_story_that_was_read(run, endpoint):
    opening = score_run(run).trials[1].chapters[0].split("\n\n")[1]
    endpoint.script("judge", *4 * [lambda exchange: marks(9 if opening in exchange.asked.user else 2)])
    judge(run)
    assert [trial.scores.judged for trial in score_run(run).trials] == [20, 90]


def test_an_unusable_judge_gives_no_score_and_is_asked_afresh_next_time(run, endpoint):
    endpoint.script("judge", "It is lovely.", "", {"continuity": 9})
    hold = judge(run)
    assert hold.failed and "could not be used" in hold.why.en and not score_run(run).finished
    assert judge(run) is None and score_run(run).finished


def test_an_agent_judges_from_tasks_that_do_not_name_the_condition(run, capsys, tmp_path, monkeypatch):
    plan = run.plan.data() | {"models": run.plan.models | {"judge": "agent"}}
    (run.folder / "run.json").write_text(json.dumps(plan))
    inkgate = Command(capsys, None)
    [held] = inkgate("eval", "--json").json["held"]
    assert len(held["tasks"]) == 4
    (tmp_path / "answer.json").write_text(json.dumps(marks(7)))
    for task in held["tasks"]:
        said = task.removeprefix(str(tmp_path)) + Path(task).read_text()
        assert not [name for name in CONDITIONS if name in said]
        assert inkgate("eval", "submit", task, "answer.json", "--json").json["next"] == "inkgate eval"
    monkeypatch.delenv("INKGATE_MODEL")  # The run has its models' names.
    done = inkgate("eval", "--json").json
    assert [trial["scores"]["judged"] for trial in done["result"]["trials"]] == [70, 70]
    page = Path(done["report"]).read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;x" in page
