"""CanonLoom's single cursor, in `canonloom.json`."""

from typing import Any

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import to_json
from schemas.base import now
from schemas.errors import InkgateError


def move_cursor(book: Book, writer: Writer, fields: dict[str, Any]) -> None:
    try:
        project = book.data(paths.PROJECT)
    except InkgateError:
        return  # Perhaps half-way through an edit. It stays as it is, and `diagnose` reports it.
    if isinstance(project, dict):
        writer.write(paths.PROJECT, to_json(project | fields | {"updated_at": now()}), may_lag=True)
