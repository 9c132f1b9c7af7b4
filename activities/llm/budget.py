"""The author's spending limits. A call is made only if its worst case, and those of the calls in flight, fit."""

import asyncio
import math
import re
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass, field

from activities.llm.failures import OverBudget
from activities.llm.prices import prices_of
from activities.llm.routing import Route
from activities.llm.shelf_outlays import made_known, outlays_elsewhere
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.served_shelf import shelf_lock
from novel_store.calls.log import calls_of
from novel_store.calls.spending import charges_of, counted, spent
from novel_store.chapters.journal import current_run
from novel_store.plans.batch_file import active_batch
from schemas.batch import Batch
from schemas.limits import ReachedLimit, Scope, Unit
from schemas.words import _, sentences
from schemas.workflow import READING, Target, is_question

_POLL_SECONDS = 0.2


@dataclass(frozen=True, eq=False)
class Outlay:
    target: Target
    tokens: int
    cost: float
    job: str = ""
    ended: asyncio.Event = field(default_factory=asyncio.Event)


def paying_batch(book: Book, target: Target) -> Batch | None:
    """The batch whose limits a call counts against. A question is no part of one."""
    return None if is_question(target) else active_batch(book)


def require_prices(book: Book, routes: Iterable[Route], batch: Batch | None) -> None:
    """Raise if there is a limit on money, and one of these models has no price to count against it."""
    spending = book.settings().spending
    if spending.chapter_cost or spending.book_cost or (batch and (batch.max_cost or spending.batch_cost)):
        for chosen in routes:
            if chosen.service and not prices_of(chosen):
                raise _unpriced(chosen)


@asynccontextmanager
async def reserved(book: Book, outlay: Outlay, in_flight: list[Outlay]) -> AsyncIterator[None]:
    """A call that fits only by itself waits for those in flight, which seldom cost their worst."""
    with ExitStack() as held:
        while True:
            with shelf_lock(book.root):
                others = [*in_flight, *(Outlay(*fields) for fields in outlays_elsewhere(book))]
                try:
                    check_budget(book, outlay, others)
                    held.enter_context(made_known(book, (outlay.target, outlay.tokens, outlay.cost, outlay.job)))
                    break
                except OverBudget:
                    if not others:
                        raise
            await (in_flight[0].ended.wait() if in_flight else asyncio.sleep(_POLL_SECONDS))
        in_flight.append(outlay)
        try:
            yield
        finally:
            in_flight.remove(outlay)
            outlay.ended.set()


def check_budget(book: Book, outlay: Outlay, in_flight: list[Outlay]) -> None:
    for scope, (tokens, cost), (most_tokens, most_cost) in _limits(book, outlay):
        own = (each for each in in_flight if each.target == outlay.target and _shares_a_chapter(each.job, outlay))
        pending = [*(own if scope == "chapter" else in_flight), outlay]
        totals: dict[Unit, tuple[float, float | None]] = {
            "tokens": (tokens + sum(each.tokens for each in pending), most_tokens),
            "cost": (cost + sum(each.cost for each in pending), most_cost),
        }
        for unit, (needed, most) in totals.items():
            if most and needed > most:
                raise _over(ReachedLimit(scope=scope, unit=unit, most=most, needed=math.ceil(needed * 1e4) / 1e4))


def _shares_a_chapter(job: str, outlay: Outlay) -> bool:
    """Each chapter of a reading has the chapter's limit to itself. Its jobs end in its number."""
    return outlay.target != READING or re.findall(r"\d+", job) == re.findall(r"\d+", outlay.job)


def _limits(book: Book, outlay: Outlay) -> Iterator[tuple[Scope, tuple[int, float], tuple[int | None, float | None]]]:
    limits, batch, target = book.settings().spending, paying_batch(book, outlay.target), outlay.target
    # A chapter that is rewritten, or a plan that is made again, starts from nothing.
    if isinstance(target, int):
        since = book.settlement(target).run_id if book.is_settled(target) else ""
        calls = charges_of(book, target, after=since)
    elif is_question(target):
        calls = charges_of(book, target)
    else:
        calls = calls_of(book, target, [current_run(book, target)])
        calls = [call for call in calls if _shares_a_chapter(call.job, outlay)]
    paid = [call.usage for call in calls if call.usage]
    tokens = sum(counted(usage.input_tokens, usage.output_tokens, usage.cached_tokens) for usage in paid)
    own = tokens, sum(usage.cost or 0 for usage in paid)
    yield "chapter", own, (limits.chapter_tokens, limits.chapter_cost)
    if batch and any(most := (batch.max_tokens or limits.batch_tokens, batch.max_cost or limits.batch_cost)):
        total = spent(book, batch=batch.id)
        yield "batch", (total.counted_tokens, total.cost or 0), most
    if limits.book_tokens or limits.book_cost:
        total = spent(book)
        yield "book", (total.counted_tokens, total.cost or 0), (limits.book_tokens, limits.book_cost)


def _over(limit: ReachedLimit) -> OverBudget:
    if limit.scope == "batch":
        return OverBudget(limit.words, limit, next_command=f"inkgate resume --max-{limit.unit} MORE")
    advice = _("Raise {setting} in {file}.", setting=f"spending.{limit.setting}", file=paths.SETTINGS)
    return OverBudget(sentences(limit.words, advice), limit)


def _unpriced(chosen: Route) -> OverBudget:
    what = _("No price is known for {name}, so your limit on money could not be kept.", name=chosen.name)
    if chosen.endpoint:
        advice = _("Enter its price, or 0 if it is free. Or limit tokens instead.")
        return OverBudget(sentences(what, advice), next_command="inkgate models --setup")
    advice = _(
        "In config.toml, under {table}, write {line} with its prices per million tokens, or 0 if it is free.",
        table=f"[{chosen.table}]",
        line="prices = { input = 2, output = 3 }",
    )
    return OverBudget(sentences(what, advice), next_command="inkgate models")
