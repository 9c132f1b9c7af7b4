"""Turning a reviewer's claims into findings: located, cited, and allowed to block only where they may."""

import re

from activities.checks.quotes import locate
from manuscripts.prose import Prose
from schemas.findings import Citation, Finding
from schemas.replies import Claim

_REDRAFT_LABELS = re.compile(r"beat-\d+|objective")


def finding_from(claim: Claim, reviewer: str, prose: Prose, citable: dict[str, str]) -> Finding:
    label = next((word for word in re.split(r"[\s,;，；、\[\]]+", claim.cites) if word in citable), None)
    label = claim.cites.strip("[] ") if claim.cites.strip("[] ") in citable else label
    quoted = bool(claim.quote.strip())
    span = locate(prose, claim.paragraph, claim.quote)
    finding = Finding(
        raised_by=reviewer,
        severity=claim.severity,
        category=claim.category,
        issue=claim.issue,
        fix=claim.fix,
        span=span,
        cites=Citation(label=label, text=citable[label]) if label else None,
        # Something missing cannot be quoted, so it rests on the line that demands it.
        verified=span is not None if quoted else label is not None,
        claimed_quote=claim.quote if quoted and not span else None,
        needs_redraft=not quoted and claim.severity == "BLOCKER" and bool(_REDRAFT_LABELS.fullmatch(label or "")),
    )
    return lowered(finding) if claim.breach == "none" else finding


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
