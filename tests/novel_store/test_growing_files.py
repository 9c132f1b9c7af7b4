"""Files that grow with the book are added to where they stand, and a death in the middle of that loses nothing."""

import errno
import json
import os
import shutil
from random import Random

import pytest

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.disk import files
from novel_store.disk.tables import as_table, from_table, record_a_line
from novel_store.upkeep.health import diagnose
from novel_store.upkeep.opening import open_book
from tests.support.stages import Stages

GROWING = (paths.EVENTS, paths.CHAPTER_INDEX)


class Killed(BaseException):
    pass


def held(book):
    return book.text(paths.EVENTS), book.data(paths.CHAPTER_INDEX)["chapters"]


def test_a_chapter_adds_to_the_growing_files_without_replacing_them(stages, bare):
    stages.settle(3)
    bare("status")
    grown = [stages.book.root / path for path in (*GROWING, ".inkgate/unedited.txt")]
    before = [file.stat() for file in grown]
    stages.settle()
    bare("status")
    for file, was in zip(grown, before, strict=True):
        assert file.stat().st_ino == was.st_ino and file.stat().st_size > was.st_size, file
    assert stages.book.data(paths.CHAPTER_INDEX)["chapter_count"] == 4 and diagnose(stages.book) == []


@pytest.mark.parametrize("path", GROWING)
def test_death_part_of_the_way_through_an_addition_is_mended_by_the_next_command(
    stages, endpoint, tmp_path, monkeypatch, path
):
    stages.settle()
    stages.write_ahead(2)
    stages.approve(until="S6")
    waiting, replace_end = shutil.copytree(stages.book.root, tmp_path / "waiting"), files.replace_end
    stages.run()

    def dying(file, old, new):
        if not file.as_posix().endswith(path):
            return replace_end(file, old, new)
        # What was written, and then the rest of what it was written over or, after a power cut, zeros.
        part = new[:cut]
        rest = bytes(len(new) - len(part)) if zeros else old[len(part) :]
        file.write_bytes(file.read_bytes().removesuffix(old) + part + rest)
        raise Killed

    monkeypatch.setattr(files, "replace_end", dying)
    for cut, zeros in (
        (0, False),
        (0, True),
        (1, False),
        (15, False),
        (40, True),
        (90, False),
        (-2, False),
        (-1, False),
    ):
        root = shutil.copytree(waiting, tmp_path / f"{cut}-{zeros}")
        with pytest.raises(Killed):
            Stages(Book(root), endpoint, 2).run()
        with monkeypatch.context() as patch:
            patch.setattr(files, "replace_end", replace_end)
            book = open_book(root)
        assert held(book) == held(stages.book) and diagnose(book) == [], (cut, zeros)


def test_an_addition_that_fills_the_disk_is_taken_back(tmp_path, monkeypatch):
    (file := tmp_path / "list.json").write_bytes(b"[1]")
    write = os.write

    def filling(descriptor, content):
        write(descriptor, content[:4])
        raise OSError(errno.ENOSPC, "No room")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No room"):
        patch.setattr(os, "write", filling)
        files.replace_end(file, b"]", b", 2, 3]")
    assert file.read_bytes() == b"[1]"


def test_a_backup_that_is_made_of_hard_links_stays_as_it_was(stages, tmp_path):
    stages.settle()
    backup = Book(shutil.copytree(stages.book.root, tmp_path / "backup", copy_function=os.link, ignore=_scratch))
    before = held(backup)
    stages.settle()
    assert held(backup) == before != held(stages.book)


def _scratch(*_):
    return [paths.SCRATCH]


def test_a_last_record_that_was_saved_without_its_line_break_is_kept(stages):
    stages.settle()
    (events := stages.book.root / paths.EVENTS).write_bytes(before := events.read_bytes().rstrip())
    stages.settle()
    assert events.read_bytes().startswith(before + b"\n{") and diagnose(stages.book) == []


@pytest.mark.parametrize("count", [0, 1, 40])
def test_records_come_back_from_a_table(count):
    random = Random(count)
    cells = {"name": ["a", "雨\n", ""], "who": [[], ["writer"]], "proof": [None, {"ref": "1.f1", "at": None}]}
    records = [{name: random.choice(values) for name, values in cells.items()} for _ in range(count)]
    assert from_table(json.loads(record_a_line(as_table(records, ["who"])))) == records
