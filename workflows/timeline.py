"""The words on Temporal's timeline, from which a watcher can follow a chapter with no terminal open."""

from typing import get_args

from schemas.decision import DecisionKind
from schemas.stages import STAGE_TITLES, WAIT_TITLES
from schemas.workflow import (
    DOUBTER,
    FALLBACK_ACTIVITY,
    LOCAL_ACTIVITIES,
    SECOND_LOOK,
    BatchStep,
    Position,
    Verdict,
    label_of,
)

_DOING = {"options": "propose directions", "S1": "draft", "S2": "self-review"}
_CALLS = {DOUBTER: "what to look up", SECOND_LOOK: "auditor looks again"}


def position(at: Position) -> str:
    if at.ended:
        return at.outcome or "ended"
    if at.failed:
        return f"{STAGE_TITLES[at.stage].en} failed: see inkgate status"
    if at.waiting_for:
        cause = f" ({at.cause})" if at.cause and at.cause != at.waiting_for else ""
        return f"{_undecided(at)}Waiting for {WAIT_TITLES[at.waiting_for].en}{cause}"
    return at.about or STAGE_TITLES[at.stage].en + _round(at)


def activity(at: Position) -> str:
    """The name of the activity that ends the stage. The timeline shows it before the summary."""
    if at.local and at.verdict.better_candidate:
        return FALLBACK_ACTIVITY
    return LOCAL_ACTIVITIES[at.stage] if at.local or at.calls else at.stage


def stage(at: Position) -> str:
    if at.local:
        return ""
    if at.stage == "S3":
        return f"S2: {at.verdict.blocking} blocking → S3" if at.verdict.blocking else "acting on notes"
    return at.about or _DOING.get(at.stage, "") + _round(at)


def call(at: Position, name: str) -> str:
    return name if at.about else _CALLS.get(name, name.replace("arbiter", "fresh auditor ")) + _round(at)


def verdict(at: Position, tokens: dict[str, int]) -> str:
    if at.about:  # A reading has more calls than a summary has room for.
        return f"{at.about}: {sum(tokens.values()):,} tokens"
    spent = ", ".join(f"{name} {tokens[name]:,}" for name in at.calls if name in tokens)
    return f"Tokens: {spent}"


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
    if at.waiting_for == "votes":
        return f"{found.votes} of {found.votes_required} → "
    if at.waiting_for == "split":
        return f"S5b: {found.splits} split → "
    if at.waiting_for == "finding":
        return f"{_blocking(found)} → " if found.blocking else f"{found.unverified} unverified → "
    return ""
