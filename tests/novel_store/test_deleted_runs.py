"""Authors delete `runs/`, or part of it, to save space."""

import shutil
import zipfile
from pathlib import Path
from random import Random

import pytest

from inkgate.operations.edits import adopt_typos
from inkgate.operations.status import book_status
from novel_store.book.folder import Book
from novel_store.calls.spending import spent
from novel_store.plans.batch_file import new_batch, save_batch
from novel_store.rewrites.adoption import adopt_text
from novel_store.upkeep.health import diagnose, repair
from novel_store.upkeep.opening import open_book
from tests.support.books import append_to, replace_in, snapshot
from tests.support.command import Command
from tests.support.stages import Stages

FIRST = "manuscript/chapter-001.md"
EDIT = "Then the bell rang twice over the water."
RELEASED = Path(__file__).parent.parent / "compatibility/0.1.0/book.zip"


def delete(book, pattern="runs"):
    for path in list(book.root.glob(pattern)):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def said(book):
    return " ".join(f"{problem.path} {problem.what.en}" for problem in diagnose(book))


def exported(inkgate):
    report = inkgate("export", "--json").json
    return Path(report["path"]).read_text(encoding="utf-8-sig"), " ".join(report["warnings"])


def take_in(stages, number):
    stages.number = number
    assert adopt_typos(stages.book, [number], "") == [number]
    adopt_text(stages.book, number, "author", "")
    assert stages.decide("adopt").waiting_for == "approval"


@pytest.mark.parametrize("pattern", ["runs", "runs/chapter-001", "runs/*/*/calls", "runs/*/*/steps/*-S0.json"])
def test_an_edited_chapter_is_still_left_out_synced_approved_and_restored(bare, stages, pattern):
    stages.settle(2)
    book, settled = stages.book, stages.book.text(FIRST)
    questions = [("cost",), ("state",), ("show", 1)]
    answers = [bare(*question, "--json").json for question in questions]
    delete(book, pattern)
    delete(book, ".inkgate")
    assert [bare(*question, "--json").json for question in questions] == answers
    append_to(book, FIRST, f"\n{EDIT}\n")
    text, warning = exported(bare)
    assert EDIT not in text and "chapter 1 are left out" in warning
    take_in(stages, 1)
    assert stages.approve().outcome == "settled"
    delete(book)
    assert EDIT in exported(bare)[0]
    assert stages.decide("restore").outcome == "settled" and book.text(FIRST) == settled


def test_the_books_limit_does_not_start_from_zero_and_diagnose_says_what_went(bare, stages, endpoint):
    save_batch(stages.book, batch := new_batch(stages.book, by="author", first=1, last=1))
    stages.settle()
    used = spent(stages.book).counted_tokens
    replace_in(stages.book, "inkgate.toml", "[spending]\n", f"[spending]\nbook_tokens = {used}\n")
    delete(stages.book)
    told = bare("repair").out
    assert "replies and steps of chapter-001" in told and f"standing approval of {batch.id}" in told
    stages.number = 2
    assert stages.write().waiting_for == "budget" and len(endpoint.exchanges) == 5


@pytest.mark.parametrize("until", ["options", "S1", "S4", None])
def test_an_open_chapter_goes_on_from_its_contract_and_its_text(bare, stages, endpoint, until):
    stages.write(until=until)
    text = stages.text() if stages.chapter.text_path else None
    delete(stages.book)
    assert "runs/chapter-001 was deleted" in said(stages.book)
    assert "was deleted" in book_status(stages.book).open[0].detail  # as a studio that was open has it
    [waiting] = (status := bare("status", "--json").json)["open"]
    assert "was deleted" in waiting["detail"] and status["next"] == "inkgate continue"
    assert stages.write().waiting_for == "approval" and stages.text() == (text or stages.text())
    assert stages.approve().outcome == "settled"
    assert endpoint.roles().count("planner") == endpoint.roles().count("writer") == 1
    assert spent(stages.book).calls == len(endpoint.exchanges)
    assert all(problem.notice for problem in repair(stages.book)[1])


def test_a_rewrite_and_an_edit_that_were_waiting_for_approval_go_on(stages, endpoint):
    stages.settle(2)
    endpoint.script("writer", lambda exchange: endpoint.usual(exchange).replace("\n\n", f"\n\n{EDIT}\n\n", 1))
    assert stages.decide("retry", stage="S0").waiting_for == "approval"
    rewritten = stages.text()
    append_to(stages.book, FIRST, "\nNobody on the quay had slept at all.\n")
    take_in(stages, 1)
    delete(stages.book)
    assert open_book(stages.book.root).open_chapters() == [1, 2]
    for stages.number in (1, 2):
        assert stages.decide("work").waiting_for == "approval" and stages.approve().outcome == "settled"
    assert stages.book.text("manuscript/chapter-002.md") == rewritten and EDIT in rewritten
    assert endpoint.roles().count("writer") == 3 and "had slept at all" in stages.book.text(FIRST)


def test_a_plan_that_was_open_can_be_made_again(book, endpoint):
    idea = Stages(book, endpoint, "idea")
    assert idea.decide("work").waiting_for == "selection"
    delete(book)
    mended, remaining = repair(book)
    assert "runs/idea" in [problem.path for problem in mended] and all(problem.notice for problem in remaining)
    assert idea.write().outcome == "planned"


