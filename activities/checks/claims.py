"""Turning a reviewer's claims into findings: located, cited, and allowed to block only where they may."""

import re

from activities.checks.earlier import EarlierText
from activities.checks.quotes import in_sentences, locate
from manuscripts.prose import Prose
from schemas.findings import Citation, Finding
from schemas.replies import Claim

_REDRAFT_LABELS = re.compile(r"(?:beat|point)-\d+|objective")


def finding_from(claim: Claim, reviewer: str, earlier: EarlierText, citable: dict[str, str]) -> Finding:
    words = [claim.cites.strip("[] "), *re.split(r"[\s,;，；、\[\]]+", claim.cites)]
    label = next((word for word in words if word in citable or earlier.is_text(word)), "")
    line = "" if earlier.is_text(label) else citable.get(label, "")
    quoted, prose = bool(claim.quote.strip()), earlier.prose
    span = locate(prose, claim.paragraph, claim.quote)
    against = earlier.find(label, claim.earlier, span)
    # Something missing cannot be quoted, so it rests on the line that demands it.
    is_found = span is not None if quoted else bool(line or against)
    is_grounded = bool(against) or _needs_no_earlier_sentence(claim, label, line)
    finding = Finding(
        raised_by=reviewer,
        severity=claim.severity,
        category=claim.category,
        issue=claim.issue,
        fix=claim.fix,
        span=in_sentences(prose, span) if span and against and claim.earlier else span,
        cites=Citation(label=label, text=line) if line else None,
        against=against,
        verified=is_found and is_grounded,
        claimed_quote=claim.quote if quoted and not span else None if is_grounded else claim.earlier or None,
        needs_redraft=not quoted and claim.severity == "BLOCKER" and bool(_REDRAFT_LABELS.fullmatch(label)),
    )
    return lowered(finding) if claim.breach == "none" else finding


def _needs_no_earlier_sentence(claim: Claim, label: str, line: str) -> bool:
    """It points at none, or it rests on a line that is not the book's text, such as a beat, a note or a summary.

    A remark on craft may name an earlier chapter without quoting it, since it alleges no breach.
    """
    if not line:
        return not claim.earlier.strip() and (not label or claim.breach == "none")
    return claim.breach != "canon" or not claim.earlier.strip() or bool(locate(Prose(line), 1, claim.earlier))


def lowered(finding: Finding) -> Finding:
    if not finding.blocking:
        return finding
    return finding.model_copy(update={"severity": "MINOR", "lowered_from": finding.severity, "needs_redraft": False})


def merged(first: list[Finding], second: list[Finding]) -> list[Finding]:
    """Combine an answer with the one given when its quotes were asked for again. No blocker is lost between them."""
    kept = list(second)
    for finding in first:
        if finding.verified:
            repeated = any(finding.same_as(other) and other.blocking >= finding.blocking for other in second)
        else:
            corrected = [other for other in second if not any(other.same_as(f) for f in first if f.verified)]
            repeated = not finding.blocking or any(other.category == finding.category for other in corrected)
        if not repeated:
            kept.append(finding)
    return kept


def matches(first: list[Finding], second: list[Finding]) -> list[tuple[Finding, Finding]]:
    """Pair two reports' findings by span and category, one to one, the gravest first."""
    pairs = []
    free = sorted((finding for finding in first if finding.verified), key=lambda finding: not finding.blocking)
    for right in sorted((finding for finding in second if finding.verified), key=lambda finding: not finding.blocking):
        if left := next((finding for finding in free if finding.same_as(right)), None):
            free.remove(left)
            pairs.append((left, right))
    return pairs
