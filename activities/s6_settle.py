"""S6: check everything once more, and settle."""

from activities.checks.quick import quick_check
from activities.desk import Desk
from novel_store.opening import load_chapter
from novel_store.settlement import settle
from schemas.errors import InkgateError


async def settle_chapter(desk: Desk) -> None:
    book, number = desk.chapter.book, desk.chapter.number
    prose, delta = desk.prose(), desk.progress.current.delta
    assert delta, "S6 is due only after S4"
    # The author may have changed canon while the chapter waited.
    for finding in quick_check(prose, desk.limits) + desk.check_continuity(delta, prose):
        if finding.blocking and not desk.progress.waiver(finding):
            raise InkgateError(
                f"Chapter {number} does not pass the checks: {finding.issue}",
                f"第 {number} 章未通过检查：{finding.issue}",
                next_command=f"inkgate review {number}",
            )
    with book.lock():
        chapter = load_chapter(book, number)
        if chapter.position() == desk.chapter.position():
            settle(chapter)
