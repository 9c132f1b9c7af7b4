"""Running work from a command: progress while it goes, and what it needs when it stops."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from inkgate.cli.console import Console
from inkgate.cli.display import (
    show_briefly,
    show_finding,
    show_findings,
    show_impacts,
    show_options,
    show_plan,
    show_undone,
)
from inkgate.cli.status import leave_status, print_status
from inkgate.operations import sequences
from inkgate.operations.driver import Driver
from inkgate.operations.plans import view_plan
from inkgate.operations.show import view
from inkgate.operations.status import book_status
from novel_store.book.folder import Book, is_book
from novel_store.book.paths import plan_path
from novel_store.calls.spending import spent
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.work import Work
from novel_store.decisions.batch_report import cost_in_words, time_left
from novel_store.decisions.batch_route import Move
from novel_store.decisions.open_work import load_work, open_plans
from novel_store.extraction.reading import span_of
from novel_store.settlement.open_chapters import load_chapter
from schemas.batch import Batch
from schemas.errors import InkgateError
from schemas.findings import Report
from schemas.stages import STAGE_TITLES
from schemas.steps import (
    Audited,
    Checked,
    CrossChecked,
    Decided,
    Entry,
    FellBack,
    HandEdited,
    Read,
    Repaired,
    Reviewed,
    Settled,
)
from schemas.words import NOTHING, Words, _
from schemas.workflow import Target
from workers.home import Home

_WRITTEN = ("votes", "approval")
"""What a chapter that has passed its gates may wait for."""


def driver_for(out: Console, book: Book) -> Driver:
    return Driver(book, Home.current(), out.say, partial(_tell_step, out))


def run(
    out: Console,
    book: Book,
    targets: Sequence[Target],
    act: Callable[[Driver, Any], Awaitable[None]],
    *,
    detach: bool,
    follow_batch: bool = False,
) -> None:
    async def each(driver: Driver) -> None:
        for target in targets:
            await act(driver, target)
            # A later chapter can be acted on only once the one before it has got there.
            if (not detach or target != targets[-1]) and (await driver.follow(target)).position().failed:
                break

    session(out, book, each, follow_batch=follow_batch, about=targets)


def go_on_with_everything(out: Console, book: Book, *, detach: bool, of_the_batch: bool = False) -> None:
    async def each(driver: Driver) -> None:
        if not await sequences.go_on_with_everything(driver, book, follow=not detach, of_the_batch=of_the_batch):
            out.say(_("Nothing is unfinished."))

    session(out, book, each, follow_batch=not detach)


def drive(out: Console, book: Book, work: Callable[[Driver], Awaitable[None]], *, follow_batch: bool = False) -> None:
    """Do the work, and let a batch know of it."""

    async def whole() -> None:
        await work(driver := driver_for(out, book))
        await driver.tell_batch()
        if follow_batch:
            await driver.follow_batch(partial(_tell_move, out, book, Pace()))

    try:
        asyncio.run(whole())
    except KeyboardInterrupt:
        out.say(_("\nNo longer following. Work that has begun goes on."))
    finally:
        # Whatever else went wrong followed from this.
        if not is_book(book.root):
            raise InkgateError(
                _(
                    "The book is no longer at {root}. If you have moved it, go to its new folder and continue.",
                    root=book.root,
                ),
                next_command="inkgate continue",
            )


def session(
    out: Console,
    book: Book,
    work: Callable[[Driver], Awaitable[None]],
    *,
    follow_batch: bool = False,
    also: dict[str, object] | None = None,
    about: Sequence[Target] = (),
) -> None:
    """Do the work, and say where the book then stands."""
    drive(out, book, work, follow_batch=follow_batch)
    status = book_status(book)
    if out.as_json:
        out.json(vars(status) | (also or {}))
    else:
        for plan in (plan for plan in open_plans(book) if plan.position().waiting_for == "selection"):
            if not plan.progress.deferred:
                show_plan(out, view_plan(plan))
        for chapter in status.open:
            # Options fill a screen, so those of another chapter are left until their turn.
            beside = chapter.waiting_for == "selection" and chapter.chapter not in about and chapter.next != status.next
            if not beside and (chapter.waiting_for not in _WRITTEN or len(status.open) == 1):
                tell_what_waits(out, load_chapter(book, chapter.chapter))
            elif follow_batch and chapter.waiting_for in _WRITTEN:
                show_briefly(out, view(load_chapter(book, chapter.chapter)))
        print_status(out, status)
    if status.is_at_rest:
        leave_status(book)
    states = [each.state for each in (*status.open, *status.planning, status.reading) if each]
    if "failed" in states or (follow_batch and status.batch and status.batch.waiting_for == "repair"):
        raise SystemExit(1)


@dataclass
class Pace:
    """Since when, and from which chapter, a batch has been followed."""

    began: float = field(default_factory=time.monotonic)
    chapter: int = 0


def _tell_move(out: Console, book: Book, pace: Pace, batch: Batch, move: Move) -> None:
    assert move.target
    work = load_work(book, move.target)
    parts = [out.text(work.name), out.text(STAGE_TITLES[work.position().stage])]
    parts.append(out.text(cost_in_words(spent(book, batch=batch.id))))
    if isinstance(number := move.target, int):
        parts[0] += f" ({max(0, number - batch.first + 1)}/{batch.last - batch.first + 1})"
        pace.chapter = pace.chapter or number
        if number > pace.chapter:
            each = (time.monotonic() - pace.began) / (number - pace.chapter)
            parts.append(out.text(time_left(each * (batch.last - number + 1))))
    out.say("  ".join(parts))


def tell_what_waits(out: Console, chapter: Chapter) -> None:
    waiting_for, number = chapter.position().waiting_for, chapter.number
    if waiting_for not in ("selection", "version", "finding", "split", *_WRITTEN) or chapter.progress.deferred:
        return
    out.say()
    shown = view(chapter)
    show_options(out, shown)
    show_undone(out, shown)
    show_impacts(out, shown.impact)
    # Whoever hands in their own chapter has asked for the advice too.
    advised = chapter.progress.brought and not (shown.difference or shown.versions)
    show_findings(out, [s for s in shown.findings if s.needs_decision or (advised and not s.finding.blocking)])
    if waiting_for in ("finding", "split"):
        out.say(_("Decide each with --fix, --accept (true, but let it stand) or --dismiss (wrong)."))
    if waiting_for in _WRITTEN:
        show_briefly(out, shown)
    if waiting_for not in ("selection", "version"):
        for line in shown.unseen:
            out.say(line)
        out.say(_("`inkgate show {number}` has the text, the reports and the state changes.", number=number))


def _tell_step(out: Console, work: Work, entry: Entry) -> None:
    step = entry.step
    prefix = out.text(work.name)
    title = next((out.text(words) for stage, words in STAGE_TITLES.items() if stage == step.kind), None)
    outcome = out.text(_outcome(work, entry))
    if title or outcome:
        out.say("  ".join(part for part in (prefix, title, outcome) if part))
    if isinstance(step, Repaired):
        for finding in step.targets:
            show_finding(out, finding)


def _outcome(work: Work, entry: Entry) -> Words | str:
    match step := entry.step:
        case Checked() | Audited() | Reviewed():
            return _count(step.report)
        case Repaired(versions=[*versions]):
            return _("versions to pick from: {count}", count=len(versions))
        case Repaired(method="none"):
            return _("nothing to repair")
        case Repaired(discarded=None):
            return _("patched") if step.method == "patch" else _("redrafted")
        case Repaired() if step.discarded == step.text:
            return _("the editor changed nothing")
        case Repaired():
            return _("the repair was no better, so the text stays")
        case FellBack():
            return _("back to an earlier candidate, which had fewer findings")
        case HandEdited():
            return _("took in your edit")
        case CrossChecked() if step.cross.rulings:
            upheld = sum(ruling.verdict == "upheld" for ruling in step.cross.rulings)
            split = len(step.cross.rulings) - upheld
            return _("{upheld} upheld, {split} split", upheld=upheld, split=split)
        case Read():
            return _read(step)
        case Settled() if isinstance(work, Chapter):
            return work.paths.manuscript
        case Decided() if isinstance(work.target, str) and step.decision is work.progress.selection:
            return plan_path(work.target)
    return ""


def _read(step: Read) -> Words:
    if step.studied and (study := step.agenda.study):
        return _("chapters of the reference left to read: {count}", count=len(study.unread))
    if step.linked and not step.agenda.study:
        return _("arcs and threads are traced; `inkgate study` has the report")
    if step.setting:
        left = len(step.agenda.notes_left)
        return _("the setting notes; parts left: {left}", left=left) if left else _("the setting notes")
    if read := [each.chapter for each in step.notes or step.extracted]:
        count, of = sum(len(each.items) for each in step.extracted), f"{span_of(read)}/{step.agenda.extract_to}"
        if step.notes:
            return _("chapter {of}: read, and to be reconciled", of=of)
        return _("chapter {of}: {count} proposals", of=of, count=count)
    if not step.audits:
        return _("the style is proposed") if step.voice else NOTHING
    count, of = sum(len(audit.findings) for audit in step.audits), f"{step.audits[-1].chapter}/{step.agenda.audit_to}"
    where = NOTHING if step.agenda.phase else _("; `inkgate audit` has the report")
    return _("audited to chapter {of}: {count} more found{where}", of=of, count=count, where=where)


def _count(report: Report) -> Words:
    blocking = sum(finding.blocking for finding in report.findings)
    others = len(report.findings) - blocking
    return _("{blocking} blocking, {others} other", blocking=blocking, others=others)
