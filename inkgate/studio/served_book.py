"""The books that a studio serves. An address names one by its key, and never by a path."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from inkgate.operations.my_books import my_books
from inkgate.studio.jobs import Jobs
from novel_store.book.folder import Book
from novel_store.disk.validation import M
from novel_store.upkeep.opening import open_book
from schemas.errors import InkgateError
from schemas.words import _
from workers.home import Home
from workers.processes import book_key


class ConfinedBook(Book):
    """Reads nothing through a link that leads out of its folder: the book may be somebody else's."""

    def text(self, path: str) -> str:
        return super().text(self._inside(path))

    def read(self, model: type[M], path: str) -> M:
        return super().read(model, self._inside(path))

    def _inside(self, path: str) -> str:
        if not os.path.realpath(self.file(path)).startswith(f"{self.root}{os.sep}"):
            raise InkgateError(
                _(
                    "{path} leads out of the book, and the studio will not read it. Put the file itself in its place.",
                    path=path,
                )
            )
        return path


class ServedBook:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.key = book_key(root)
        self.jobs = Jobs()
        self._turn = threading.Lock()
        self._shared = self.fresh()

    def fresh(self) -> Book:
        return ConfinedBook(self.root)

    @contextmanager
    def for_reading(self) -> Iterator[Book]:
        """Opening a book compares every record with the index, so readers share one."""
        with self._turn:
            self._shared.notice_changes()
            yield self._shared


class ServedBooks:
    """One `ServedBook` for each book, whichever address it is asked for at."""

    def __init__(self, here: Path = Path()) -> None:
        self._by_key: dict[str, ServedBook] = {}
        self.here = self.of(here)
        """The folder that the studio was started in, which need not be a book."""
        self.jobs = Jobs()

    def of(self, root: Path) -> ServedBook:
        key = book_key(root := root.resolve())
        return self._by_key.get(key) or self._by_key.setdefault(key, ServedBook(root))

    def by_key(self, key: str) -> ServedBook:
        if served := self._by_key.get(key):
            return served
        if not (root := my_books(Home.current()).get(key)):
            raise InkgateError(_("That book is not on your shelf."))
        with suppress(InkgateError):  # The page says what is wrong with a damaged book.
            open_book(root)
        return self.of(root)
