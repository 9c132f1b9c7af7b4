"""The status that a command leaves for the next one is never out of date."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from inkgate.cli.last_status import LAST_STATUS, last_status
from inkgate.cli.status import leave_status
from inkgate.operations import batches, choices
from novel_store.book.folder import Book
from novel_store.disk.remembered import Sources
from novel_store.plans.batch_file import save_batch
from schemas.extraction import Assignment
from tests.support.books import append_to, bring
from tests.support.stages import Stages


def left(book):
    time.sleep(0.02)  # A file is trusted only once the disk's clock has moved on.
    printed = leave_status(book)
    assert last_status(book.root) == printed
    return printed


def awaiting_approval(stages, endpoint):
    stages.settle()
    stages.write_ahead(2)


def paused_batch(stages, endpoint):
    save_batch(stages.book, batches.draft_batch(stages.book, 3, state="paused"))
    stages.write_ahead(1, 2)


def planned(stages, endpoint):
    Stages(stages.book, endpoint, "idea").decide("work")


def edited_import(stages, endpoint):
    bring(stages.book, "The tide came in.", "The tide went out.")
    append_to(stages.book, "manuscript/chapter-001.md", "\nGulls followed it.\n")


def half_extracted(stages, endpoint):
    bring(stages.book, "The tide came in.", "The tide went out.")
    Stages(stages.book, endpoint, "reading").decide("work", assignment=Assignment(task="extract", last=1))


@pytest.mark.parametrize("state", [awaiting_approval, paused_batch, planned, edited_import, half_extracted])
def test_whatever_status_asks_the_system_about_is_among_its_sources(state, stages, endpoint, monkeypatch):
    state(stages, endpoint)
    book, asked = stages.book, set()
    left(book)

    def noting(call):
        def noted(path, *arguments, **named):
            if isinstance(path, str | Path):
                asked.add(Path(os.path.normpath(path)))
            return call(path, *arguments, **named)

        return noted

    with monkeypatch.context() as patch:
        for name in ("os.stat", "os.lstat", "os.listdir", "os.scandir", "os.open", "io.open", "builtins.open"):
            module, function = name.split(".")
            patch.setattr(name, noting(getattr(sys.modules[module], function)))
        leave_status(book)
    sources = {book.root / path for path in json.loads(book.text(LAST_STATUS))["sources"]}
    inside = {path for path in asked if path.is_relative_to(book.root)}
    assert len(inside) > 20
    covered = {path for path in inside if path in sources or (path.parent in sources and not path.is_dir())}
    scratch = book.root / ".inkgate"
    # Following links looks at the folders above a source.
    above = {folder for source in sources for folder in source.parents}
    assert {path for path in inside - covered - above if scratch not in (path, path.parent)} == set()


@pytest.mark.parametrize("state", [awaiting_approval, paused_batch])
def test_after_any_change_it_is_forgotten_or_still_true(state, stages, endpoint):
    state(stages, endpoint)
    book, dice = stages.book, random.Random(7)
    files = sorted(path for path in book.root.rglob("*") if path.is_file() and ".inkgate" not in path.parts)
    changes = [
        Path.unlink,
        lambda path: path.write_bytes(path.read_bytes()[::-1]),
        lambda path: shutil.copy(path, path.with_stem(f"{path.stem} (conflicted copy)")),
    ]
    forgotten = 0
    for path in dice.sample(files, 20):
        before, folder = left(book), {file: file.read_bytes() for file in path.parent.iterdir() if file.is_file()}
        dice.choice(changes)(path)
        if last_status(book.root):
            assert leave_status(book) == before, path
        else:
            forgotten += 1
        for file in set(filter(Path.is_file, path.parent.iterdir())) - set(folder):
            file.unlink()
        path.write_bytes(folder[path])
    assert 0 < forgotten < 20


def test_it_is_printed_as_a_fresh_one_is_and_without_pydantic(stages, bare):
    stages.write()
    for flags in ([], ["--json"]):
        stages.book.file(LAST_STATUS).unlink(missing_ok=True)
        time.sleep(0.02)
        fresh = bare("status", *flags).out
        command = [sys.executable, "-X", "importtime", "-m", "inkgate", "--root", stages.book.root, "status", *flags]
        recalled = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
        assert recalled.stdout == fresh and "pydantic" not in recalled.stderr


def test_a_command_that_follows_work_leaves_one(inkgate, book):
    inkgate("work", "--auto")
    assert last_status(book.root).next == "inkgate approve 1"
    inkgate("approve", 1)
    assert last_status(book.root).next == "inkgate work"


def test_nothing_is_remembered_while_the_engine_matters(stages):
    stages.record(choices.decision(stages.chapter, "work", "", delegated=True))
    time.sleep(0.02)
    assert leave_status(stages.book).next == "inkgate continue"
    assert last_status(stages.book.root) is None


def test_a_copy_of_the_book_does_not_inherit_it(book, tmp_path):
    left(book)
    assert last_status(Book(shutil.copytree(book.root, tmp_path / "copy")).root) is None


@pytest.mark.parametrize("content", ["", "[]", '{"sources": 3}', '{"maker": [], "sources": {}, "answer": ["en"]}'])
def test_a_damaged_record_is_passed_over(content, book, bare):
    expected = left(book)
    book.file(LAST_STATUS).write_text(content)
    assert bare("status").out.startswith(expected.lines[0])


def test_a_file_as_new_as_the_work_is_not_trusted(tmp_path):
    (file := tmp_path / "card.md").write_text("one")
    for path in ("card.md", "."):
        sources = Sources(tmp_path, began=file.stat().st_mtime_ns)
        sources.note(path)
        assert sources.record("answer") is None