@pytest.mark.parametrize("seed", range(6))
def test_whichever_runs_are_deleted_the_totals_stand_and_every_chapter_can_be_rewritten(stages, endpoint, seed):
    random = Random(seed)
    stages.settle()
    for _ in range(2):
        stages.decide("retry", stage="S1")
        stages.approve()
    stages.number = 2
    stages.write()
    stages.decide("retry", stage="S4")
    parts = [*stages.book.root.glob("runs/*/*"), *stages.book.root.glob("runs/*/*/*")]
    for part in random.sample(sorted(parts), 4):
        delete(stages.book, part.relative_to(stages.book.root).as_posix())
    stages.book = book = open_book(stages.book.root)
    assert spent(book).calls == len(endpoint.exchanges)
    assert all(problem.notice for problem in repair(book)[1])
    if stages.chapter.position().cause:
        stages.write()
    assert stages.run().waiting_for == "approval" and stages.approve().outcome == "settled"
    stages.number = 1
    assert stages.decide("retry", stage="S1").waiting_for == "approval" and stages.approve().outcome == "settled"


@pytest.fixture
def released(tmp_path):
    """Chapters 1 and 2 were imported, 3 to 5 written, and 6 waits for approval."""
    with zipfile.ZipFile(RELEASED) as opened:
        opened.extractall(tmp_path / "old")
    return Book(tmp_path / "old")


def test_a_released_book_is_migrated_when_it_is_opened_and_then_does_without_its_runs(released, capsys, endpoint):
    inkgate, settled = Command(capsys, released.root), released.text(FIRST)
    calls, texts = (len(list(released.root.glob(found))) for found in ("runs/*/*/calls/*.json", "runs/*/texts/*"))
    delete(released, "runs/chapter-004/*/calls")  # Its manifest still says what they cost.
    append_to(released, FIRST, f"\n{EDIT}\n")
    assert (cost := inkgate("cost", "--json").json)["total"]["calls"] == calls
    assert len(list(released.root.rglob("texts/*"))) == texts and not list(released.root.glob("runs/*/texts"))
    files = snapshot(released)
    open_book(released.root)
    assert snapshot(released) == files
    delete(released)
    assert inkgate("cost", "--json").json == cost and EDIT not in exported(inkgate)[0]
    take_in(stages := Stages(released, endpoint), 1)
    stages.approve()
    assert stages.decide("restore").outcome == "settled" and released.text(FIRST) == settled
    stages.number = 6
    assert stages.write().waiting_for == "approval" and "writer" not in endpoint.roles()


def test_a_released_book_that_has_already_lost_its_runs_keeps_what_its_files_allow(released, capsys, endpoint):
    inkgate = Command(capsys, released.root)
    delete(released)
    for number in (1, 3):  # The third still has its settled text in drafts/.
        append_to(released, f"manuscript/chapter-00{number}.md", f"\n{EDIT}\n")
    text, warnings = exported(inkgate)
    assert text.count(EDIT) == 1 and "chapter 3 are left out" in warnings and "chapter 1 is lost" in warnings
    assert "settled text of chapter 1." in said(released) and "chapters 3, 4, 5 cost" in said(released)
    for number in (1, 3):
        take_in(stages := Stages(released, endpoint), number)
        assert stages.approve().outcome == "settled"
    assert exported(inkgate)[0].count(EDIT) == 2
    assert "no earlier version" in inkgate("restore", 1, code=1).err


def test_an_earlier_version_that_a_released_book_kept_under_runs_can_be_restored(stages):
    stages.settle()
    book, settled = stages.book, stages.book.text(FIRST)
    append_to(book, FIRST, f"\n{EDIT}\n")
    take_in(stages, 1)
    stages.approve()
    for record in book.root.glob("memory/**/*.json"):
        record.write_bytes(record.read_bytes().replace(b'"memory/archive/', b'"runs/'))
    for folder in book.root.glob("memory/archive/chapter-001/*"):
        folder.rename(book.root / "runs/chapter-001" / folder.name)
    open_book(book.root)
    delete(book)
    assert stages.decide("restore").outcome == "settled" and book.text(FIRST) == settled


def test_repair_makes_the_archive_and_the_charges_again_from_what_is_left(stages):
    stages.settle()
    before = snapshot(stages.book)
    delete(stages.book, "memory/archive/chapter-001")
    delete(stages.book, "memory/spending/*.jsonl")
    mended, remaining = repair(stages.book)
    assert [problem.path for problem in mended] == ["memory/archive", "memory/spending"] and not remaining
    assert stages.book.has(stages.book.archived(1)) and spent(stages.book).calls == 5
    assert before.keys() <= snapshot(stages.book).keys()


def test_a_settled_chapter_whose_journal_was_altered_can_be_edited_after_a_repair(stages, book):
    stages.settle()
    [step] = book.root.glob("runs/chapter-001/*/steps/*-S5.json")
    step.write_text("{}")
    assert "S5.json was changed" in said(book) and all(problem.notice for problem in repair(book)[1])
    append_to(book, FIRST, f"\n{EDIT}\n")
    take_in(stages, 1)
