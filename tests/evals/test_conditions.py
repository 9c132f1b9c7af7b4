import json
import shutil
from pathlib import Path

import pytest

from evals.harness.trial import change_settings
from evals.sim.server import error
from novel_store.book.conditions import assignment_file
from novel_store.book.folder import Book
from novel_store.settlement.settle import settle
from schemas.decision import Decision
from schemas.errors import InkgateError
from schemas.pipeline import CONDITIONS, pipeline_of
from schemas.steps import Decided
from tests.support.books import change_json, make_book, replace_in
from tests.support.stages import Stages
from tests.support.trials import HEAD, WRITTEN, make_run, write

REDUCED = ["one-prompt", "no-review", "no-state"]


def under(condition, folder, endpoint, language="en"):
    book = make_book(folder / "book", language, premise="A ferry must cross.")
    assignment_file(book).write_text(json.dumps({"book": str(book.root), "condition": condition}))
    return Stages(book, endpoint)


def test_only_the_three_modes_are_whole():
    assert [name for name in CONDITIONS if pipeline_of(name).reduced] == REDUCED


@pytest.mark.parametrize(
    ("condition", "roles", "flaw_stays"),
    [
        ("one-prompt", ["one_prompt"], True),
        ("no-review", ["archivist", "writer"], True),
        ("no-state", ["archivist", "auditor", "editor", "reviewer", "writer"], False),
    ],
)
def test_a_reduced_chapter_calls_only_its_roles_and_never_settles(tmp_path, endpoint, condition, roles, flaw_stays):
    stages = under(condition, tmp_path / "eval", endpoint)
    endpoint.script(roles[0] if condition == "one-prompt" else "writer", flawed(endpoint))
    stages.write_ahead(1)
    assert sorted(set(endpoint.roles()) - {"planner"}) == roles
    assert ("burned last winter" in stages.text()) == flaw_stays
    assert bool(stages.progress.current.delta.items) == (condition == "no-review")
    with pytest.raises(InkgateError, match="eval's condition"):
        stages.approve()
    # Even with an approval forced into its journal.
    at = stages.chapter.position()
    stages.chapter.record(Decided(decision=Decision(kind="approve", by="x", seen=at.seen, seen_delta=at.seen_delta)))
    with pytest.raises(InkgateError, match="eval's condition"):
        settle(stages.chapter)
    assert stages.run().failed
    assert not stages.book.settled() and not stages.book.names("manuscript")


def flawed(endpoint):
    return lambda exchange: (
        "The ferry that had burned last winter lay whole at its mooring.\n\n" + endpoint.usual(exchange)
    )


def test_a_copy_out_of_an_eval_must_pass_the_real_gates(tmp_path, endpoint):
    under("one-prompt", tmp_path / "eval", endpoint).write_ahead(1)
    shutil.copytree(tmp_path / "eval", tmp_path / "real")  # The book, and the file that assigns its condition.
    real = Stages(Book(tmp_path / "real/book"), endpoint)
    with pytest.raises(InkgateError, match="eval's condition"):
        real.approve()
    real.decide("review")
    assert real.progress.frozen.pipeline.name == "standard"
    assert {"auditor", "reviewer"} <= set(endpoint.roles())
    assert real.approve().outcome == "settled"


def test_a_journal_that_is_edited_to_hide_its_condition_is_refused(tmp_path, endpoint):
    stages = under("no-state", tmp_path / "eval", endpoint)
    stages.write_ahead(1)
    [step] = stages.book.root.glob("runs/chapter-001/*/steps/*-S0.json")
    replace_in(
        stages.book, step.relative_to(stages.book.root).as_posix(), '"story_state": false', '"story_state": true'
    )
    with pytest.raises(InkgateError, match="cannot be edited"):
        stages.approve()


@pytest.mark.parametrize("condition", REDUCED)
def test_nothing_inside_a_book_names_a_reduced_condition(stages, book, condition):
    (book.root / assignment_file(book).name).write_text(json.dumps({"book": str(book.root), "condition": condition}))
    change_json(book, "canonloom.json", mode=condition)
    stages.write(until="S1")
    assert stages.progress.frozen.pipeline.name == "standard"
    change_json(book, "intent/author-setup.json", automation_mode=condition)
    with pytest.raises(InkgateError, match="automation_mode"):
        book.setup()


def test_one_prompt_holds_the_whole_story_in_order_whatever_the_books_budgets(tmp_path, endpoint):
    stages, texts = under("one-prompt", tmp_path / "eval", endpoint, "zh-CN"), []
    change_settings(stages.book, context={"writer": 100})
    for number in (1, 2, 3):
        stages.write_ahead(number)
        texts.append(stages.text().strip())
    assert f"<story>\n[chapter-1] {texts[0]}\n[chapter-2] {texts[1]}\n</story>" in endpoint.prompts("one_prompt")[2]


def test_one_prompt_drops_its_oldest_chapters_only_for_a_model_that_refuses_them(tmp_path, endpoint):
    stages = under("one-prompt", tmp_path / "eval", endpoint)
    for number in (1, 2):
        stages.write_ahead(number)
    endpoint.script("one_prompt", error(400, "The prompt exceeds the context window."))
    stages.write_ahead(3)
    refused, taken = endpoint.prompts("one_prompt")[2:]
    assert "[chapter-1]" in refused and "[chapter-1]" not in taken and "[chapter-2]" in taken


def test_one_prompt_is_the_same_in_every_version(tmp_path, endpoint):
    """Published results are measured against these very words."""
    endpoint.script("one_prompt", "Orla rowed across.")
    write(make_run(tmp_path, ["one-prompt"], HEAD + 2 * WRITTEN).trials[0], endpoint)
    asked = endpoint.exchanges[1].asked
    assert f"{asked.system}\n\n{asked.user}\n" == (Path(__file__).parent / "one_prompt.txt").read_text("utf-8")
