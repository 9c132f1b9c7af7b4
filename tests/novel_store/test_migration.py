"""A book of format 1 becomes one of format 2, whenever the process dies and however its settings were typed."""

import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

from novel_store.book.folder import Book
from novel_store.upkeep.migration import migrate_if_old
from novel_store.upkeep.opening import open_book
from tests.support.books import replace_in, snapshot

RELEASED = Path(__file__).parents[1] / "compatibility/0.1.0/unfinished.zip"


class Killed(BaseException):
    pass


def unpacked(folder):
    with zipfile.ZipFile(RELEASED) as opened:
        opened.extractall(folder)
    return Book(folder)


def test_death_at_each_write_of_a_migration_leaves_a_book_that_the_release_refuses_and_that_is_finished(
    tmp_path, monkeypatch
):
    book, replace, renames = unpacked(tmp_path / "old"), Path.replace, []
    before = snapshot(book)

    def dying(source, target):
        renames.append(target)
        if len(renames) == fatal:
            raise Killed
        return replace(source, target)

    fatal = 0
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", dying)
        whole = snapshot(open_book(unpacked(tmp_path / "whole").root))
        writes = len(renames)
        # The first death is before any write. After that each opening makes one write more, and dies.
        for fatal in (1, *[2] * (writes - 1)):
            renames.clear()
            with suppress(Killed):
                open_book(book.root)
            assert len(renames) == fatal
            assert book.settings().format == 2 or snapshot(book) == before
    assert snapshot(open_book(book.root)) == whole and writes > 10


@pytest.mark.parametrize(
    ("typed", "encoding"),
    [
        ("# format = 1 was the first\nformat = {}  # 1 of 2\n\n[review]\nrepairs = 1 # Cheaper.\n", "utf-8"),
        ('\ufeff"format"={}\r\n# 我的设置，别动。\r\n', "utf-8"),
        ("# 这是我的设置，请不要随便改动。\nFormat　＝ {}\n", "gb18030"),
        ("format = {}\r\n# 我的设置\r\n", "utf-16"),
    ],
)
def test_only_the_number_changes_in_the_authors_settings(book, typed, encoding):
    (settings := book.root / "inkgate.toml").write_bytes(typed.format(1).encode(encoding))
    assert open_book(book.root).settings().format == 2
    assert settings.read_bytes() == typed.format(2).encode(encoding)


def test_a_book_from_a_newer_version_is_not_touched(tmp_path):
    replace_in(book := unpacked(tmp_path), "inkgate.toml", "format = 1", "format = 3")
    before = snapshot(book)
    migrate_if_old(book)
    assert snapshot(book) == before
