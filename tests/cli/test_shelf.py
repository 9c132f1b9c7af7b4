from inkgate.operations.my_books import my_books, remember_book
from novel_store.book.served_shelf import kept_apart, mark_shelf, shelf_around
from tests.support.books import make_book
from tests.support.command import Command
from workers.open_books import names_on


def test_shelf_shows_each_books_state_spend_and_what_waits_beside_a_damaged_one(stages, capsys, tmp_path):
    stages.write()
    make_book(tmp_path / "idle", "zh-CN", project_title="渡口")
    make_book(tmp_path / "torn").file("inkgate.toml").write_text("[[[")
    inkgate = Command(capsys, None)
    said, shown = inkgate("shelf", ".").out, inkgate("shelf", tmp_path, "--json").json
    assert [book["state"] for book in shown["books"]] == ["waiting", "idle", "damaged"] and shown["workers"] == []
    assert shown["books"][0]["spent"]["calls"] > 0 and shown["books"][0]["waits"][0]["kind"] == "approval"
    assert all(words in said for words in ("1 chapter to approve", "idle (渡口)", "inkgate --root torn diagnose"))
    assert "not a folder of books" in inkgate("shelf", "nowhere", code=1).err
    mark_shelf(tmp_path)
    assert inkgate("shelf", "--json").json["next"] == "inkgate worker --shelf ."


def test_the_studio_lists_every_book_of_a_served_shelf_of_which_one_has_been_opened(book, isolated, tmp_path):
    remember_book(isolated, book.root)
    make_book(tmp_path / "new")
    assert [root.name for root in my_books(isolated).values()] == ["book"]
    mark_shelf(tmp_path)
    assert [root.name for root in my_books(isolated).values()] == ["book", "new"]


def test_the_demos_book_is_not_the_shelfs_until_it_has_been_played(book, tmp_path):
    shelf = mark_shelf(tmp_path)
    with kept_apart(book.root):
        assert not shelf_around(book.root) and not list(names_on(shelf))
    assert list(names_on(shelf)) == ["book"]
