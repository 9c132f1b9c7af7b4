"""Checking a signalled decision against the files, and recording it."""

import structlog
from pydantic import ValidationError

from novel_store.book import Book
from novel_store.decisions import record_decision, record_refusal, was_recorded
from novel_store.opening import load_work
from schemas.decision import Decision
from schemas.errors import InkgateError, faults
from schemas.workflow import DecisionInput, Position

log = structlog.get_logger()


def decide(book: Book, signalled: DecisionInput) -> Position:
    """A stale, repeated or malformed decision changes nothing, and is logged."""
    with book.lock():
        work = load_work(book, signalled.target)
        where = {"run": work.progress.run, "stage": work.position().stage}
        try:
            decision = Decision.model_validate_json(signalled.payload)
        except ValidationError as error:
            log.warning("decision ignored: malformed", reason=faults(error), **where)
            return work.position()
        decision.id = decision.id or signalled.receipt
        if was_recorded(work, decision.id):
            log.warning("decision ignored: repeated", decision=decision.kind, **where)
            return work.position()
        try:
            record_decision(work, decision)
        except InkgateError as error:
            log.warning("decision refused", decision=decision.kind, reason=error.words.en, **where)
            record_refusal(work, decision.id, error)
        else:
            log.info("decision recorded", decision=decision.kind, by=decision.by, **where | {"run": work.progress.run})
        return work.position()
