"""Which books are the author's: those in their books folder, and every other that they have opened."""

import itertools
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from novel_store.book import served_shelf
from novel_store.book.folder import Book, book_around, is_book
from novel_store.book.setup import create_book
from novel_store.disk.files import write_atomically
from schemas.errors import InkgateError
from schemas.words import _
from workers.home import Home
from workers.processes import book_key


def books_in(folder: Path) -> list[Path]:
    """The books that are directly in a folder. One that cannot be looked into is passed over."""
    found = set()
    with suppress(OSError):
        for entry in folder.iterdir():
            with suppress(OSError):
                if is_book(entry):
                    found.add(entry.resolve())
    return sorted(found)


def my_books(home: Home) -> dict[str, Path]:
    """By key. A book that was opened is listed even if it is no longer there: its disk may be unplugged."""
    roots = books_in(home.books) + [Path(os.fsdecode(note.read_bytes())) for note in home.shelf.glob("*.opened")]
    for folder in dict.fromkeys(root.parent for root in roots):
        if os.path.isfile(folder / served_shelf.SETTINGS):  # noqa: PTH113  # Others add books to a shelf that is served.
            roots += books_in(folder)
    forgotten = {note.stem for note in home.shelf.glob("*.forgotten")}
    return {key: root for root in roots if (key := book_key(root)) not in forgotten}


def remember_book(home: Home, root: Path) -> None:
    """Each book has a note of its own, so that two commands at once need no lock."""
    if not (note := home.shelf / f"{book_key(root)}.opened").exists():
        write_atomically(note, os.fsencode(root))
        note.with_suffix(".forgotten").unlink(missing_ok=True)


def forget_book(home: Home, root: Path) -> None:
    """Take it off the shelf until it is next opened. Its files are left as they are."""
    write_atomically(note := home.shelf / f"{book_key(root)}.forgotten", b"")
    note.with_suffix(".opened").unlink(missing_ok=True)


def add_books(home: Home, typed: str) -> list[Path]:
    """The book at or around a path, or those in it. Windows puts quotation marks around a path that it copies."""
    folder = Path(os.path.expanduser(typed.strip().strip("\"'")))  # noqa: PTH111
    if not folder.is_absolute():
        raise InkgateError(_("Give the folder's whole path, such as {path}.", path=home.books / "my-book"))
    if not folder.exists():
        raise InkgateError(_("There is no folder at {path}. Check the path.", path=folder))
    if not (roots := [around] if (around := book_around(folder)) else books_in(folder)):
        raise InkgateError(_("There is no book in {path}. If it holds a manuscript, import that.", path=folder))
    for root in roots:
        remember_book(home, root)
    return roots


def begin_book(home: Home, fields: dict[str, Any]) -> Book:
    """In the books folder, under a name that is made from its title."""
    name = re.sub(r"\W+", "-", fields["project_title"]).strip("-")[:50]
    is_legal = name and not re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", name, re.IGNORECASE)
    book = create_book(unused_folder(home.books, name if is_legal else "book"), fields)
    remember_book(home, book.root)  # Another book of this name may have been forgotten.
    return book


def unused_folder(parent: Path, name: str) -> Path:
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(parent / each for each in names if not (parent / each).exists())
