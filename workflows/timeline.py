"""The words on Temporal's timeline, from which a watcher can follow a chapter with no terminal open."""

from typing import get_args

from schemas.decision import DecisionKind
from schemas.stages import STAGE_TITLES, WAIT_TITLES
from schemas.workflow import BatchStep, Position, Verdict, label_of


def position(at: Position) -> str:
    if at.ended:
        return at.outcome or "ended"
    if at.failed:
        return f"{STAGE_TITLES[at.stage].en} failed: see inkgate status"
    if at.waiting_for:
        cause = f" ({at.cause})" if at.cause and at.cause != at.waiting_for else ""
        return f"{_undecided(at)}Waiting for {WAIT_TITLES[at.waiting_for].en}{cause}"
    return stage(at)


def stage(at: Position) -> str:
    if at.stage == "S3" and at.local:
        return "S3: nothing to mend"
    if at.stage == "S3":
        return f"S2: {at.verdict.blocking} blocking → S3" if at.verdict.blocking else "S3: acting on notes"
    return at.about or STAGE_TITLES[at.stage].en + _round(at)


def call(at: Position, name: str) -> str:
    return f"Auditing {name}" if at.about else f"{at.stage} {name}{_round(at)}"


def verdict(at: Position, tokens: list[int]) -> str:
    spent = ", ".join(f"{name} {count:,}" for name, count in zip(at.calls, tokens, strict=True))
    return f"{at.stage} verdict (tokens: {spent})"


def repair(found: Verdict) -> str:
    return f"{_blocking(found)} → S3, repair {found.repairs + 1} of {found.repair_limit}"


def fallback(found: Verdict) -> str:
    return f"{_blocking(found)}, no repair left → keep the best candidate"


def ordered_fix(found: Verdict) -> str:
    return f"The author asks for {found.fixes} fixed → S3"


def wait(at: Position) -> str:
    return position(at) + (f" · {at.tokens:,} tokens so far" if at.tokens else "")


def decision(payload: object) -> str:
    kind = payload.get("kind") if isinstance(payload, dict) else None
    return f"Decision: {kind if kind in get_args(DecisionKind) else 'malformed'}"


def batch(step: BatchStep) -> str:
    about, reason = f": {label_of(step.target)}" if step.target else "", waiting_for(step.reason)
    return {"drive": "Working", "wait": f"Waiting ({reason})", "end": f"Ended ({reason})"}[step.do] + about


def waiting_for(reason: str) -> str:
    """On the timeline, a repair is the editor's. A book that `inkgate repair` must mend is a failure."""
    return "failure" if reason == "repair" else reason


def _round(at: Position) -> str:
    return f", round {at.attempt}" if at.attempt > 1 else ""


def _blocking(found: Verdict) -> str:
    return f"{'S5b' if 'S5b' in found.passed else 'S4'}: {found.blocking} blocking"


def _undecided(at: Position) -> str:
    found = at.verdict
    if at.waiting_for == "split":
        return f"S5b: {found.splits} split → "
    if at.waiting_for == "finding":
        return f"{_blocking(found)} → " if found.blocking else f"{found.unverified} unverified → "
    return ""
