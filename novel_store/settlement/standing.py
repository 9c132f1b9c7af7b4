"""All that a settled chapter has put into canon, and all that the author has decided about it."""

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.settlement.carrying import substance
from novel_store.story.dependents import with_fields
from novel_store.story.index import story
from novel_store.story.rows import end_of
from schemas.delta import Change, Delta
from schemas.settlement import AuthorDelta, Settlement


def standing_record(book: Book, number: int) -> Settlement:
    """The chapter's record, with the quoted changes that the author has confirmed since it was settled."""
    record = book.settlement(number)
    if not (record.skipped or record.unconfirmed):
        return record
    with story(book) as state:
        names = state.query("SELECT name FROM sources WHERE since = ? AND name LIKE 'author%'", (end_of(number),))
    changes = (book.read(AuthorDelta, f"{paths.SETTLEMENTS}/{name}") for (name,) in names)
    confirmed = [(item.span, substance(item)) for change in changes for item in change.items if item.span]

    def is_confirmed(item: Change) -> bool:
        return (item.span, substance(item)) in confirmed

    taken = [
        with_fields(item, edited=True, flagged=None, follows=None)
        for item in (*record.skipped, *record.unconfirmed)
        if is_confirmed(item)
    ]
    return record.model_copy(
        update={
            "delta": record.delta.model_copy(update={"items": [*record.delta.items, *taken]}),
            "skipped": [item for item in record.skipped if not is_confirmed(item)],
            "unconfirmed": [item for item in record.unconfirmed if not is_confirmed(item)],
        }
    )


def last_approved(record: Settlement) -> Delta:
    """What later chapters were written to. An edit that has yet to be read has withdrawn some of it."""
    withdrawn = record.unread.withdrawn if record.unread else []
    return record.delta.model_copy(update={"items": [*record.delta.items, *withdrawn]})


def unread_paragraphs(record: Settlement, count: int) -> list[int]:
    """Those of which the record is no full account. For an imported chapter that no model has read, that is all."""
    if record.unread:
        return record.unread.paragraphs
    return [] if record.contract_sha256 or record.delta.summary else list(range(1, count + 1))
