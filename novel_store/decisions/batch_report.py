"""The morning report: what a batch has written, what that cost, and what it needs."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from novel_store.book.folder import Book
from novel_store.calls.spending import Spend, spent
from novel_store.chapters.unseen import unseen_in
from novel_store.decisions.batch_route import last_of, next_move, waits_behind
from novel_store.story.ahead import first_unwritten
from schemas.batch import Batch
from schemas.errors import InkgateError
from schemas.words import Language, Words, _, ngettext
from schemas.workflow import Target

_CHAPTERS_TOLD_OF = 50


@dataclass(frozen=True)
class BatchReport:
    id: str
    first: int
    last: int
    state: str
    """running, waiting, stale, paused, cancelled or finished."""
    waiting_for: str | None
    at: Target | None
    detail: str
    written: int
    settled: int
    spent: Spend
    seconds_left: float | None
    next: str
    unseen: list[str]
    """What the author gave, and a role was not shown in its latest chapters."""
    warning: str | None = None

    def lines(self, language: Language) -> list[str]:
        span, count = f"{self.first}–{self.last}", f"{self.written}/{self.last - self.first + 1}"
        cost = cost_in_words(self.spent)
        head = _(
            "Batch {span}: {count} written, {settled} settled; {cost}.",
            span=span,
            count=count,
            settled=self.settled,
            cost=cost,
        )
        left = time_left(self.seconds_left).say(language) if self.seconds_left else ""
        return [line for line in (head.say(language), self.detail or left) if line]


def batch_report(book: Book, batch: Batch) -> BatchReport:
    last, warning = batch.last, None
    with suppress(InkgateError):  # The batch's next move says what is wrong.
        last = max(batch.first, last_of(book, batch))
        warning = None if batch.ended else waits_behind(book, batch)

    def before(chapter: int) -> int:
        return max(0, min(chapter, last + 1) - batch.first)

    move, total, written = next_move(book, batch), spent(book, batch=batch.id), before(first_unwritten(book))
    waiting = move.do == "wait" and not batch.ended
    pace = total.seconds / written if written and move.do == "drive" and not batch.ended else None
    return BatchReport(
        id=batch.id,
        first=batch.first,
        last=last,
        state="waiting" if waiting and batch.state == "running" else batch.state,
        waiting_for=move.reason if waiting else None,
        at=None if batch.ended else move.target,
        detail=move.message.say(book.language()) if waiting or move.do == "end" else "",
        written=written,
        settled=before(book.next_chapter()),
        spent=total,
        seconds_left=pace and round(pace * (last - batch.first + 1 - written)),
        next="inkgate status" if batch.ended else move.next,
        unseen=unseen_in(book, range(batch.first, batch.first + written)[-_CHAPTERS_TOLD_OF:]),
        warning=warning.say(book.language()) if warning else None,
    )


def cost_in_words(spend: Spend) -> Words:
    used = ngettext(
        "{count:,} call, {tokens:,} tokens", "{count:,} calls, {tokens:,} tokens", spend.calls, tokens=spend.tokens
    )
    used = with_cached_share(used, spend.cached_share)
    return used if spend.cost is None else _("{used}, costing {cost:,.2f}", used=used, cost=spend.cost)


def with_cached_share(used: Words, share: float) -> Words:
    percent = f"{share:.0%}"
    return _("{used} ({share} of the input cached)", used=used, share=percent) if share else used


def time_left(seconds: float) -> Words:
    left = timedelta(seconds=round(seconds))
    return _("about {left} left", left=left)
