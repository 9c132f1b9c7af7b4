"""The files go back, or are replaced, under a process that has the book open. Every index must notice."""

import os
import shutil
import time
from random import Random

import pytest

from inkgate.operations.unsynced import unsynced
from inkgate.studio.served_book import ServedBook
from novel_store.book.folder import Book
from novel_store.calls.spending import spent, spent_by
from novel_store.disk import files
from novel_store.extraction.proposed_story import proposed_story
from novel_store.rewrites.adoption import adopt_text
from novel_store.story.index import INDEX, story
from novel_store.story.rows import end_of
from novel_store.story.search import find_passages
from tests.support.books import append_to, replace_in
from tests.support.git import commit, git
from tests.support.story import OPENING, fact, settled

HEIRS = ["Wenna", "Idris", "Maren", "Tobin"]


def hand_over(book, name):
    settled(book, (f"{name} took the key.", fact("brass key", "holder", name)))


def known(book):
    with story(book) as state:
        holder = state.get("holder", "brass key").value
        passages = [[(text.chapter, p.paragraph) for text, p in find_passages(book, state, [[n]])] for n in HEIRS]
    with proposed_story(book, end_of(book.next_chapter())) as state:
        return holder, passages, state.get("holder", "brass key").value, book.next_chapter()


def known_afresh(book, tmp_path):
    shutil.rmtree(copy := tmp_path / "afresh", ignore_errors=True)
    return known(Book(shutil.copytree(book.root, copy, ignore=shutil.ignore_patterns(".*"))))


@pytest.mark.parametrize("seed", range(4))
def test_whatever_is_checked_out_an_open_book_knows_what_a_fresh_copy_does(book, tmp_path, seed):
    random, served = Random(seed), ServedBook(book.root)
    settled(book, *OPENING)
    commits = [commit(book)]
    for _ in range(8):
        if random.random() < 0.5:
            git(book, "reset", "--hard", random.choice(commits))
        for _ in range(random.randrange(3)):
            hand_over(book, random.choice(HEIRS))
            commits.append(commit(book))
        with served.for_reading() as studios:
            first, second = random.sample([book, studios], 2)
            assert known(first) == known(second) == known_afresh(book, tmp_path)


def test_a_backup_that_is_copied_over_the_book_is_noticed_though_times_and_sizes_are_the_same(book, tmp_path):
    settled(book, *OPENING)
    backup = shutil.copytree(book.root, tmp_path / "backup", ignore=shutil.ignore_patterns(".inkgate"))
    record = "memory/deltas/chapter-001.json"
    was = (backup / record).stat()
    replace_in(Book(backup), record, '"value": "Bram"', '"value": "Finn"')
    os.utime(backup / record, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert known(book)[0] == "Bram"
    for file in filter(os.path.isfile, backup.rglob("*")):
        shutil.copy2(file, book.root / file.relative_to(backup))
    assert known(book) == known_afresh(book, tmp_path) and known(book)[0] == "Finn"


def test_records_that_come_back_just_as_they_were_are_not_indexed_again(book, tmp_path):
    settled(book, *OPENING)
    hand_over(book, "Wenna")
    before, copy = known(book), Book(shutil.copytree(book.root, tmp_path / "copy"))
    with copy.file(INDEX).open("rb") as index:
        assert known(copy) == before and os.path.samestat(os.fstat(index.fileno()), copy.file(INDEX).stat())


def test_an_edit_waits_for_sync_again_when_only_its_record_goes_back(book):
    settled(book, *OPENING)
    replace_in(book, "manuscript/chapter-001.md", "kept the ferry.", "kept the ferry!")
    commit(book)
    adopt_text(book, 1, "author", "")
    assert unsynced(book, [1]) == []
    git(book, "reset", "--hard")
    assert unsynced(book, [1]) == [1]


@pytest.mark.parametrize("ignored", ["", "runs/\n"])
def test_a_chapter_that_is_written_again_after_a_reset_is_counted(stages, endpoint, ignored):
    append_to(book := stages.book, ".gitignore", ignored)
    stages.settle()
    earlier, first = commit(book), spent(book)
    stages.settle()
    commit(book)
    assert spent(book).calls == spent(Book(book.root)).calls == 11
    git(book, "reset", "--hard", earlier)
    assert spent(book) == first
    stages.write(until="S4")
    assert spent_by(book, "chapter")[2].calls == spent_by(Book(book.root), "chapter")[2].calls == 2


def test_a_draft_is_not_recorded_on_another_branch_that_has_come_just_as_far(stages, endpoint):
    book, start = stages.book, commit(stages.book)
    stages.write(until="S1")
    other = commit(book)
    git(book, "reset", "--hard", start)
    stages.write(until="S1")
    commit(book)

    def check_out(_):
        git(book, "reset", "--hard", other)
        return "A draft for a contract that this branch has never seen. " * 20

    endpoint.script("writer", check_out)
    stages.run(until="S2")
    assert "never seen" not in stages.text() and spent(book).calls == 3


def test_whenever_a_follower_asks_what_has_been_spent_every_call_is_counted_in_the_end(stages, endpoint, monkeypatch):
    """A chapter's folder is made before its marker takes its name. Seen then, it once passed for closed and counted."""
    follower, put_in_place = Book(stages.book.root), files.put_in_place

    def ask_first(partial, path):
        spent(follower)
        put_in_place(partial, path)

    monkeypatch.setattr(files, "put_in_place", ask_first)
    stages.settle(2)
    assert spent(follower).calls == spent(stages.book).calls == len(endpoint.exchanges) == 11


def test_noticing_costs_no_more_in_a_long_book(stages, monkeypatch):
    stages.settle(2)
    assert spent(stages.book).calls == 11
    looked_at, listdir = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: looked_at.append(folder.name) or listdir(folder))
    stages.settle()
    assert spent(stages.book).calls == 17 and not {"deltas", "spending", "runs"} & set(looked_at)


def test_a_book_that_is_moved_while_a_command_waits_for_its_lock_does_not_grow_back(book, tmp_path, monkeypatch):
    waiting = Book(book.root)
    with book.lock():
        monkeypatch.setattr(time, "sleep", lambda _: book.root.rename(tmp_path / "moved"))
        with pytest.raises(FileNotFoundError), waiting.lock():
            pass
        with pytest.raises(FileNotFoundError):
            book.writer("call", 1).write("runs/chapter-001/a/calls/reply.json", "{}")
    assert not book.root.exists()
