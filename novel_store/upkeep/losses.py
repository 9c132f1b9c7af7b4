"""What is lost when an author deletes `runs/`, or part of it, and how the work that was open goes on."""

from contextlib import suppress

from novel_store.book import paths
from novel_store.book.folder import Book, runs_of
from novel_store.book.tasks import withdraw_tasks
from novel_store.calls.spending import CHARGES_FILE, charged_run, charges_name
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.journal import new_run_id
from novel_store.rewrites.reopening import as_it_stands, check_reopening
from schemas.contract import Contract
from schemas.decision import Decision, DecisionKind
from schemas.errors import InkgateError
from schemas.steps import Decided, Halted, HandEdited, Step
from schemas.words import Words, _, joined, verbatim
from schemas.workflow import Target, is_question

STEPS_LOST = _(
    "was deleted, and with it the chapter's reviews and your decisions on them. Any contract and "
    "text are kept, to be checked again."
)


def steps_lost(chapter: int) -> Words:
    return joined([paths.work_paths(chapter).runs, STEPS_LOST], verbatim(" "))


def restart_journal(book: Book, target: Target) -> None:
    """Begin a chapter's journal again from its contract and its draft. Anything else that was open is closed.

    The caller holds the lock. Nothing is paid for until the author, or their batch, goes on with it.
    """
    if isinstance(target, int) and (steps := _what_remains(chapter := Chapter(book, target))):
        run = new_run_id(target)
        for step in steps:
            chapter.record(step, run)
        message = steps_lost(target)
        chapter.record(Halted(stage=chapter.position().stage, waiting_for=None, cause="parked", message=message))
    else:
        withdraw_tasks(book, target, keep=[])
        book.writer("halt", target).remove(paths.work_paths(target).marker)


def _what_remains(chapter: Chapter) -> list[Step]:
    if not chapter.book.is_settled(chapter.number):
        # The drafts stay where they are, and are taken in as the author's own words.
        return [Decided(decision=_decision("work"), contract=_contract(chapter))]
    record = chapter.book.settlement(chapter.number)
    with suppress(InkgateError):  # The manuscript has been edited since, and `sync` reopens the chapter.
        for draft in list(chapter.edited_texts.values())[-1:]:
            if draft.sha256 != record.text_sha256:
                rewritten = HandEdited(text=chapter.store(draft), draft=None)
                return [check_reopening(chapter, _decision("review")), rewritten]
            if record.origin == "adopted":
                return [check_reopening(chapter, _decision("adopt"))]
    return []


def _decision(kind: DecisionKind) -> Decision:
    return Decision(kind=kind, by="inkgate", why="its earlier steps were deleted")


def _contract(chapter: Chapter) -> Contract | None:
    try:
        return chapter.read_contract() if chapter.book.has(chapter.paths.contract) else None
    except InkgateError:
        return as_it_stands(chapter)  # S0 reads the file itself, and says what is wrong with it.


def charged_runs(book: Book) -> list[tuple[Target, str]]:
    return [whose for name in book.names(paths.SPENDING, CHARGES_FILE) if (whose := charged_run(name))]


def deleted_runs(book: Book) -> list[Target]:
    """The work that made calls, and no longer has their prompts and replies, or its steps."""
    gone = (
        target
        for target, run in charged_runs(book)
        if not is_question(target)  # It has no steps, and its answer is kept elsewhere.
        and not all(book.names(f"{paths.work_paths(target).run(run)}/{part}") for part in ("calls", "steps"))
    )
    return sorted(set(gone), key=lambda target: paths.work_id(target).zfill(20))


def has_uncharged_runs(book: Book) -> bool:
    return any(
        not book.has(f"{paths.SPENDING}/{charges_name(target, run)}")
        and book.names(f"{paths.work_paths(target).run(run)}/calls", rf"{paths.CALL_KEY}\.json")
        for target in filter(None, map(paths.target_of, book.names("runs")))
        for run in runs_of(book, target)
    )
