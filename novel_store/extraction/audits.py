"""What the audit has found, as far as it still holds of the text."""

from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.story.passages import settled_text
from novel_store.story.state import State
from novel_store.story.withholding import flagged_by_reviewers, flagged_by_rules
from schemas.delta import Delta
from schemas.extraction import ChapterAudit
from schemas.findings import Finding
from schemas.settlement import Settlement


def audit_of(book: Book, number: int) -> ChapterAudit | None:
    """An audit is of one text, and is void for any other."""
    path = chapter_paths(number).audit
    audit = book.read(ChapterAudit, path) if book.has(path) else None
    return audit if audit and audit.text_sha256 == book.settlement(number).text_sha256 else None


def flags_of(book: Book, record: Settlement, delta: Delta, state: State) -> dict[str, Finding]:
    """By id, a chapter's items that a rule or the auditor objects to. `state` is at the chapter's start.

    The rules are run afresh, so that they need no audit, and heed each decision on an earlier chapter.
    """
    audit = audit_of(book, record.chapter)
    cleared = [f.span for f in audit.findings if f.id in audit.cleared and f.span] if audit else []
    ruled = flagged_by_rules(delta, state, book.language(), lambda breach: breach.complaint not in record.dismissed)
    ruled = {name: f for name, f in ruled.items() if not (f.span and any(map(f.span.overlaps, cleared)))}
    judged = [f for f in _standing_findings(book, audit) if not f.rule and not echo_of(book, record.chapter, f)]
    return flagged_by_reviewers(delta, state, judged) | ruled


def echo_of(book: Book, chapter: int, finding: Finding) -> str | None:
    """The earlier finding whose slip this one merely disagrees with, such as `2.A1`. It is then no fault of its own."""
    chain = []
    while (against := finding.against) and against.chapter < chapter and book.is_settled(against.chapter):
        chapter = against.chapter
        accused = ((f, f.span.quote) for f in _standing_findings(book, audit_of(book, chapter)) if f.span)
        if not (cause := next((f for f, quote in accused if against.quote in quote or quote in against.quote), None)):
            break
        finding = cause
        chain.append(f"{chapter}.{cause.id}")
    # To disagree with a sentence that only disagrees with a slip is to repeat the slip.
    return chain[0] if len(chain) % 2 else None


def _standing_findings(book: Book, audit: ChapterAudit | None) -> list[Finding]:
    if not audit:
        return []
    return [f for f in audit.findings if f.verified and f.id not in audit.cleared and still_stands(book, f)]


def still_stands(book: Book, finding: Finding) -> bool:
    """The author may have mended it at the other end, in the earlier chapter."""
    if not ((against := finding.against) and against.paragraph and book.is_settled(against.chapter)):
        return True
    return against.quote in settled_text(book, against.chapter).text
