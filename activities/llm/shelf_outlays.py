"""The calls that a shelf's other workers have in flight for a book. Its spending limits must leave room for them."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from novel_store.book.folder import Book
from novel_store.book.served_shelf import LEASES, shelf_around
from novel_store.disk.files import make_folder

_FOLDER = f"{LEASES}/outlays"


def outlays_elsewhere(book: Book) -> Iterator[list[Any]]:
    """The caller holds the book's lock."""
    if not (shelf := shelf_around(book.root)):
        return
    for token in book.names(_FOLDER):
        with suppress(OSError, ValueError):
            if shelf.presence.has_given_up(token):
                (book.root / _FOLDER / token).unlink()
            elif not token.startswith(shelf.presence.name):
                yield json.loads((book.root / _FOLDER / token).read_bytes())


@contextmanager
def made_known(book: Book, outlay: Sequence[object]) -> Iterator[None]:
    """The caller holds the book's lock as this begins."""
    if not (shelf := shelf_around(book.root)):
        yield
        return
    file = book.root / _FOLDER / (token := shelf.presence.issue())
    try:
        make_folder(file.parent, book.root)
        file.write_text(json.dumps(outlay))
        yield
    finally:
        shelf.presence.retire(token)
        with suppress(OSError):
            file.unlink()
