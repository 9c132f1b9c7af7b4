"""The audit's report: each contradiction with both of its sentences."""

from dataclasses import dataclass
from pathlib import Path

from novel_store.book import Book
from novel_store.readthrough.audits import audit_of, still_stands
from schemas.findings import Evidence, Finding
from schemas.readthrough import ChapterAudit
from schemas.words import Words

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

    @property
    def headline(self) -> Words:
        count, total = len(self.findings), self.last - self.first + 1
        return Words(
            f"{count} contradiction(s) in {self.audited} of {total} chapter(s) audited.",
            f"已审校 {self.audited}/{total} 章，发现 {count} 处矛盾。",
        )


def audit_report(book: Book, chapters: range) -> AuditReport:
    audits = [audit for number in filter(book.is_settled, chapters) if (audit := audit_of(book, number))]
    by_chapter: dict[int, list[AuditFinding]] = {}
    unverified, cleared = list[AuditFinding](), list[AuditFinding]()
    for audit in audits:
        for finding in (finding for finding in audit.findings if still_stands(book, finding)):
            shown = _shown(audit, finding, by_chapter)
            standing = by_chapter.setdefault(audit.chapter, [])
            (cleared if shown.innocent else standing if finding.verified else unverified).append(shown)
    findings = [finding for found in by_chapter.values() for finding in found]
    complete = len(audits) == len(chapters)
    return AuditReport(chapters.start, chapters[-1], len(audits), complete, findings, unverified, cleared)


def _shown(audit: ChapterAudit, finding: Finding, earlier: dict[int, list[AuditFinding]]) -> AuditFinding:
    chapter, span, against = audit.chapter, finding.span, finding.against
    flagged = earlier.get(against.chapter, []) if against else []
    cause = next((each.id for each in flagged if against and against.quote in each.quote), None)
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
        against=against,
        follows=cause,
        innocent=audit.cleared.get(finding.id),
    )


def place_of(chapter: int, paragraph: int | None) -> Words:
    if not paragraph:
        return Words("your own canon", "你写下的设定")
    return Words(f"chapter {chapter}, paragraph {paragraph}", f"第 {chapter} 章第 {paragraph} 段")


def audit_page(book: Book, report: AuditReport) -> str:
    """One file that needs nothing else."""
    from novel_store.markup import templates_in

    language = book.language()
    template = templates_in(Path(__file__).parent).get_template("audit.html")
    return template.render(
        report=report,
        title=book.setup().project_title,
        language=language,
        say=lambda en, zh: Words(en, zh).say(language),
        place=lambda chapter, paragraph: place_of(chapter, paragraph).say(language),
        heading=lambda chapter: book.settlement(chapter).title,
    )
