"""Replacing a settlement record. The old one is kept in the chapter's archive, and can be brought back."""

from novel_store.book import Book
from novel_store.files import to_json
from novel_store.paths import chapter_paths
from schemas.settlement import Settlement


def commit(book: Book, record: Settlement) -> None:
    """The one write that makes a version of a chapter the book's. The caller holds the lock."""
    own, writer = chapter_paths(record.chapter), book.writer("S6", record.chapter)
    if book.has(own.settlement):
        from novel_store.past.impact import impact_of  # Every reader imports this module; few need this.

        old = book.settlement(record.chapter)
        record.impact = impact_of(book, record.chapter, old.delta, record.delta)
        if record.origin == "restored":
            # Chapters from before the rewrite were written to the very version that is coming back.
            record.impact = [i for i in record.impact if _settled_at(book, i.chapter) > old.settled_at]
        replaced = book.names(f"{own.archive}/settlements", r"\d{3,}\.json")
        record.replaces = f"{own.archive}/settlements/{len(replaced) + 1:03d}.json"
        writer.write(record.replaces, (book.root / own.settlement).read_bytes())
        writer.write(own.settlement, to_json(record.data()))
    else:
        with book.records.writing(own.work_id):  # The index need only go on from its last chapter.
            writer.write(own.settlement, to_json(record.data()))


def _settled_at(book: Book, chapter: int) -> str:
    return book.settlement(chapter).settled_at if book.is_settled(chapter) else "not yet"


def earlier_version(book: Book, chapter: int) -> Settlement | None:
    """The last version that had another text or, if all had this one, the last."""
    current, earlier = book.settlement(chapter), list[Settlement]()
    record = current
    while record.replaces and book.holds(record.replaces) and len(earlier) < 1000:
        earlier.append(record := book.read(Settlement, record.replaces))
    return next((record for record in earlier if record.text_sha256 != current.text_sha256), next(iter(earlier), None))
