"""What the audit has found, as far as it still holds of the text."""

from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.story.passages import settled_text
from novel_store.story.state import State
from novel_store.story.withholding import flagged_by_reviewers, flagged_by_rules
from schemas.delta import Change, Delta, Entity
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
    return flagged_by_reviewers(delta, state, [_on_whole_sentences(book, record.chapter, f) for f in judged]) | ruled


def as_audited(book: Book, waiting: dict[str, Change]) -> dict[str, Change]:
    """Unconfirmed items, by ref, flagged for what an audit has found since they were left out of the story."""
    marked = dict(waiting)
    for ref, item in waiting.items():
        source = ref.partition(".")[0]
        if item.span and not (item.flagged or isinstance(item, Entity)) and source.isdecimal():
            for finding in _standing_findings(book, audit_of(book, number := int(source))):
                span = _on_whole_sentences(book, number, finding).span
                if span and span.overlaps(item.span) and not echo_of(book, number, finding):
                    marked[ref] = item.model_copy(update={"flagged": finding})
    return marked


def _on_whole_sentences(book: Book, chapter: int, finding: Finding) -> Finding:
    """The auditor and the archivist each quote a few words, and not always the same ones of a sentence."""
    if not (span := finding.span):
        return finding
    prose = settled_text(book, chapter)
    touched = [each for each in prose.sentences if each.start < span.end and span.start < each.end]
    start, end = min([span.start, *(s.start for s in touched)]), max([span.end, *(s.end for s in touched)])
    wider = span.model_copy(update={"start": start, "end": end, "quote": prose.text[start:end]})
    return finding.model_copy(update={"span": wider})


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
