"""What sync tools, editors and file managers leave in a book changes nothing, and hides nothing of the author's."""

import random
import shutil

import pytest

from activities.context.free_notes import canon_notes, plans
from inkgate.operations.batches import draft_batch
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.plans.batch_file import save_batch
from novel_store.story.authors import sync
from novel_store.upkeep.ignored import ignored_in
from tests.support.books import replace_in, snapshot
from tests.support.command import Command

COPIES = [
    "{0} 2{1}",
    "{0} (1){1}",
    "{0}(2){1}",
    "{0} copy{1}",
    "{0} - Copy (2){1}",
    "{0} (another copy){1}",
    "Copy of {0}{1}",
    "{0} - 副本{1}",
    "{0}的副本{1}",
    "副本{0}{1}",
    "{0} (conflicted copy){1}",
    "{0} (Ana's conflicted copy 2026-03-01){1}",
    "{0}.sync-conflict-20260301-101500-ABCDEF1{1}",
    "{0}_conflict-20260301-101500{1}",
    "{0}-DESKTOP-4F7K2LQ{1}",
    "{0}-Anas-MacBook-Air{1}",
    "{0}（青禾的冲突副本 2026-03-01）{1}",
    "{0}-冲突-青禾_Win10{1}",
    "{0}.bak{1}",
]
BACKUPS = ["~${0}{1}", "{0}{1}~", "{0}{1}.bak", "{0}{1}.orig", "#{0}{1}#", "._{0}{1}", "{0}_BASE_4711{1}", "~{0}.tmp"]
JUNK = ["Thumbs.db", "desktop.ini", ".DS_Store", "~$notes.md", "@eaDir/x.md", "__MACOSX/x.json", "Icon\r"]
QUESTIONS = ["status", "cost", "state", "ledger --all", "context 4", "show 3", "sync", "diagnose", "repair"]


def put(book, path, text):
    (book.root / path).parent.mkdir(parents=True, exist_ok=True)
    (book.root / path).write_text(text, encoding="utf-8")


def scatter(root, chance):
    everything = sorted(
        path for path in root.rglob("*") if not path.name.startswith(".") and ".inkgate" not in path.parts
    )
    for path in reversed(everything):
        if path.is_dir():
            (junk := path / chance.choice(JUNK)).parent.mkdir(exist_ok=True)
            junk.write_bytes(chance.randbytes(40))
            if chance.random() < 0.3:
                shutil.copytree(path, path.with_name(chance.choice(COPIES).format(path.name, "")))
        else:
            text = path.read_bytes() + (b"\nStray.\n" if path.suffix == ".md" else b"")
            path.with_name(chance.choice(COPIES).format(path.stem, path.suffix)).write_bytes(text)
            path.with_name(chance.choice(BACKUPS).format(path.stem, path.suffix)).write_bytes(chance.randbytes(40))


def answers(inkgate):
    shutil.rmtree(inkgate.root / paths.SCRATCH)
    said = {question: inkgate(*question.split(), "--json").json for question in QUESTIONS}
    for answer in said.values():
        for key in ("notices", "problems", "signals"):  # The signals' proofs are made afresh with `.inkgate/`.
            answer.pop(key, None)
    inkgate("export", "-o", inkgate.root.parent / "book.txt")
    return said | {"export": (inkgate.root.parent / "book.txt").read_bytes()}


def test_litter_in_every_folder_changes_nothing(capsys, tmp_path, stages):
    book = stages.book
    for folder in ("canon/rules", "canon/timeline/war", "plan/arcs"):
        put(book, f"{folder}/notes.md", f"What the author keeps in {folder}, at some length.\n")
    put(book, "canon/entities/wenna.md", "---\nname: Wenna\n---\nShe counts the boats.\n")
    put(book, "plan/project.md", "---\ntitle: The Ferry\nparts:\n  - chapters: 30\n---\n")
    sync(book, "me")
    stages.settle(2)
    replace_in(book, "manuscript/chapter-001.md", ". ", ".  ")
    (inkgate := Command(capsys, book.root))("sync")
    save_batch(book, draft_batch(book, 1))
    stages.write_ahead(3)
    expected = answers(inkgate)
    clean = shutil.copytree(book.root, tmp_path / "clean")
    for seed in range(4):
        shutil.rmtree(book.root)
        scatter(shutil.copytree(clean, book.root), random.Random(seed))
        before = snapshot(book)
        for question, answer in answers(inkgate).items():
            assert answer == expected[question], (seed, question)
        assert snapshot(book) == before, seed
    stages.book = Book(book.root)
    assert stages.approve().outcome == "settled"


@pytest.mark.parametrize("form", COPIES)
def test_a_copy_of_the_authors_text_is_reported(book, form):
    copies = set()
    for stem in ("canon/entities/mira", "canon/rules/tide", "manuscript/chapter-001", "intent/author-intent"):
        folder, _, name = stem.rpartition("/")
        put(book, f"{stem}.md", "Mira keeps the tide table, and her eyes are grey.\n")
        put(book, copy := f"{folder}/{form.format(name, '.md')}", "Mira keeps the tide table, and her eyes are red.\n")
        copies.add(copy)
    assert {notice.path for notice in ignored_in(book)} == copies


def test_status_sync_and_diagnose_name_the_copy(bare, book):
    put(book, "canon/entities/mira.md", "---\nname: Mira\nplace: the quay\n---\n")
    put(book, copy := "canon/entities/mira (conflicted copy).md", "---\nname: Mira\nplace: the mill\n---\n")
    assert all(copy in bare(command).out for command in ("sync", "status", "diagnose"))
    assert "the quay" in (said := bare("state", "Mira").out) and "the mill" not in said


def test_a_real_file_whose_name_looks_like_a_copy_is_read(book):
    real = {
        "canon/entities/unit.md": "---\nname: Unit\n---\n",
        "canon/entities/unit 2.md": "---\nname: Unit 2\n---\n",
        "canon/entities/Squad 7.md": "They hold the bridge.",
        "canon/rules/magic.md": "Salt breaks a spell.",
        "canon/rules/magic-costs.md": "Each spell takes a year of life.",
        "canon/rules/核心冲突.md": "两家争渡口。",
        "canon/rules/副本.md": "# 副本\n每月开一次。",
        "canon/rules/副本规则.md": "# 副本规则\n五人一队。",
        "canon/rules/规则.md": "# 规则\n钟不响不开船。",
        "canon/rules/plot (conflict).md": "Two houses want the ferry.",
        "plan/volumes/volume.md": "# The crossing\n",
        "plan/volumes/volume 2.md": "# The return\n",
    }
    for path, text in real.items():
        put(book, path, text)
    assert {change.name for change in sync(book, "me").values() if change.kind == "entity"} == {
        "Unit",
        "Unit 2",
        "Squad 7",
    }
    assert {note.path for note in (*canon_notes(book, "", with_cards=True), *plans(book))} == set(real)
    assert ignored_in(book) == []
