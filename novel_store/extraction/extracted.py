"""What has been extracted from adopted chapters. It stays in `memory/draft/` until the author decides each item."""

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.story.passages import is_blank
from schemas.delta import Change, Delta, Fact
from schemas.extraction import Extracted, Voice
from schemas.settlement import Settlement

SUMMARY = "summary"
"""The item that stands for a chapter's summaries, and for what it relies on."""


def extracted_chapters(book: Book) -> list[int]:
    return book.chapters_in(paths.DRAFT_STATE, paths.EXTRACTED)


def proposed_voice(book: Book) -> Voice | None:
    return book.read(Voice, paths.VOICE) if book.has(paths.VOICE) else None


def is_unread(book: Book, number: int) -> bool:
    """Whether it is a text that the author brought, which no archivist has read."""
    if not book.is_settled(number) or book.has(chapter_paths(number).extracted):
        return False
    record = book.settlement(number)
    read = record.contract_sha256 or record.confirmations or record.delta.summary
    return record.origin == "adopted" and not read and not is_blank(book, number)


def undecided(book: Book, record: Settlement) -> Delta:
    """What is still proposed for a chapter."""
    path = chapter_paths(record.chapter).extracted
    if record.contract_sha256 or not book.has(path):
        return Delta()
    decided = {name for confirmation in record.confirmations or [] for name in confirmation.items}
    proposed = book.read(Extracted, path)
    items = [item for item in proposed.items if item.id not in decided]
    if SUMMARY in decided:
        return Delta(items=items)
    return Delta(summary=proposed.summary, arc=proposed.arc, volume=proposed.volume, items=items, uses=proposed.uses)


def confirmed_facts(record: Settlement) -> list[Fact]:
    """Those that came from an extraction. Nothing depends on a fact, so one can be dropped even now."""
    names = {name for confirmation in record.confirmations or [] for name in confirmation.items}
    return [item for item in record.delta.items if isinstance(item, Fact) and item.id in names]


def with_proposals(approved: Delta, proposed: Delta, items: list[Change], *, summary: bool = True) -> Delta:
    told = {"summary": proposed.summary, "arc": proposed.arc, "volume": proposed.volume}
    rest = told | {"uses": [use for use in proposed.uses if use.verified]} if summary and proposed.summary else {}
    return approved.model_copy(update=rest | {"items": [*approved.items, *items]})


def as_read(book: Book, record: Settlement) -> Delta:
    """All that a chapter's text was found to say. A slip is on the page whether or not it is let into the story."""
    proposed, slips = undecided(book, record), [item for item in record.skipped if item.flagged]
    items = [item for item in (*proposed.items, *record.unconfirmed, *slips) if item.verified]
    return with_proposals(record.delta, proposed, items)
