"""A batch's file. A book has at most one batch that has not ended: its latest."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import to_json
from novel_store.disk.validation import validate
from schemas.base import now
from schemas.batch import Batch
from schemas.errors import InkgateError
from schemas.words import _


def batch_path(name: str) -> str:
    return f"{paths.BATCHES}/{name}/batch.json"


def latest_batch(book: Book) -> Batch | None:
    written = (batch_path(name) for name in reversed(book.names(paths.BATCHES, paths.INSTANT)))
    return next((book.shared(Batch, path) for path in written if book.has(path)), None)


def active_batch(book: Book) -> Batch | None:
    batch = latest_batch(book)
    return batch if batch and not batch.ended else None


def new_batch(book: Book, **fields: Any) -> Batch:
    if running := active_batch(book):
        span = f"{running.first}–{running.last}"
        raise InkgateError(
            _(
                "This book already has a batch, for chapters {span}. Go on with that one, or `cancel` it first.",
                span=span,
            ),
            next_command="inkgate resume" if running.state == "paused" else "inkgate status",
        )
    return validate(Batch, {"id": f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}Z", "started_at": now(), **fields}, "batch")


def save_batch(book: Book, batch: Batch) -> None:
    if batch.ended:
        batch.ended_at = batch.ended_at or now()
    Writer(book.root, "batch", [f"{paths.BATCHES}/*"]).write(batch_path(batch.id), to_json(batch.data()))


@contextmanager
def changing_batch(book: Book) -> Iterator[Batch]:
    with book.lock():
        if not (batch := active_batch(book)):
            raise InkgateError(_("No batch is running."), next_command="inkgate batch --chapters 10")
        yield (changed := batch.model_copy(deep=True))
        save_batch(book, changed)
