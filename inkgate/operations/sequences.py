"""What an author asks for that takes more than one decision. With `follow`, each waits until the work needs someone."""

from typing import Any

from inkgate.operations import batches
from inkgate.operations.choices import author, decision
from inkgate.operations.driver import Driver
from inkgate.operations.edits import adopt_typos
from inkgate.operations.plans import due_plan, is_planned_already
from novel_store.book.folder import Book
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.work import Work
from novel_store.decisions.batch_route import next_move
from novel_store.decisions.open_work import load_plan, load_work, open_beside_chapters, open_plans, under_way
from novel_store.plans.batch_file import active_batch, latest_batch, save_batch
from novel_store.plans.plan import Plan
from novel_store.rewrites.adoption import adopt_text
from novel_store.settlement.broken_passages import open_findings, resolve_finding
from novel_store.settlement.open_chapters import load_chapter, open_chapters
from novel_store.story.ahead import first_unwritten
from schemas.decision import Decision, Resolution
from schemas.errors import InkgateError
from schemas.words import Words, _, sentences
from schemas.workflow import Target
from workers.identity import BATCH


async def start_batch(driver: Driver, book: Book, chapters: int, **fields: Any) -> None:
    await driver.prepare()
    with book.lock():
        save_batch(book, started := batches.draft_batch(book, chapters, **fields))
    # Its first chapter may have been cancelled, or have stopped for something that has been mended since.
    if (at := load_chapter(book, started.first).position()).cause or at.outcome == "cancelled":
        await driver.go_on(started.first, delegated=True)


async def go_on_with_everything(driver: Driver, book: Book, *, follow: bool, of_the_batch: bool = False) -> bool:
    """Return whether anything was unfinished. A reading, or a settled chapter's rewrite, is no work of the batch."""

    def parked(target: Target) -> bool:
        return isinstance(target, int) and target > first_unwritten(book)

    others = open_plans(book) if of_the_batch else open_beside_chapters(book)
    chapters = [chapter for chapter in open_chapters(book) if not (of_the_batch and book.is_settled(chapter.number))]
    unfinished, batch = [work.target for work in (*others, *chapters)], active_batch(book)
    if batch and next_move(book, batch).do == "drive":
        await driver.prepare()
    for target in unfinished:
        # It may have been settled meanwhile, or wait behind a chapter that has stopped.
        if not parked(target) and load_work(book, target).progress.outcome in (None, "cancelled"):
            await driver.go_on(target)
        if follow and not parked(target):
            await driver.follow(target)
    return bool(unfinished or batch)


async def cancel(driver: Driver, book: Book, target: Target | None, why: str) -> bool:
    """With no target, the batch and all that is unfinished. Return whether there was anything to stop."""
    if target:
        work = load_work(book, target)
        # To stop planning again what has a plan already is to keep that plan.
        withdraws = isinstance(work, Plan) and is_planned_already(work)
        await driver.decide(target, decision(work, "cancel", why, set_aside=withdraws))
        return True
    if batch := active_batch(book):
        await cancel_batch(driver, book, why)
    latest = latest_batch(book)

    def is_spared(work: Work) -> bool:
        """Whoever cancels a batch means it, and not what waits for them, even if it has ended a moment before."""
        written = isinstance(work, Chapter) and work.written
        if batch:
            return written or work.position().waiting_for == "selection"
        return bool(written and latest and work.target in range(1, latest.last + 1))

    unfinished = (work for work in (*open_beside_chapters(book), *open_chapters(book)) if not work.progress.outcome)
    for each in (going := [work.target for work in unfinished if not is_spared(work)]):
        await cancel(driver, book, each, why)
    return bool(going or batch)


async def cancel_batch(driver: Driver, book: Book, why: str = "") -> None:
    """The batch, and what it has in hand. All that waits for the author's decision is left as it is."""
    batch = batches.cancel(book)
    await driver.wake_batch()
    await driver.finished(BATCH)
    plans = [plan for plan in open_plans(book) if any(batch.id in name for name in plan.progress.decisions()[-1:])]
    chapters = [c for c in open_chapters(book) if batch.first <= c.number <= batch.last and not c.written]
    for work in (*plans, *chapters):
        at = work.position()
        if work.progress.delegated and not at.ended and (at.runnable or at.cause):
            await driver.decide(work.target, decision(work, "cancel", why))


async def plan(
    driver: Driver, book: Book, target: str | None, why: str, end_at: int | None, *, auto: bool, follow: bool
) -> bool:
    """With no target, each level that the next chapters lack. Return whether there was any."""
    first = name = target or due_plan(book)
    while name:
        if why or (end_at and name == target):
            await driver.decide(name, decision(load_plan(book, name), "work", why, delegated=auto, end_at=end_at))
        else:
            await driver.go_on(name, delegated=auto)
        if not follow or (await driver.follow(name)).progress.outcome != "planned":
            break
        name, why = None if target else due_plan(book), ""
    return bool(first)


async def settle(driver: Driver, number: int, decided: Decision) -> None:
    """Approve or restore. Settlement checks everything once more, so this raises if the chapter is turned back."""
    await driver.decide(number, decided)
    work = await driver.follow(number)
    if work.progress.outcome != "settled":
        halt = work.progress.halt if work.position().cause else None
        why = halt.message if halt else _("It was changed meanwhile. Look at it again.")
        raise InkgateError(sentences(_("{work} was not settled.", work=work.name), why))


async def adopt_and_read(driver: Driver, book: Book, chapters: list[int], why: str) -> None:
    """Take in the author's edits of settled chapters, and have the state changes of each proposed afresh."""
    await driver.prepare()
    for number in chapters:
        adopt_text(book, number, author(), why)
        await driver.decide(number, decision(load_chapter(book, number), "adopt", why))


async def check_edit(driver: Driver, book: Book, number: int, why: str) -> None:
    """Take in the author's edit of one chapter, and of no other."""
    if not load_chapter(book, number).stands_settled:
        await driver.go_on(number)
    elif adopt_typos(book, [number], why):
        await adopt_and_read(driver, book, [number], why)


async def check_saved_edit(driver: Driver, book: Book, number: int, why: str) -> Words | None:
    """The text is saved whatever happens, so a refusal is returned and not raised."""
    try:
        await check_edit(driver, book, number, why)
    except InkgateError as error:
        return _("Your text is saved, and has yet to be checked. {error}", error=error.words)
    return None


async def resolve_impact(
    driver: Driver, book: Book, number: int, name: str, resolution: Resolution, why: str, *, follow: bool
) -> None:
    """To fix it is to have the chapter revised, with the finding for a note."""
    standing = [finding.id for finding in open_findings(book, number)]
    if name not in standing:
        names = ", ".join(standing) or "-"
        raise load_chapter(book, number).refusal(
            _(
                "{work} has no open finding {name} ({names}).",
                work=load_chapter(book, number).name,
                name=name,
                names=names,
            )
        )
    if resolution == "fix":
        await driver.decide(number, decision(load_chapter(book, number), "revision", why, finding=name))
        if follow:
            await driver.follow(number)
    else:
        resolve_finding(book, number, name, resolution, author(), why)


async def take_up(book: Book, driver: Driver) -> None:
    """Unlike `continue`, this decides nothing: what was cancelled, has failed or is being edited stays as it is."""
    for target in under_way(book):
        await driver.wake(target)
    await driver.tell_batch()
