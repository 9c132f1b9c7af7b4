"""Writes in a group are as safe as the same writes one by one."""

import errno
import os
from pathlib import Path
from random import Random

import pytest

from novel_store.disk import files, grouping
from novel_store.disk.grouping import flush, together
from tests.support.books import append_to


def contents(folder):
    return {file.name: file.read_text(encoding="utf-8") for file in folder.iterdir()}


@pytest.mark.parametrize("failing", ["write_beside", "put_in_place", "the caller"])
@pytest.mark.parametrize("seed", range(5))
def test_a_failure_leaves_just_the_writes_before_it(tmp_path, monkeypatch, failing, seed):
    random, folder = Random(seed), tmp_path / "new"
    writes = [(random.choice("abcde"), f"version {number}") for number in range(12)]
    writes.insert(fatal := random.randrange(1, 12), ("fatal", ""))
    real = getattr(files, failing, None)

    def no_room(*arguments):
        if folder / "fatal" in arguments:
            raise OSError(errno.ENOSPC, "No room")
        return real(*arguments) if real else None

    if real:
        monkeypatch.setattr(files, failing, no_room)
    with pytest.raises(OSError, match="No room"), together():
        for name, text in writes:
            if not real:
                no_room(folder / name)
            grouping.write(folder / name, text)
    assert contents(folder) == dict(writes[:fatal])


@pytest.mark.parametrize("existed", [True, False])
def test_an_edit_made_while_a_write_waits_its_turn_is_not_overwritten(tmp_path, existed):
    card = tmp_path / "cards/card.md"
    if existed:
        grouping.write(card, "old")
    with pytest.raises(OSError, match="changed while"), together():
        grouping.write(card.with_name("first.md"), "first")
        flush()
        grouping.write(card, "projected")
        card.write_text("the author's", encoding="utf-8")
    assert contents(card.parent) == {"first.md": "first", "card.md": "the author's"}


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot sync a folder")
def test_a_power_cut_at_any_moment_of_a_chapter_keeps_nothing_without_what_it_follows_from(stages, monkeypatch):
    """Watches the system calls. A name is safe from a power cut only once its folder has been synced."""
    root, fsync, replace = stages.book.root, os.fsync, Path.replace
    synced, unsafe, named = set(), set(), []
    may_lag = ("traces/", "handoffs/", "canonloom.json", "tasks/current.md", "manifest.json", ".prompt.md", "/open/")

    def is_record(path):
        return any(part in path for part in ("/steps/", "memory/deltas/", "/kept/", "/texts/"))

    def watched_fsync(descriptor):
        inode, covered = os.fstat(descriptor).st_ino, list(unsafe)
        fsync(descriptor)
        synced.add(inode)
        unsafe.difference_update(path for path in covered if (root / path).parent.stat().st_ino == inode)

    def watched_replace(partial, target):
        path = target.relative_to(root).as_posix()
        synced.remove(partial.stat().st_ino)
        assert not any(map(is_record, unsafe)), path
        if "/steps/" in path or "/open/" in path:
            assert not unsafe, path
        if not any(part in path for part in may_lag) or ("/open/" in path and not named):
            unsafe.add(path)
        named.append(path)
        return replace(partial, target)

    monkeypatch.setattr(os, "fsync", watched_fsync)
    monkeypatch.setattr(Path, "replace", watched_replace)
    stages.write()
    append_to(stages.book, "reviews/chapter-001.strict.json", "a note, which must be kept")
    stages.decide("review")
    assert stages.approve().outcome == "settled"
    assert not unsafe and len(named) > 80 and any("/kept/" in path for path in named)
