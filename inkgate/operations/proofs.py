"""Proofs for decisions that are sent from Temporal's own UI or CLI, or by a program."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args

from inkgate.operations.choices import author
from novel_store.book.folder import Book
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.proofs import issue_proof, offer_proofs
from novel_store.chapters.work import Work
from novel_store.decisions.checks import check_decision
from novel_store.decisions.open_work import load_work
from novel_store.disk.validation import parse, validate
from novel_store.plans.plan import Plan
from schemas.base import Json
from schemas.decision import Decision, Resolution
from schemas.errors import InkgateError
from schemas.workflow import DecisionSignal, Target

_PLAIN_KINDS = ("approve", "revision", "review", "resume", "reject", "defer", "cancel")


@dataclass(frozen=True)
class Offer:
    name: str
    """Such as `approve`, `select b` or `resolve F2 dismiss`."""
    signal: Json


def offers(book: Book, target: Target) -> list[Offer]:
    """A signal for each plain decision that can be taken now. There are none for whoever cannot write to the book."""
    with suppress(OSError):
        if not load_work(book, target).position().ended:
            with book.lock():
                work = load_work(book, target)
                possible = {name: made for name, fields in _candidates(work) if (made := _if_possible(work, fields))}
                proofs = offer_proofs(work, list(possible.values()))
            return [Offer(name, _signal(possible[name], proof)) for name, proof in zip(possible, proofs, strict=True)]
    return []


def prove(book: Book, target: Target, written: str) -> Json:
    """The signal for any decision at all, which is given as JSON."""
    with book.lock():
        work, fields = load_work(book, target), parse(written, "DECISION")
        decision = validate(Decision, _usual(work) | fields if isinstance(fields, dict) else fields, "DECISION")
        check_decision(work, decision)
        return _signal(decision, issue_proof(work, decision))


def _candidates(work: Work) -> Iterator[tuple[str, dict[str, Any]]]:
    if isinstance(work, Chapter | Plan) and work.progress.options and not work.progress.selection:
        for option in work.progress.options.options:
            yield f"select {option.option_id}", {"kind": "select", "options": [option.option_id]}
    if isinstance(work, Chapter) and work.progress.version:
        for letter in work.progress.offered:
            yield f"select {letter}", {"kind": "select", "options": [letter]}
        for finding in work.progress.awaiting_author():
            for how in get_args(Resolution):
                yield f"resolve {finding.id} {how}", {"kind": "resolve", "finding": finding.id, "resolution": how}
    for kind in _PLAIN_KINDS:
        yield kind, {"kind": kind}


def _if_possible(work: Work, fields: dict[str, Any]) -> Decision | None:
    decision = Decision.model_validate(_usual(work) | fields)
    with suppress(InkgateError):
        check_decision(work, decision.model_copy(update={"why": "The sender gives it."}))
        return decision
    return None


def _usual(work: Work) -> Json:
    at = work.position()
    return {"by": author(), "seen": at.seen, "seen_delta": at.seen_delta}


def _signal(decision: Decision, proof: str) -> Json:
    return DecisionSignal(kind=decision.kind, proof=proof).payload()
