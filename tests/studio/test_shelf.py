"""The author's books at a glance."""

import shutil
import threading
import time

from inkgate.cli.console import Console
from inkgate.operations import shelf
from inkgate.operations.my_books import my_books
from inkgate.operations.shelf import shelf_of, shelved
from novel_store.book.setup import create_book
from novel_store.calls.spending import spent
from tests.support.command import Command
from workers.home import Home


def test_each_book_says_how_it_stands_and_a_bad_one_holds_up_no_other(stages, book, tmp_path, monkeypatch):
    stages.settle()
    new, damaged, slow = (create_book(tmp_path / name, {}).root for name in ("new", "damaged", "slow"))
    (damaged / "intent/author-setup.json").write_text("{")
    answered = threading.Event()
    monkeypatch.setattr(shelf, "shelved", lambda root: answered.wait() if root == slow else shelved(root))
    roots = [slow, tmp_path / "gone", damaged, new, book.root]
    for root in roots[1:]:
        shelved(root)
    books = shelf_of(roots, seconds=1)
    answered.set()
    assert [each.state for each in books] == ["busy", "missing", "damaged", "waiting", "idle"]
    assert "author-setup.json" in books[2].problem.en
    assert [wait.kind for wait in books[3].waits] == ["setup"]
    assert (books[4].settled, books[4].spent) == (1, spent(book))
    assert not (tmp_path / "gone").exists()


def test_a_book_at_rest_is_read_again_only_when_it_has_changed(stages, book, tmp_path, monkeypatch):
    stages.settle()
    time.sleep(0.05)  # What changed in this tick of the disk's clock is not trusted.
    first = shelved(book.root)
    with monkeypatch.context() as patch:
        patch.setattr(shelf, "book_status", None)
        assert shelved(book.root) == first
    assert shelved(shutil.copytree(book.root, tmp_path / "copy")).root == str(tmp_path / "copy")
    with (book.root / "manuscript/chapter-001.md").open("a") as file:
        file.write("\nShe left.\n")
    assert [wait.words.en for wait in shelved(book.root).waits] == ["1 edited chapter to take in"]


def test_where_the_studio_opens_follows_from_where_and_how_it_was_started(capsys, book, monkeypatch):
    opened, anywhere = [], Command(capsys, None)
    monkeypatch.setattr("inkgate.studio.server.make_app", lambda root, *__: opened.append(root))
    monkeypatch.setattr("uvicorn.Server.run", lambda *__: None)
    monkeypatch.setattr("webbrowser.open", lambda __: None)
    assert "Commands:" in anywhere(code=2).err
    anywhere("studio", "--port", 0)
    anywhere("--root", "new", "studio", "--port", 0)
    assert not my_books(Home.current())
    monkeypatch.chdir(book.root / "manuscript")
    anywhere("studio", "--port", 0)
    monkeypatch.setattr(Console, "interactive", True)
    monkeypatch.setattr("inkgate.studio.server.USUAL_PORT", 0)
    anywhere()
    assert opened == [None, book.root.with_name("new"), book.root, None]
    assert list(my_books(Home.current()).values()) == [book.root]
