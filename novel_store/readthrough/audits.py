"""What the audit has found, as far as it still holds of the text."""

from collections.abc import Iterable

from novel_store.book import Book
from novel_store.paths import chapter_paths
from novel_store.story.passages import settled_text
from schemas.delta import Change
from schemas.findings import Finding, Span
from schemas.readthrough import ChapterAudit


def audit_of(book: Book, number: int) -> ChapterAudit | None:
    """An audit is of one text, and is void for any other."""
    path = chapter_paths(number).audit
    audit = book.read(ChapterAudit, path) if book.has(path) else None
    return audit if audit and audit.text_sha256 == book.settlement(number).text_sha256 else None


def doubtful_among(book: Book, number: int, items: Iterable[Change]) -> list[Change]:
    """A chapter's proposals that are never confirmed in bulk: with no quote, or with one that the audit flagged."""
    flagged = _flagged_in(book, number)
    return [item for item in items if not item.span or any(map(item.span.overlaps, flagged))]


def _flagged_in(book: Book, number: int) -> list[Span]:
    """The sentences of a chapter that stand accused of a contradiction."""
    if not (audit := audit_of(book, number)):
        return []
    standing = (f for f in audit.findings if f.verified and f.id not in audit.cleared and still_stands(book, f))
    return [finding.span for finding in standing if finding.span]


def still_stands(book: Book, finding: Finding) -> bool:
    """The author may have mended it at the other end, in the earlier chapter."""
    if not ((against := finding.against) and against.paragraph and book.is_settled(against.chapter)):
        return True
    return against.quote in settled_text(book, against.chapter).text
