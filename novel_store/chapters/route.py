"""Where a chapter stands, by its files alone: for `status`, for a decision's check, and for its workflow to enter."""

from itertools import takewhile

from novel_store.chapters.progress import Progress, Version
from schemas.stages import Stage, WaitingFor
from schemas.workflow import AUDITOR, LOOK_UP_CALLS, Verdict

Due = tuple[Stage, WaitingFor | None]


def due(progress: Progress, *, contract_edited: bool = False, text_edited: bool = False) -> Due:
    if progress.reopened == "restore" or progress.outcome == "settled":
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
    if progress.offered:
        return "S3", "version"
    if not version.strict:
        return "S4", None
    if progress.undecided(progress.blockers(version)):
        if may_repair(progress) or better_candidate(progress):
            return "S3", None
        return ("S5b" if version.cross else "S4"), "finding"
    if progress.undecided(progress.splits()):
        return "S5b", "split"
    if version.cross and progress.undecided(progress.unverified()):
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


def verdict_on(progress: Progress, *, contract_edited: bool, text_edited: bool) -> Verdict:
    """The facts from which the workflow takes its own decisions."""
    version, frozen = progress.version, progress.frozen
    verdict = Verdict(
        task=progress.reopened if progress.reopened in ("adopt", "restore") else "write",
        chosen=bool(progress.selection or progress.delegated),
    )
    done: dict[Stage, object] = {
        "options": progress.selection or (progress.options and not progress.request),
        "S0": progress.selection and frozen and not contract_edited,
        "S1": version or text_edited,
    }
    if text_edited and verdict.task == "adopt":
        verdict.task = "write"  # The edit is of the draft, which goes through the gates.
    if version and verdict.task == "adopt":
        done["S4"], verdict.approved = version.delta, bool(version.approval)
    elif version and frozen and not text_edited:
        verdict.blocking = len(progress.undecided(progress.blockers(version)))
        verdict.splits, verdict.fixes = len(progress.undecided(progress.splits())), len(progress.ordered)
        verdict.approved = bool(version.approval)
        verdict.unverified = len(progress.undecided(progress.unverified())) if version.cross else 0
        verdict.versions = len(progress.offered)
        verdict.repairs = progress.returns
        verdict.repair_limit = 0 if progress.authors_words else frozen.repair_limit
        verdict.better_candidate = bool(verdict.blocking and better_candidate(progress))
        done |= {
            "S2": version.quick,
            "S3": version.repaired and not progress.notes,
            # A text that was not worth reading is read once the author lets it stand.
            "S4": version.strict and (version.delta or verdict.blocking or verdict.fixes),
            "S5": version.independent,
            "S5b": version.cross,
        }
    verdict.passed = list(takewhile(done.get, done))
    return verdict


def calls_of_stage(progress: Progress, chapter: int, stage: Stage, *, arbitrated: bool) -> list[str]:
    """The model calls that a stage which is due may make, each as an activity."""
    if not progress.frozen:
        return []
    match stage:
        case "S4" if progress.reopened == "adopt":
            return ["archivist"]
        case "S4" if progress.is_worth_reading():
            calls = progress.frozen.pipeline.s4_calls
            looks_up = AUDITOR in calls and chapter > 1
            return [*(call for call in calls if call != AUDITOR), *LOOK_UP_CALLS] if looks_up else calls
        case "S5":
            return progress.frozen.pipeline.s5_calls
        case "S5b" if arbitrated:
            return [f"arbiter{number}" for number, _ in enumerate(progress.contested(), 1)]
    return []


def calls_a_model(progress: Progress, stage: Stage) -> bool:
    """For a stage that is due, and makes no calls side by side."""
    polishes = bool(progress.frozen and progress.frozen.pipeline.self_review)
    if stage == "S3":
        wanting = progress.blockers(progress.current) or (polishes and not progress.current.repaired)
        return bool(progress.ordered or progress.notes or (wanting and may_repair(progress)))
    return stage in ("options", "S1") or (stage == "S2" and polishes)
