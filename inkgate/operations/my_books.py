"""Which books are the author's: those in their books folder, and every other that they have opened."""

import os
from contextlib import suppress
from pathlib import Path

from novel_store.book.folder import is_book
from novel_store.disk.files import write_atomically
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
