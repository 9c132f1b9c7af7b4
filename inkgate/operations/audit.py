"""The audit's report: each contradiction with both of its sentences."""

from dataclasses import dataclass
from pathlib import Path

from manuscripts.markup import templates_in
from novel_store.book.folder import Book
from novel_store.extraction.audits import audit_of, echo_of, still_stands
from novel_store.extraction.consequences import chapter_of
from novel_store.extraction.extracted import confirmed_facts
from novel_store.extraction.proposed_story import flagged_up_to
from schemas.extraction import Assignment, ChapterAudit
from schemas.findings import Evidence, Finding
from schemas.vocabulary import code_word
from schemas.words import Words, _, ngettext, translator

PAGE = "reviews/audit.html"


@dataclass(frozen=True)
class AuditFinding:
    id: str
    chapter: int
    paragraph: int | None
    severity: str
    category: str
    raised_by: str
    rule: str | None
    issue: str
    quote: str
    against: Evidence | None
    follows: str | None
    """An earlier finding, whose sentence this one contradicts. Mending that one may mend both."""
    innocent: str | None
    """Why the auditor cleared it."""
    holds: list[str]
    """The state changes that stay out of the story until the author confirms or drops them."""
    confirmed: list[str]
    """The facts of its sentence that were confirmed from an extraction, which the author can still drop."""


@dataclass(frozen=True)
class AuditReport:
    first: int
    last: int
    audited: int
    complete: bool
    findings: list[AuditFinding]
    unverified: list[AuditFinding]
    """One of its two quotes could not be found."""
    cleared: list[AuditFinding]
    """A rule raised it, and the auditor found it innocent."""
    echoes: list[AuditFinding]
    """It disagrees only with a sentence that is itself flagged."""

    @property
    def headline(self) -> Words:
        count, total = len(self.findings), self.last - self.first + 1
        found = ngettext("{count} contradiction", "{count} contradictions", count)
        return ngettext(
            "{found} in {audited} of {count} chapter audited.",
            "{found} in {audited} of {count} chapters audited.",
            total,
            found=found,
            audited=self.audited,
        )


def audit_report(book: Book, chapters: range) -> AuditReport:
    audits = [audit for number in filter(book.is_settled, chapters) if (audit := audit_of(book, number))]
    findings, unverified, cleared, echoes = (list[AuditFinding]() for __ in range(4))
    waiting: dict[int, dict[str, Finding]] = {}
    if accused := [audit.chapter for audit in audits if audit.findings]:
        for ref, flag in flagged_up_to(book, accused[-1]).items():
            waiting.setdefault(chapter_of(ref), {})[ref] = flag
    for audit in audits:
        for finding in (finding for finding in audit.findings if still_stands(book, finding)):
            shown = _shown(book, audit, finding, waiting.get(audit.chapter, {}))
            if shown.innocent or not finding.verified:
                (cleared if shown.innocent else unverified).append(shown)
            else:
                (echoes if shown.follows else findings).append(shown)
    complete = len(audits) == len(chapters)
    return AuditReport(chapters.start, chapters[-1], len(audits), complete, findings, unverified, cleared, echoes)


def audit_to_do(book: Book, chapters: range, *, again: bool) -> Assignment | None:
    """None if each has been audited as it stands."""
    if again or not all(book.is_settled(number) and audit_of(book, number) for number in chapters):
        return Assignment(task="audit", first=chapters.start, last=chapters[-1], again=again)
    return None


def _shown(book: Book, audit: ChapterAudit, finding: Finding, waiting: dict[str, Finding]) -> AuditFinding:
    chapter, span, cause = audit.chapter, finding.span, echo_of(book, audit.chapter, finding)
    facts = confirmed_facts(book.settlement(chapter))
    return AuditFinding(
        id=f"{chapter}.{finding.id}",
        chapter=chapter,
        paragraph=span.paragraph if span else None,
        severity="MINOR" if cause else finding.severity,
        category=finding.category,
        raised_by=finding.raised_by,
        rule=finding.rule,
        issue=finding.issue,
        quote=span.quote if span else finding.claimed_quote or "",
        against=finding.against,
        follows=cause,
        innocent=audit.cleared.get(finding.id),
        holds=[ref for ref, flag in waiting.items() if span and flag.span and span.overlaps(flag.span)],
        confirmed=[f"{chapter}.{fact.id}" for fact in facts if span and fact.span and span.overlaps(fact.span)],
    )


def place_of(chapter: int, paragraph: int | None) -> Words:
    if not paragraph:
        return _("your own canon")
    return _("chapter {chapter}, paragraph {paragraph}", chapter=chapter, paragraph=paragraph)


def audit_page(book: Book, report: AuditReport) -> str:
    """One file that needs nothing else."""
    language = book.language()
    template = templates_in(Path(__file__).parent).get_template("audit.html")
    return template.render(
        report=report,
        title=book.setup().project_title,
        language=language,
        _=translator(language),
        severity=lambda code: code_word("severity", code).say(language),
        place=lambda chapter, paragraph: place_of(chapter, paragraph).say(language),
        heading=lambda chapter: book.settlement(chapter).title,
    )
