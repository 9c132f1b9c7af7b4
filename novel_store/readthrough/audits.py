"""What the audit has found, as far as it still holds of the text."""

from novel_store.book import Book
from novel_store.paths import chapter_paths
from novel_store.story.passages import settled_text
from schemas.findings import Finding
from schemas.readthrough import ChapterAudit


def audit_of(book: Book, number: int) -> ChapterAudit | None:
    """An audit is of one text, and is void for any other."""
    path = chapter_paths(number).audit
    audit = book.read(ChapterAudit, path) if book.has(path) else None
    return audit if audit and audit.text_sha256 == book.settlement(number).text_sha256 else None


def still_stands(book: Book, finding: Finding) -> bool:
    """The author may have mended it at the other end, in the earlier chapter."""
    if not ((against := finding.against) and against.paragraph and book.is_settled(against.chapter)):
        return True
    return against.quote in settled_text(book, against.chapter, book.settlement(against.chapter).text_sha256).text
