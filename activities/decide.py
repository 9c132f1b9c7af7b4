"""Finding the decision that a signal proves, checking it against the files, and recording it."""

from datetime import UTC, datetime

import structlog
from pydantic import ValidationError

from novel_store.book.folder import Book
from novel_store.chapters.proofs import proven_by, spend_proofs
from novel_store.chapters.work import Work
from novel_store.decisions.batch_route import next_move
from novel_store.decisions.checks import record_decision, record_refusal, was_recorded
from novel_store.decisions.open_work import load_work
from novel_store.plans.batch_file import active_batch
from schemas.decision import Decision
from schemas.errors import InkgateError, faults
from schemas.steps import Halted
from schemas.workflow import DecisionInput, DecisionSignal, Position

log = structlog.get_logger()

_SIGNATURE = {"id", "by", "why"}


def decide(book: Book, signalled: DecisionInput) -> Position:
    """A stale, repeated, unproven or malformed decision changes nothing, and is logged."""
    with book.lock():
        work = load_work(book, signalled.target)
        _take(work, signalled)
        spend_proofs(work, signalled.payload)
        return work.position()


def _take(work: Work, signalled: DecisionInput) -> None:
    where = {"run": work.progress.run, "stage": work.position().stage}
    try:
        signal = DecisionSignal.model_validate_json(signalled.payload)
        decision = _standing(work, signal) if signal.standing else _proven(work, signal)
    except ValidationError as error:
        log.warning("decision ignored: malformed", reason=faults(error).en, **where)
        return
    if not decision or decision.kind != signal.kind:
        reason = "it needs an unspent proof of this very decision, from `inkgate show` or `inkgate prove`"
        log.warning("decision ignored: unproven", decision=signal.kind, reason=reason, **where)
        return
    decision.id = decision.id or signalled.receipt
    if was_recorded(work, decision.id):
        log.warning("decision ignored: repeated", decision=decision.kind, **where)
        return
    try:
        record_decision(work, decision)
    except InkgateError as error:
        log.warning("decision refused", decision=decision.kind, reason=error.words.en, **where)
        record_refusal(work, decision.id, error)
    else:
        log.info("decision recorded", decision=decision.kind, by=decision.by, **where | {"run": work.progress.run})


def _proven(work: Work, signal: DecisionSignal) -> Decision | None:
    """The decision that is kept under the signal's proof, unless the signal asks for something else."""
    if not (proven := proven_by(work, signal.proof)):
        return None
    asked = Decision.model_validate(proven.decision.model_dump() | (signal.model_extra or {}))
    free = _SIGNATURE if proven.unsigned else set()
    return asked if asked.model_dump(exclude=free) == proven.decision.model_dump(exclude=free) else None


def _standing(work: Work, signal: DecisionSignal) -> Decision | None:
    """What the files themselves call for now. The signal only says when to look, so it matters not who sent it."""
    if signal.standing == "rest":
        rested = Decision(kind="resume", by="inkgate", why="the model has had a rest")
        return rested if _has_rested(work) else None
    move = next_move(work.book, batch) if (batch := active_batch(work.book)) else None
    return move.decision if move and move.target == work.target else None


def _has_rested(work: Work) -> bool:
    if not (rest := work.position().retry_in):
        return False
    halted_at = next(entry.at for entry in reversed(work.progress.entries) if isinstance(entry.step, Halted))
    return (datetime.now(UTC) - datetime.fromisoformat(halted_at)).total_seconds() >= rest
