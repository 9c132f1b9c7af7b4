"""The one book that a studio serves."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from novel_store.book.folder import Book
from novel_store.disk.validation import M
from schemas.errors import InkgateError
from schemas.words import _


class ConfinedBook(Book):
    """Reads nothing through a link that leads out of its folder: the book may be somebody else's."""

    def text(self, path: str) -> str:
        return super().text(self._inside(path))

    def read(self, model: type[M], path: str) -> M:
        return super().read(model, self._inside(path))

    def _inside(self, path: str) -> str:
        if not (self.root / path).resolve().is_relative_to(self.root):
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
