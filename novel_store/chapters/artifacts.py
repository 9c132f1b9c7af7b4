"""A chapter's latest artifacts, in CanonLoom's formats. They are a pure view of its progress."""

from dataclasses import dataclass
from typing import TypeVar

from novel_store.book import paths
from novel_store.book.paths import ChapterPaths
from novel_store.chapters.progress import TAKEN_OVER, Progress, Version
from novel_store.chapters.unseen import NOT_SHOWN
from schemas.base import Json
from schemas.context import LeftOut, Source
from schemas.findings import CrossCheck, Finding, Report
from schemas.steps import Frozen, Repaired

_RECORDS_DESCRIBED = 12

Piece = TypeVar("Piece", Source, LeftOut)


@dataclass(frozen=True)
class StoredText:
    sha256: str


Artifacts = dict[str, Json | StoredText | None]
"""By path. None means that the file should be absent; a path that is left out keeps its last content."""


def artifacts(progress: Progress, own: ChapterPaths, *, with_context: bool = True) -> Artifacts:
    """The context package is large and changes only at S0, so most callers do without it."""
    offered = progress.options.options if progress.options else []
    files: Artifacts = {
        own.option(option.option_id): {
            "work_id": own.work_id,
            "recommended": bool(progress.options and option.option_id == progress.options.recommended),
            **option.data(),
        }
        for option in offered
    }
    if not (progress.selection and progress.selection.id == TAKEN_OVER):
        files[own.selection] = _selection(progress, own)
    files[own.contract] = progress.contract.data() if progress.contract else None
    files[own.draft] = StoredText(progress.draft) if progress.draft else None
    files[own.revised] = StoredText(progress.revised) if progress.revised else None
    files[own.approval] = _approval(progress, own)
    if progress.frozen and with_context:
        files[own.context] = _context(progress, progress.frozen, own)
    if progress.repair:
        files[own.review("repair")] = _repair(progress.repair, own)
    if progress.version:
        files |= _reviews(progress, progress.version, own)
    return files


def finding_status(progress: Progress, finding: Finding) -> str:
    if waiver := progress.waiver(finding):
        return "accepted_risk" if waiver.resolution == "accept" else "rejected"
    if not finding.verified:
        return "unverified"
    return "pending_decision" if finding in progress.current.ruled("disputed", "referred") else "open"


def _selection(progress: Progress, own: ChapterPaths) -> Json | None:
    if not (decision := progress.selection):
        return None
    return {
        "work_id": own.work_id,
        "selected_option": decision.options[0] if decision.options else None,
        "selection_status": "DELEGATED" if decision.delegated and decision.options else "AUTHOR_SELECTED",
        "author_confirmed": True,
        "decision": decision.model_dump(mode="json", exclude_defaults=True),
    }


def _approval(progress: Progress, own: ChapterPaths) -> Json | None:
    if not (progress.version and (decision := progress.version.approval)):
        return None
    return {
        "approval": "AUTHOR_APPROVED",
        "action": "approve_settlement",
        "work_id": own.work_id,
        "approved_artifact": own.revised,
        "source_sha256": decision.seen,
        "decision": decision.model_dump(mode="json", exclude_defaults=True),
    }


def _context(progress: Progress, frozen: Frozen, own: ChapterPaths) -> Json:
    """File by file, as CanonLoom lists it. The journal has every piece, and `inkgate context` shows them."""
    package = frozen.package
    included = [
        {"path": path, "sha256": pieces[0].sha256, "reason": _reasons(pieces)}
        for path, pieces in _by_file(package.sources).items()
    ]
    included += [{"path": each.path, "sha256": each.sha256, "reason": "the window"} for each in package.window.chapters]
    excluded = [
        {
            "path": path,
            "audiences": sorted({a for piece in pieces for a in piece.audiences}),
            "reason": _reasons(pieces),
        }
        for path, pieces in _by_file(package.left_out).items()
    ]
    planning = [e.step.missed or [] for e in progress.entries if e.run == progress.run and e.step.kind == "options"]
    missed = [left.data() for left in (*(planning[-1] if planning else []), *package.left_out) if left.missed]
    return ({NOT_SHOWN: missed} if missed else {}) | {
        "schema_version": "0.2",
        "context_id": f"context-{own.work_id}",
        "work_id": own.work_id,
        "compiled_at": next(entry.at for entry in progress.entries if entry.step is frozen),
        "contract_ref": own.contract,
        "style_profile_ref": paths.STYLE,
        "selection_reason": "Pinned parts first; then what bears on this chapter, while each role's budget lasts. "
        f"Of {paths.SETTLEMENTS}/, the latest {_RECORDS_DESCRIBED} are listed here; `inkgate context` has all.",
        "budgets": package.budgets,
        "limits": package.limits.data(),
        "included_files": sorted(file["path"] for file in included),
        "included_sources": included,
        "provenance": included,
        "excluded_files": excluded,
    }


