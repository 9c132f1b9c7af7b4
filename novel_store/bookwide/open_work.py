"""Carrying unfinished work through a book-wide change, with its reviews and the author's decisions.

A journal is never edited. Its steps are rewritten into new runs that begin again from step 1, and so take its place.
"""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from manuscripts.decoding import decode
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.tasks import current_task
from novel_store.bookwide.feedback import follow_options
from novel_store.bookwide.rewriter import Rewriter
from novel_store.chapters.artifacts import artifacts
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.journal import new_run_id, sealed
from novel_store.chapters.progress import replay
from novel_store.chapters.route import due
from novel_store.chapters.work import Work
from novel_store.decisions.batch_route import next_move
from novel_store.decisions.open_work import open_plans, open_reading
from novel_store.disk.files import json_bytes
from novel_store.disk.tables import record_a_line
from novel_store.plans.batch_file import active_batch
from novel_store.settlement.open_chapters import open_chapters
from schemas.base import digest, now, sha256
from schemas.errors import InkgateError
from schemas.steps import Audited, Decided, Entry, Frozen, Halted
from schemas.words import _
from schemas.workflow import Target


def unfinished(book: Book) -> list[Work]:
    return [*open_chapters(book), *open_plans(book)]


def check_at_rest(book: Book, *, engine_is_up: bool) -> None:
    """Raise if a stage may be working from the book as it is. A read-through cannot be carried over at all."""
    if engine_is_up and (batch := active_batch(book)) and next_move(book, batch).do == "drive":
        raise InkgateError(
            _("A batch is writing. Pause it, let it finish its chapter, and try again."), next_command="inkgate pause"
        )
    running = (w for w in unfinished(book) if ((at := w.position()).runnable and not at.edited) or at.retry_in)
    if work := open_reading(book) or (engine_is_up and next(running, None)):
        raise InkgateError(
            _("{work} is under way. Let it finish, or `cancel` it, and try again.", work=work.name),
            next_command="inkgate continue",
        )


def carry_over(
    rewriter: Rewriter, work: Work, target: Target, adjust: Callable[[list[Entry]], None] = lambda __: None
) -> None:
    """`target` is what the work is called afterwards. Call this once the files have been rewritten."""
    old, owner = work.progress.entries, work.target if isinstance(work.target, int) else None
    entries = [Entry.model_validate(rewriter.data(entry.model_dump(mode="json"), owner)) for entry in old]
    adjust(entries)
    _keep_approvals(old, entries)
    _keep_sources(rewriter, old, entries)
    waits_for_agent = bool(work.progress.halt and work.progress.halt.tasks)
    if not entries or (target == work.target and entries == old and not waits_for_agent):
        return
    if work.position().cause:
        entries = _parked(entries, work)
    began, runs = datetime.now(UTC), dict[str, str]()
    for place, entry in enumerate(entries):
        entry.run = runs.setdefault(entry.run, new_run_id(target, began + timedelta(microseconds=place)))
        path, content = sealed(target, entries[:place], entry)
        rewriter.after[path] = content
    rewriter.after[paths.work_paths(target).marker] = json_bytes({"projected": len(entries)})
    if isinstance(target, int):
        _write_reports(rewriter, target, entries)
        if (before := replay(old).options) and (after := replay(entries).options):
            follow_options(rewriter.after, target, digest(before.data()), digest(after.data()))
    withdraw_tasks(rewriter, work)


def withdraw_tasks(rewriter: Rewriter, work: Work) -> None:
    """Their prompts tell of the book as it was."""
    for path in [path for path in rewriter.before if path.startswith(f"{paths.AGENT_TASKS}/{work.paths.work_id}.")]:
        rewriter.after.pop(rewriter.path(path) or "", None)
    rewriter.after[paths.CURRENT_TASK] = current_task(rewriter.book.language(), "inkgate status", []).encode()


def _keep_approvals(old: list[Entry], new: list[Entry]) -> None:
    """An approval names the state changes that it is of."""
    deltas = [
        [e.step.delta.sha256 for e in each if isinstance(e.step, Audited) and e.step.delta] for each in (old, new)
    ]
    hashes: dict[str | None, str] = dict(zip(*deltas, strict=True))
    for decision in (entry.step.decision for entry in new if isinstance(entry.step, Decided)):
        decision.seen_delta = hashes.get(decision.seen_delta, decision.seen_delta)


def _keep_sources(rewriter: Rewriter, old: list[Entry], new: list[Entry]) -> None:
    """A file that has changed only as the chapter's context has is not one that "changed since the review"."""
    pieces = (
        [piece for e in each if isinstance(e.step, Frozen) for piece in e.step.package.sources] for each in (old, new)
    )
    for was, piece in zip(*pieces, strict=True):
        before, after = rewriter.before.get(was.path), rewriter.after.get(piece.path)
        if before and after and before != after and was.sha256 == sha256(decode(before, was.path)):
            piece.sha256 = sha256(decode(after, piece.path))


def _parked(entries: list[Entry], work: Work) -> list[Entry]:
    """For work that had halted. A context from which nothing has been written yet is left to be made afresh."""
    kept = list(entries)
    while isinstance(kept[-1].step, Halted):
        kept.pop()
    stage = work.position().stage
    if isinstance(work, Chapter) and isinstance(kept[-1].step, Frozen) and not work.progress.version:
        kept.pop()
        stage, __ = due(replay(kept))
    message = _("The book was changed while this waited. It goes on from where it stood.")
    halt = Halted(stage=stage, waiting_for=None, cause="parked", message=message)
    return [*kept, Entry(number=len(kept) + 1, run=kept[-1].run, at=now(), step=halt)]


def _write_reports(rewriter: Rewriter, number: int, entries: list[Entry]) -> None:
    """They must be just what the journal gives. The drafts, options and contract may hold the author's edits."""
    for path, wanted in artifacts(replay(entries), paths.chapter_paths(number)).items():
        if isinstance(wanted, dict) and not path.startswith(paths.TYPED):
            rewriter.after[path] = record_a_line(wanted)
