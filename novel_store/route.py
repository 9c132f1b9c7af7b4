"""The gates, in order: given a chapter's progress, the one thing that may happen next."""

from novel_store.progress import Progress, Version
from schemas.stages import Stage, WaitingFor

Due = tuple[Stage, WaitingFor | None]


def due(progress: Progress, *, contract_edited: bool = False, text_edited: bool = False) -> Due:
    if progress.reopened == "restore":
        return "S6", None
    if not progress.selection:
        if not progress.options or progress.request:
            return "options", None
        return ("S0", None) if progress.delegated else ("options", "selection")
    if not progress.frozen or contract_edited:
        return "S0", None
    if text_edited:
        return "S2", None
    if not progress.version:
        return "S1", None
    if progress.reopened == "adopt":
        return ("S6", None if progress.version.approval else "approval") if progress.version.delta else ("S4", None)
    return _due_for_text(progress, progress.version)


def _due_for_text(progress: Progress, version: Version) -> Due:
    if not version.quick:
        return "S2", None
    if not version.repaired or progress.notes:
        return "S3", None
    if not version.strict:
        return "S4", None
    if progress.undecided(progress.blockers(version)):
        if may_repair(progress) or better_candidate(progress):
            return "S3", None
        return ("S5b" if version.cross else "S4"), "finding"
    if progress.undecided(progress.splits()):
        return "S5b", "split"
    if version.cross and not version.approval and progress.undecided(progress.unverified()):
        return "S5b", "finding"
    if progress.ordered:
        return "S3", None
    if not version.delta:
        return "S4", None
    if not version.independent:
        return "S5", None
    if not version.cross:
        return "S5b", None
    return "S6", (None if version.approval else "approval")


def is_written(progress: Progress) -> bool:
    """Whether the next chapter may build on it. A split or an unverified finding holds up only its settlement."""
    stage, waiting_for = due(progress)
    if waiting_for == "finding":
        return not progress.blockers(progress.current)
    return stage == "S6" or waiting_for == "split"


def may_repair(progress: Progress) -> bool:
    """Whether S3 may act unasked: never on the author's words, and only so many times."""
    assert progress.frozen
    first_pass = not progress.current.repaired
    return not progress.authors_words and (first_pass or progress.returns < progress.frozen.repair_limit)


def better_candidate(progress: Progress) -> Version | None:
    """An earlier candidate with fewer blocking findings than the current one, if there is one."""
    # One that no model has read has fewer findings only because nobody looked.
    audited = [version for version in reversed(progress.candidates) if version.delta]
    best = min([progress.current, *audited], key=lambda version: len(progress.blockers(version)))
    return None if best.text == progress.current.text else best


def is_brief(progress: Progress, stage: Stage) -> bool:
    """Whether a stage that is due is sure to call no model, and to take only a moment."""
    if stage in ("S0", "S6"):
        return not progress.reopened
    if stage not in ("S2", "S3", "S5b") or not (progress.frozen and progress.version):
        return False
    asked = progress.frozen.pipeline.self_review or progress.ordered or progress.notes
    return not asked and not any(finding.blocking for finding in progress.findings())
