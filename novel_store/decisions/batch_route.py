"""Given the book's files, the one thing that a batch does next."""

from dataclasses import dataclass
from typing import Any, Literal

from novel_store.book.folder import Book
from novel_store.chapters.bookkeeping import next_command, waiting_for_votes
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.work import Work
from novel_store.decisions.checks import check_decision
from novel_store.decisions.open_work import load_plan
from novel_store.plans.outline import strays_from_outline
from novel_store.plans.tree import lacking, last_chapter
from novel_store.rewrites.dependence import outdated
from novel_store.settlement.broken_passages import open_findings
from novel_store.settlement.open_chapters import load_chapter
from schemas.batch import Batch
from schemas.decision import Decision, DecisionKind
from schemas.errors import InkgateError
from schemas.stages import WAIT_TITLES
from schemas.words import NOTHING, Words, _, ngettext, sentences
from schemas.workflow import Target


@dataclass(frozen=True)
class Move:
    do: Literal["drive", "wait", "end"]
    reason: str = ""
    message: Words = NOTHING
    target: Target | None = None
    decision: Decision | None = None
    next: str = "inkgate continue"


def next_move(book: Book, batch: Batch) -> Move:
    if batch.state == "cancelled":
        return Move("end", "cancelled", _("It was cancelled."))
    try:
        return _next_move(book, batch)
    except InkgateError as error:
        return Move("wait", "repair", error.words, next=error.next_command or "inkgate continue")


def last_of(book: Book, batch: Batch) -> int:
    """The last chapter that it will write: it stops where the book is planned to end."""
    return min(batch.last, last_chapter(book) or batch.last)


def waits_behind(book: Book, batch: Batch) -> Words | None:
    """A warning, if a chapter that only the author can approve holds up the batch's approvals or its writing."""
    chapter = load_chapter(book, number := book.next_chapter())
    if not chapter.written or number > (last := last_of(book, batch)):
        return None
    said = []
    if batch.approve_clean and (number < batch.first or not _is_clean(chapter)):
        said.append(
            _(
                "Chapter {number} waits for your decision, and chapters are approved in order. Until you have decided "
                "it, the standing approval settles nothing.",
                number=number,
            )
        )
    if (said or number < batch.first) and (stop := number + batch.ahead) <= last:
        said.append(
            _(
                "The batch will stop before chapter {stop} until you approve chapter {number}.",
                stop=max(stop, batch.first),
                number=number,
            )
        )
    return sentences(*said) if said else None


def _next_move(book: Book, batch: Batch) -> Move:
    unsettled, last = book.next_chapter(), last_of(book, batch)
    for number in range(unsettled, last + 1):
        chapter = load_chapter(book, number)
        at = chapter.position()
        if at.runnable:
            return Move("drive", target=number)
        if batch.state == "paused" and (at.ended or chapter.written):
            return Move("wait", "paused", _("It is paused."), next="inkgate resume")
        if not chapter.stale and strays_from_outline(chapter):
            return _decide(chapter, batch, "review")
        if not chapter.written:
            if at.ended and number - unsettled >= batch.ahead:
                return _approvals(book, "window", number - 1)
            return _write(chapter, batch)
        if number == unsettled and number >= batch.first and batch.approve_clean and _is_clean(chapter):
            if outdated(chapter):
                return _decide(chapter, batch, "review")
            if at.waiting_for != "votes":  # Until they are in, it writes ahead.
                return _decide(chapter, batch, "approve", seen=at.seen, seen_delta=at.seen_delta)
    if batch.approve_clean and unsettled <= last:
        return _approvals(book, "approval", last)
    if last < batch.last:
        return Move("end", "ending", _("The book is planned to end at chapter {last}.", last=last))
    return Move("end", "finished", _("Every chapter is written."))


def _is_clean(chapter: Chapter) -> bool:
    """No split and no blocking finding, whether verified, waived or not, and nothing that a rewrite has broken."""
    progress, broken = chapter.progress, open_findings(chapter.book, chapter.number)
    return not (progress.deferred or broken or any(finding.blocking for finding in progress.findings()))


def _write(chapter: Chapter, batch: Batch) -> Move:
    book, at = chapter.book, chapter.position()
    if at.outcome in ("unstarted", "rejected") and (name := lacking(book, chapter.number)):
        plan = load_plan(book, name)
        at = plan.position()
        if at.ended or (at.waiting_for == "selection" and not plan.progress.deferred):
            return _decide(plan, batch, "work")
        return Move("drive", target=name) if at.runnable else _held_up(plan, plan.next_command())
    undecided = at.waiting_for == "selection" and not chapter.progress.deferred
    if at.outcome in ("unstarted", "rejected") or at.cause == "parked" or undecided:
        return _decide(chapter, batch, "work")
    return _held_up(chapter, next_command(chapter.number, chapter.progress, at))


def _decide(work: Work, batch: Batch, kind: DecisionKind, **fields: Any) -> Move:
    """In the author's name, under the delegation or the standing approval that they gave the batch."""
    why = (
        _("the standing approval of batch {batch}", batch=batch.id).say(work.book.language())
        if kind == "approve"
        else ""
    )
    name = f"batch-{batch.id}-{len(work.progress.entries)}"
    decision = Decision(id=name, kind=kind, by=batch.by, why=why, delegated=True, **fields)
    check_decision(work, decision)
    return Move("drive", target=work.target, decision=decision)


def _held_up(work: Work, command: str) -> Move:
    at, halt, name = work.position(), work.progress.halt, work.name
    if halt and at.cause:
        what = halt.message
    elif at.waiting_for:
        what = _("It waits for {wait_title}.", wait_title=WAIT_TITLES[at.waiting_for])
    else:
        what = _("It was cancelled.")
    message = _("{name}: {what}", name=name, what=what)
    return Move("wait", at.waiting_for or at.outcome or "repair", message, work.target, next=command)


def _approvals(book: Book, reason: str, last: int) -> Move:
    first = load_chapter(book, book.next_chapter())
    if (at := first.position()).waiting_for == "votes" and not outdated(first):
        message = _("{name}: {what}", name=first.name, what=waiting_for_votes(at.verdict))
        return Move("wait", "votes", message, first.number, next=next_command(first.number, first.progress, at))
    span = f"{first.number}–{last}" if last > first.number else str(last)
    message = ngettext(
        "Chapter {span} waits for your decision.",
        "Chapters {span} wait for your decision.",
        max(1, last - first.number + 1),
        span=span,
    )
    command = "inkgate continue" if outdated(first) else next_command(first.number, first.progress, at)
    return Move("wait", reason, message, first.number, next=command)
