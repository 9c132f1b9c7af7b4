"""S6: check everything once more, and settle."""

from activities.attempt import Attempt
from activities.metrics import count_settlement
from novel_store.settlement.open_chapters import load_chapter
from novel_store.settlement.settle import settle
from schemas.errors import InkgateError
from schemas.words import _


async def settle_chapter(attempt: Attempt) -> None:
    book, number = attempt.chapter.book, attempt.chapter.number
    if attempt.progress.reopened not in ("adopt", "restore"):
        _check_again(attempt)
    with book.lock():
        chapter = load_chapter(book, number)
        if chapter.position() == attempt.chapter.position():
            settle(chapter)
            count_settlement()


def _check_again(attempt: Attempt) -> None:
    number, prose, delta = attempt.chapter.number, attempt.prose(), attempt.progress.current.delta
    assert delta, "S6 is due only after S4"
    # The author may have changed canon while the chapter waited.
    for finding in attempt.check_text(prose) + attempt.check_continuity(delta, prose):
        if finding.blocking and not (attempt.progress.waiver(finding) or attempt.is_allowed(finding)):
            raise InkgateError(
                _("Chapter {number} does not pass the checks: {issue}", number=number, issue=finding.issue),
                next_command=f"inkgate review {number}",
            )
