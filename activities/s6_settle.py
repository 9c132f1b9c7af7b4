"""S6: check everything once more, and settle."""

from activities.checks.quick import quick_check
from activities.desk import Desk
from novel_store.opening import load_chapter
from novel_store.settlement import settle
from schemas.errors import InkgateError


async def settle_chapter(desk: Desk) -> None:
    book, number = desk.chapter.book, desk.chapter.number
    if desk.progress.reopened not in ("adopt", "restore"):
        _check_again(desk)
    with book.lock():
        chapter = load_chapter(book, number)
        if chapter.position() == desk.chapter.position():
            settle(chapter)


def _check_again(desk: Desk) -> None:
    number, prose, delta = desk.chapter.number, desk.prose(), desk.progress.current.delta
    assert delta, "S6 is due only after S4"
    # The author may have changed canon while the chapter waited.
    for finding in quick_check(prose, desk.limits) + desk.check_continuity(delta, prose):
        if finding.blocking and not (desk.progress.waiver(finding) or desk.is_allowed(finding)):
            raise InkgateError(
                f"Chapter {number} does not pass the checks: {finding.issue}",
                f"第 {number} 章未通过检查：{finding.issue}",
                next_command=f"inkgate review {number}",
            )
