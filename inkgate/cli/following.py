"""Running work from a command: progress while it goes, and what it needs when it stops."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from inkgate.cli.console import Console
from inkgate.cli.display import show_finding, show_findings, show_options
from inkgate.cli.status import print_status
from inkgate.operations.driver import Driver
from inkgate.operations.show import view
from inkgate.operations.status import book_status
from novel_store.book import Book
from novel_store.chapter import Chapter
from novel_store.opening import load_chapter
from schemas.findings import Report
from schemas.stages import STAGE_TITLES
from schemas.steps import Audited, Checked, CrossChecked, Entry, FellBack, HandEdited, Repaired, Reviewed, Settled
from schemas.words import Words
from workers.home import Home


def driver_for(out: Console, book: Book) -> Driver:
    return Driver(book, Home.current(), out.say, partial(_tell_step, out))


def run(
    out: Console, book: Book, chapters: list[int], act: Callable[[Driver, int], Awaitable[None]], *, detach: bool
) -> None:
    async def each() -> None:
        driver = driver_for(out, book)
        for number in chapters:
            await act(driver, number)
            # A later chapter can be acted on only once the one before it has got there.
            if not detach or number != chapters[-1]:
                await driver.follow(number)

    try:
        asyncio.run(each())
    except KeyboardInterrupt:
        out.say(
            Words("\nNo longer following. Work that has begun goes on.", "\n已停止跟随，已经开始的工作仍在后台进行。")
        )
    status = book_status(book)
    if not out.as_json:
        for chapter in status.open:
            tell_what_waits(out, load_chapter(book, chapter.chapter))
    print_status(out, status)
    if any(chapter.state == "failed" for chapter in status.open):
        raise SystemExit(1)


def tell_what_waits(out: Console, chapter: Chapter) -> None:
    waiting_for, number = chapter.position().waiting_for, chapter.number
    if waiting_for not in ("selection", "finding", "split", "approval") or chapter.progress.deferred:
        return
    out.say()
    shown = view(chapter)
    show_options(out, shown)
    unverified = [s for s in shown.findings if s.finding.blocking and s.status == "unverified"]
    show_findings(out, [s for s in shown.findings if s.needs_decision] + unverified)
    if waiting_for in ("finding", "split"):
        out.say(
            Words(
                "Decide each with --fix, --accept (true, but let it stand) or --dismiss (wrong).",
                "请逐条裁定：--fix（修改）、--accept（属实但保留）或 --dismiss（不成立）。",
            )
        )
    if waiting_for != "selection":
        out.say(
            Words(
                f"`inkgate show {number}` has the text, the reports and the state changes.",
                f"正文、报告和状态变更见 inkgate show {number}。",
            )
        )


def _tell_step(out: Console, chapter: Chapter, entry: Entry) -> None:
    step = entry.step
    prefix = out.text(Words(f"Chapter {chapter.number}", f"第 {chapter.number} 章"))
    title = next((out.text(words) for stage, words in STAGE_TITLES.items() if stage == step.kind), None)
    outcome = out.text(_outcome(chapter, entry))
    if title or outcome:
        out.say("  ".join(part for part in (prefix, title, outcome) if part))
    if isinstance(step, Repaired):
        for finding in step.targets:
            show_finding(out, finding)


def _outcome(chapter: Chapter, entry: Entry) -> Words | str:
    match step := entry.step:
        case Checked() | Audited() | Reviewed():
            return _count(step.report)
        case Repaired(method="none"):
            return Words("nothing to repair", "无需修订")
        case Repaired(discarded=None):
            return Words("patched", "已修改") if step.method == "patch" else Words("redrafted", "已重写")
        case Repaired():
            return Words("the repair was no better, so the text stays", "改得不比原稿好，保留原稿")
        case FellBack():
            return Words("back to an earlier candidate, which had fewer findings", "退回问题更少的上一稿")
        case HandEdited():
            return Words("took in your edit", "已收入你的修改")
        case CrossChecked() if step.cross.rulings:
            upheld = sum(ruling.verdict == "upheld" for ruling in step.cross.rulings)
            split = len(step.cross.rulings) - upheld
            return Words(f"{upheld} upheld, {split} split", f"{upheld} 条成立，{split} 条有分歧")
        case Settled():
            return chapter.paths.manuscript
    return ""


def _count(report: Report) -> Words:
    blocking = sum(finding.blocking for finding in report.findings)
    others = len(report.findings) - blocking
    return Words(f"{blocking} blocking, {others} other", f"阻断 {blocking} 条，其他 {others} 条")
