import json
import zipfile
from pathlib import Path

import pytest
from lxml import html

from evals.harness.folder import EvalFolder
from evals.sim.server import error
from tests.support.books import snapshot
from tests.support.command import Command
from tests.support.trials import CAUGHT, make_case, make_run
from workers.home import Home
from workers.processes import live_workers


def test_an_eval_stops_goes_on_and_is_frozen_compared_and_archived(inkgate, book, endpoint, tmp_path, monkeypatch):
    asked, before = ["eval", "--case", make_case(tmp_path / "ferry"), "--readings", 2, "--json"], snapshot(book)
    monkeypatch.chdir(book.root)
    endpoint.script("judge", *4 * [error(402, "Insufficient balance.")])
    [held] = inkgate(*asked, "--condition", "economy,one-prompt", code=1).json["held"]
    assert held["name"] == "judge" and "out of credit" in held["why"]
    assert "not finished" in inkgate("eval", "freeze", code=1).err

    done = inkgate("eval", "--json").json
    assert endpoint.roles() == ["joint_auditor", "editor", "joint_auditor", "reviewer", *8 * ["judge"]]
    plain, economy = done["result"]["trials"]
    assert [len(trial["checks"]["contradictions"]["faults"]) for trial in (plain, economy)] == [2, 1]
    assert CAUGHT in plain["chapters"][0] and CAUGHT not in economy["chapters"][0]
    assert not [t for t in (plain, economy) for name in ("artifacts", "boundaries") if t["checks"][name]["faults"]]
    assert (economy["costs"]["calls"], economy["costs"]["decisions"]) == (4, 1) and economy["costs"]["seconds"] > 0
    run = EvalFolder(None).run(None)
    assert run.folder.parents[1] == tmp_path / "inkgate-evals" and snapshot(book) == before
    assert [trial.book.settled() for trial in run.trials] == [[], [1]]
    assert not live_workers(Home.current())

    page = html.parse(done["report"]).getroot()
    assert "SIMULATED" in page.text_content() and len(page.xpath("//svg")) == 6
    assert not page.xpath("//script | //link | //*[@src or @href]")

    inkgate(*done["next"].split()[1:])
    assert inkgate("eval", "compare", "--json").json["worse"] == []
    (run.trials[1].book.root / "reviews/chapter-001.strict.json").unlink()
    [worse] = inkgate("eval", "compare", "--json", code=1).json["worse"]
    assert (worse["condition"], worse["measure"]) == ("economy", "artifacts")

    with zipfile.ZipFile(inkgate("eval", "archive", "--json").json["archive"]) as pack:
        assert f"{run.plan.id}/trials/ferry/economy/book/manuscript/chapter-001.md" in pack.namelist()
    assert not run.folder.exists()
    assert "archived, the baseline" in inkgate("eval", "list").out
    assert Path(inkgate("eval", "report", run.plan.id, "--json").json["report"]).is_file()


@pytest.mark.parametrize(
    ("words", "code", "named"),
    [
        ("--case nothing", 1, "salt-road"),
        ("--condition lavish", 2, "one-prompt"),
        ("--folder book/evals", 1, "inside the book"),
        ("--json list", 2, "after `list`"),
        ("report", 1, "no run"),
        ("report nothing", 1, "no run nothing"),
        ("report -o book/inkgate.toml", 2, ".html"),
        ("freeze book/canonloom.json", 1, "plan"),
        ("submit book/inkgate.toml x", 1, "not a task"),
    ],
)
def test_a_bad_request_is_named_and_starts_nothing(alone, capsys, tmp_path, isolated, words, code, named):
    assert named in Command(capsys, None)("eval", *words.split(), code=code).err
    assert not (tmp_path / "inkgate-evals").exists() and not isolated.state.exists()


def test_evals_are_kept_beside_a_canonloom_project_that_has_yet_to_be_taken_over(book, monkeypatch):
    (book.root / "inkgate.toml").unlink()
    monkeypatch.chdir(book.root / "drafts")
    assert EvalFolder(None).folder == book.root.parent / "inkgate-evals"


def test_no_model(capsys, tmp_path):
    assert "models --setup" in Command(capsys, None)("eval", code=1).err
    assert not (tmp_path / "inkgate-evals").exists()


def test_a_run_is_driven_by_one_command_at_a_time_and_can_be_reported_unfinished(capsys, tmp_path):
    run, inkgate = make_run(tmp_path, ["standard"]), Command(capsys, None)
    with run.lock():
        assert "Another command" in inkgate("eval", code=1).err
        assert "Another command" in inkgate("eval", "archive", code=1).err
    assert "not finished" in Path(inkgate("eval", "report", "--json").json["report"]).read_text(encoding="utf-8")
    [trial] = json.loads((run.folder / "result.json").read_text(encoding="utf-8"))["trials"]
    assert len(trial["checks"]["artifacts"]["faults"]) == trial["checks"]["artifacts"]["total"]


def test_a_damaged_book_is_named_and_hides_nothing(capsys, tmp_path):
    [trial], inkgate = make_run(tmp_path, ["standard"]).trials, Command(capsys, None)
    (steps := trial.book.root / "runs/chapter-001/20260101T000000000000Z-chapter-001/steps").mkdir(parents=True)
    (steps / "001-decision.json").write_text("{}")
    assert f"ferry/standard: {trial.book.root}: runs/chapter-001" in inkgate("eval", code=1).out
    assert "first  unfinished" in inkgate("eval", "list").out
