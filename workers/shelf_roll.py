"""The workers that serve a shelf, as any machine that shares its folder sees them."""

from contextlib import suppress

from pydantic import ValidationError

from novel_store.book.served_shelf import ServedShelf
from schemas.base import Record


class ShelfWorker(Record):
    address: str
    namespace: str
    namespace_id: str
    """It tells one Temporal from another, though machines know it by different addresses."""
    queue: str
    has_models: bool
    started: float


def shelf_workers(shelf: ServedShelf) -> dict[str, ShelfWorker]:
    """Those that are alive, by the names under which Temporal knows them. The last to have started comes last."""
    found = {}
    for name, beat in shelf.presence.living().items():
        with suppress(ValidationError):
            found[name] = ShelfWorker.model_validate(beat.worker)
    return dict(sorted(found.items(), key=lambda named: named[1].started))