def _by_file(pieces: list[Piece]) -> dict[str, list[Piece]]:
    """Late in a book, facts come from hundreds of settlement records. The older ones are left to the journal."""
    files: dict[str, list[Piece]] = {}
    for piece in pieces:
        files.setdefault(piece.path, []).append(piece)
    records = sorted((len(path), path) for path in files if path.startswith(f"{paths.SETTLEMENTS}/"))
    for _, path in records[:-_RECORDS_DESCRIBED]:
        del files[path]
    return files


def _reasons(pieces: list[Piece]) -> str:
    return "; ".join(dict.fromkeys(piece.reason for piece in pieces))


def _repair(repair: Repaired, own: ChapterPaths) -> Json:
    return {
        "tool": "inkgate",
        "source": own.draft,
        "policy": repair.method,
        "result_sha256": repair.text,
        "discarded_sha256": repair.discarded,
        "steps": [
            {"order": order, "finding_id": finding.id, "severity": finding.severity, "instruction": finding.fix}
            for order, finding in enumerate(repair.targets, 1)
        ],
    }


def _reviews(progress: Progress, version: Version, own: ChapterPaths) -> Artifacts:
    files: Artifacts = {}
    for kind, report in (("quick", version.quick), ("strict", version.strict), ("independent", version.independent)):
        if report:
            files[own.review(kind)] = _report(progress, report)
    if version.delta:
        files[own.proposal] = {"work_id": own.work_id, "text_sha256": version.text, **version.delta.data()}
    if version.strict and version.independent and version.cross:
        unsettled = bool(progress.splits() or progress.blockers(version))
        files[own.review("cross-validation")] = {
            "status": "DISAGREEMENT" if unsettled else "AGREEMENT",
            "first": own.review("strict"),
            "second": own.review("independent"),
            "source_sha256": version.text,
            **_comparison(version.strict, version.independent, version.cross),
        }
    return files


def _comparison(first: Report, second: Report, cross: CrossCheck) -> Json:
    matched = {name for pair in cross.matches for name in pair}
    return {
        "matched": len(cross.matches),
        "first_count": len(first.findings),
        "second_count": len(second.findings),
        "matches": [{"left": left, "right": right, "agreement": True} for left, right in cross.matches],
        "unmatched_first": [finding.id for finding in first.findings if finding.id not in matched],
        "unmatched_second": [finding.id for finding in second.findings if finding.id not in matched],
        "rulings": [ruling.data() for ruling in cross.rulings],
    }


def _report(progress: Progress, report: Report) -> Json:
    standing = any(f.blocking and f.verified and not progress.waiver(f) for f in report.findings)
    return {
        "status": "NEEDS_REPAIR" if standing else "PASS",
        "review_id": report.review_id,
        # CanonLoom wants each review to have a run of its own, and each is indeed a separate context.
        "run_id": report.review_id,
        "reviewer_mode": "isolated: " + ", ".join(report.reviewers),
        "source_sha256": report.text_sha256,
        "metrics": report.metrics,
        "findings": [_finding(progress, finding) for finding in report.findings],
    }


def _finding(progress: Progress, finding: Finding) -> Json:
    span, cites = finding.span, finding.cites
    return {
        **finding.data(),
        "location": f"paragraph {span.paragraph}" if span else cites.label if cites else "chapter",
        "evidence": span.quote if span else cites.text if cites else finding.claimed_quote or finding.issue,
        "status": finding_status(progress, finding),
    }
