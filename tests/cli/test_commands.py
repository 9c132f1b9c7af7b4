import json
import subprocess
import sys
from pathlib import Path

import pytest

from evals.sim.server import error
from inkgate.cli.reference import reference
from novel_store.book.folder import Book
from tests.support.books import snapshot
from tests.support.command import Command


def test_init_and_setup(capsys, tmp_path, monkeypatch):
    inkgate = Command(capsys, None)
    (tmp_path / "新 书").mkdir()
    (tmp_path / "新 书/.gitignore").write_text("mine")
    started = inkgate(
        "init", "新 书", "--premise", "一个渡口。", "--tone", "冷", "--chapter-min", 900, "--mode", "deep"
    )
    assert "下一步：inkgate --root '新 书' setup --confirm" in started.out
    assert "已经是一本书" in inkgate("init", "新 书", code=1).err
    monkeypatch.chdir(tmp_path / "新 书/drafts")
    assert inkgate("setup", "--chapter-max", 1500, "--confirm", "--json").json["next"] == "inkgate work"
    book = Book.find()
    setup = book.setup()
    assert (setup.language, setup.tone, setup.automation_mode, setup.author_confirmed) == (
        "zh-CN",
        ["冷"],
        "deep",
        True,
    )
    assert (setup.chapter_length.min_cjk, setup.chapter_length.max_cjk, book.text(".gitignore")) == (900, 1500, "mine")


def test_init_with_bad_limits_makes_nothing(capsys, tmp_path):
    assert "is above" in Command(capsys, None)("init", "b", "--chapter-min", 9, "--chapter-max", 3, code=1).err
    assert not (tmp_path / "b").exists()


def test_reading_commands_import_neither_temporal_nor_openai(stages):
    stages.write()
    for command in (["status"], ["show", "1"], ["diagnose"], ["engine", "status"]):
        run = [sys.executable, "-X", "importtime", "-m", "inkgate", "--root", stages.book.root, *command]
        imported = subprocess.run(run, capture_output=True, text=True, check=True).stderr
        assert "pydantic" in imported and "temporalio" not in imported and "openai" not in imported


def test_status_loads_nothing_that_only_other_commands_need(stages):
    stages.write()
    run = [sys.executable, "-X", "importtime", "-m", "inkgate", "--root", stages.book.root, "status"]
    imported = subprocess.run(run, capture_output=True, text=True, check=True).stderr
    unneeded = ["rapidfuzz", "typer", "jinja2", "schemas.replies", "story.cards", "story.search_terms"]
    assert "pydantic" in imported and [name for name in unneeded if name in imported] == []


def test_continue_with_nothing_unfinished_touches_nothing(bare, stages):
    stages.settle(2)
    before = snapshot(stages.book)
    status = bare("continue", "--json").json
    assert (status["settled"], status["next"], status["open"]) == (2, "inkgate work", [])
    assert snapshot(stages.book) == before


def test_show_gives_both_sides_of_a_split_and_no_terminal_codes(bare, stages, endpoint):
    endpoint.plant("split")
    endpoint.script(
        "arbiter", {"paragraph": 0, "quote": "", "reason": "\x1b[2JIt is a figure of speech.", "upheld": False}
    )
    stages.write()
    shown = bare("show", 1).out
    assert all(part in shown for part in ("S4 report", "A planted contradiction.", "figure of speech", "resolve 1 F1"))
    assert "\x1b" not in shown


def test_models_check_tries_each_model_once(alone, endpoint):
    assert {row["ok"] for row in alone("models", "--json").json["roles"]} == {None}
    assert {row["ok"] for row in alone("models", "--check", "--json").json["roles"]} == {True}
    assert endpoint.roles() == ["check"]
    endpoint.script("check", error(401, "Bad key"))
    assert "Bad key" in alone("models", "--check", code=1).out


def test_the_simulated_models_faults_are_survived(inkgate, monkeypatch):
    command = [sys.executable, "-m", "inkgate", "sim", "--faults", "0.3", "--seed", "3"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as sim:
        try:
            assert "simulated" in sim.stdout.readline()
            monkeypatch.setenv(*sim.stdout.readline().split()[0].split("="))
            inkgate("work", "--auto")
            for _ in range(5):
                inkgate("continue")
            inkgate("approve", 1)
        finally:
            sim.terminate()
    [manifest] = inkgate.root.glob("runs/*/*/manifest.json")
    assert json.loads(manifest.read_text())["metrics"]["retries"] > 0


@pytest.mark.parametrize("language", ["en", "zh-CN"])
def test_the_demo_finishes_by_itself_with_a_repair_and_a_split(capsys, tmp_path, language):
    shown = Command(capsys, None)("demo", "play", "--language", language).out
    book = Book(tmp_path / "play")
    steps = [json.loads(path.read_text(encoding="utf-8"))["step"] for path in book.root.glob("runs/*/*/steps/*.json")]
    assert book.settled() == [1, 2, 3]
    assert any(step["kind"] == "S3" and any(f["raised_by"] != "code" for f in step["targets"]) for step in steps)
    assert any(
        step["kind"] == "S5b" and any(r["verdict"] != "upheld" for r in step["cross"]["rulings"]) for step in steps
    )
    caught = next(f for step in steps if step["kind"] == "S3" for f in step["targets"] if f["against"])
    assert caught["span"]["quote"] in shown and caught["against"]["quote"] in shown
    assert "inkgate models --setup" in shown


def test_the_command_reference_is_current():
    assert (Path(__file__).parents[2] / "docs/commands.md").read_text(encoding="utf-8") == reference(), (
        "run `make docs`"
    )
