"""Replacing a settlement record. The old one is kept in the chapter's archive, and can be brought back."""

from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.disk.tables import record_a_line
from novel_store.settlement.impact import impact_of
from novel_store.settlement.standing import last_approved, standing_record
from novel_store.story.items import claim_of
from novel_store.story.passages import settled_text
from schemas.impact import Impact
from schemas.settlement import Settlement


def commit(book: Book, record: Settlement) -> None:
    """The one write that makes a version of a chapter the book's. The caller holds the lock."""
    own, writer = chapter_paths(record.chapter), book.writer("S6", record.chapter)
    if book.has(own.settlement):
        # What an edit breaks is known only once its new state changes are approved.
        record.impact = [] if record.approval.kind == "adopt" else broken_by(book, record)
        replaced = book.names(f"{own.archive}/settlements", r"\d{3,}\.json")
        record.replaces = f"{own.archive}/settlements/{len(replaced) + 1:03d}.json"
        writer.write(record.replaces, (book.root / own.settlement).read_bytes())
        writer.write(own.settlement, record_a_line(record.data()))
    else:
        with book.records.writing(own.work_id):  # The index need only go on from its last chapter.
            writer.write(own.settlement, record_a_line(record.data()))


def broken_by(book: Book, record: Settlement) -> list[Impact]:
    changes = last_approved(record)
    impacts = impact_of(book, record.chapter, last_approved(standing_record(book, record.chapter)), changes)
    if record.origin != "restored":
        return impacts
    versions = settled_versions(book, record.chapter)

    def was_written_to_it(impact: Impact) -> bool:
        """Whether the passage dates from a time when the chapter was as it is now to be again."""
        if not book.is_settled(impact.chapter):
            return False
        later = settled_versions(book, impact.chapter)
        holding = [each for each in later if impact.quote in settled_text(book, each.chapter, each.text_sha256).text]
        then = next((each for each in versions if _when(each) < _when((holding or later)[-1])), versions[-1])
        return set(map(claim_of, last_approved(then).items)) == set(map(claim_of, changes.items))

    return [impact for impact in impacts if not was_written_to_it(impact)]


def _when(record: Settlement) -> tuple[str, str]:
    return record.settled_at, record.run_id


def settled_versions(book: Book, chapter: int) -> list[Settlement]:
    """The present one first."""
    versions = [book.settlement(chapter)]
    while (path := versions[-1].replaces) and book.holds(path) and len(versions) < 1000:
        versions.append(book.read(Settlement, path))
    return versions


def earlier_version(book: Book, chapter: int) -> Settlement | None:
    """The last version that had another text or, if all had this one, the last. None if its text has been lost."""
    current, *earlier = settled_versions(book, chapter)
    found = next((record for record in earlier if record.text_sha256 != current.text_sha256), next(iter(earlier), None))
    return found if found and book.has(chapter_paths(chapter).text(found.text_sha256)) else None
