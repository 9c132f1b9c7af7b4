"""What each release stored, and what it printed as JSON, holds in this one."""

import json
import zipfile
from pathlib import Path

import pytest

from novel_store.book.folder import Book
from tests.support.books import replace_in
from tests.support.command import Command
from tests.support.stages import Stages

RELEASES = ["0.1.0", "0.2.0"]
# Wording and advice may be improved, and a proof is drawn at random.
MAY_DIFFER = {"next", "detail", "statement", "issue", "fix", "proof"}


def holds(old, new, where):
    """Fields may be added. None may go, or change."""
    if isinstance(old, dict):
        for name, value in old.items():
            assert name in new, f"{where}.{name}"
            if name not in MAY_DIFFER:
                holds(value, new[name], f"{where}.{name}")
    elif isinstance(old, list):
        for place, (one, other) in enumerate(zip(old, new, strict=True)):
            holds(one, other, f"{where}[{place}]")
    else:
        assert old == new, where


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_book_opens_whole_and_goes_on(release, tmp_path, capsys, endpoint):
    folder = Path(__file__).parent / release
    with zipfile.ZipFile(folder / "book.zip") as opened:
        opened.extractall(tmp_path / "old")
    inkgate, book = Command(capsys, tmp_path / "old"), Book(tmp_path / "old")
    assert inkgate("diagnose", "--json").json["problems"] == []
    for asked, answer in json.loads((folder / "answers.json").read_text(encoding="utf-8")).items():
        holds(answer, inkgate(*asked.split(), "--json").json, asked)
    waiting = Stages(book, endpoint, book.next_chapter())
    assert waiting.approve().outcome == "settled" and not endpoint.exchanges
    waiting.settle()


def test_a_chapter_a_paused_batch_and_a_reading_that_a_release_left_open_all_go_on(inkgate, endpoint, tmp_path):
    with zipfile.ZipFile(Path(__file__).parent / "0.1.0/unfinished.zip") as opened:
        opened.extractall(tmp_path / "old")
    inkgate.root, book = tmp_path / "old", Book(tmp_path / "old")
    draft, audited = book.text("drafts/chapter-005.revised.md"), book.chapters_in("reviews", ".audit.json")
    recorded = len(list(book.root.glob("runs/*/*/calls/*.json")))
    assert inkgate("diagnose", "--json").json["problems"] == []
    status = inkgate("status", "--json").json
    assert (status["settled"], status["open"][0]["stage"], status["batch"]["state"]) == (4, "S5", "paused")
    assert book.has("workspace/open/reading.json") and 4 not in audited

    status = inkgate("continue", "--json").json
    assert (status["settled"], status["open"][0]["waiting_for"], status["batch"]["state"]) == (4, "approval", "paused")
    assert not book.has("workspace/open/reading.json") and book.chapters_in("reviews", ".audit.json")[-1] == 4
    assert set(endpoint.roles()) == {"reviewer", "doubter", "book_auditor"}

    status = inkgate("resume", "--json").json
    assert (status["settled"], status["open"], status["batch"]["state"]) == (6, [], "finished")
    assert book.text("manuscript/chapter-005.md") == draft
    assert inkgate("cost", "--json").json["total"]["calls"] == recorded + len(endpoint.exchanges)
    assert inkgate("diagnose", "--json").json["problems"] == []


def test_the_prompts_that_a_release_kept_can_be_read(tmp_path, capsys):
    with zipfile.ZipFile(Path(__file__).parent / "0.1.0/unfinished.zip") as opened:
        opened.extractall(tmp_path / "old")
    [call] = Command(capsys, tmp_path / "old")("calls", 4, "S1", "--json").json["calls"]
    assert call["prompt"] == next(tmp_path.glob("old/runs/chapter-004/*/calls/S1-*.prompt.md")).read_text("utf-8")


def test_status_tells_of_the_limit_that_a_release_wrote_until_the_author_changes_it(tmp_path, capsys):
    with zipfile.ZipFile(Path(__file__).parent / "0.1.0/book.zip") as opened:
        opened.extractall(tmp_path / "old")
    inkgate, book = Command(capsys, tmp_path / "old"), Book(tmp_path / "old")
    [notice] = inkgate("status", "--json").json["notices"]
    assert "chapter_tokens = 400000" in notice and "2500000" in notice
    assert book.settings().spending.chapter_tokens == 400_000
    replace_in(book, "inkgate.toml", "400000", "450000")
    assert inkgate("status", "--json").json["notices"] == []
