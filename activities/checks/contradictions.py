"""Turning an audit's claims into findings that have both sentences."""

from activities.checks.earlier import EarlierText
from activities.checks.quotes import in_sentences, locate
from manuscripts.prose import Prose
from schemas.context import Source
from schemas.findings import Evidence, Finding
from schemas.replies import Contradiction


def contradiction_from(claim: Contradiction, earlier: EarlierText, shown: list[Source]) -> Finding:
    span, label = locate(earlier.prose, claim.paragraph, claim.quote), claim.cites.strip("[] ")
    against = earlier.find(label, claim.earlier, span)
    if note := next((s for s in shown if s.label == label and s.section != "story" and not s.evidence), None):
        against = Evidence(ref=label, chapter=0, quote=claim.earlier or note.text[:200])
    return Finding(
        raised_by="auditor",
        severity="MAJOR" if claim.severity == "MAJOR" else "MINOR",
        category=claim.category,
        issue=claim.issue,
        span=span,
        against=against,
        verified=bool(span and against),
        claimed_quote=claim.quote if not span else claim.earlier or claim.cites if not against else None,
    )


def cleared_by(claims: list[Contradiction], findings: list[Finding], prose: Prose) -> dict[str, str]:
    """The rules' findings whose sentence the auditor has explained, and has found no other fault in."""
    cleared = {}
    for finding in findings:
        spans = ((claim, locate(prose, claim.paragraph, claim.quote)) for claim in claims)
        said = [claim for claim, span in spans if span and finding.span and span.overlaps(finding.span)]
        if finding.rule and said and all(claim.severity == "NONE" and claim.innocent for claim in said):
            cleared[finding.id] = said[0].innocent
    return cleared


def combined(ruled: list[Finding], judged: list[Finding], prose: Prose) -> list[Finding]:
    """In page order, each with its whole sentence. The author hears of a sentence once."""
    kept: list[Finding] = []
    for finding in (*ruled, *judged):
        span = finding.span = finding.span and in_sentences(prose, finding.span)
        if not (span and any(other.verified and other.span and span.overlaps(other.span) for other in kept)):
            kept.append(finding)
    ordered = sorted(kept, key=lambda finding: finding.span.start if finding.span else len(prose.text))
    return [finding.model_copy(update={"id": f"A{number}"}) for number, finding in enumerate(ordered, 1)]
