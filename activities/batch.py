"""A batch's activities, as Temporal sees them."""

from collections.abc import Callable
from typing import Any

import structlog
from temporalio import activity

from activities.notify import notify
from activities.open_book import CurrentBook, OpenBook
from novel_store.decisions.batch_report import batch_report
from novel_store.decisions.batch_route import Move, next_move
from novel_store.plans.batch_file import changing_batch, latest_batch
from schemas.workflow import NEXT_ACTIVITY, NOTIFY_ACTIVITY, BatchStep, DecisionSignal

log = structlog.get_logger()

_UNREMARKABLE = ("agent", "paused", "cancelled")


class BatchActivities:
    def __init__(self, current: CurrentBook) -> None:
        self._current = current

    def all(self) -> list[Callable[..., Any]]:
        return [self.next_step, self.notify]

    @activity.defn(name=NEXT_ACTIVITY)
    async def next_step(self) -> BatchStep:
        own = self._current()
        return await own.thread.call("batch", lambda: _next_step(own))

    @activity.defn(name=NOTIFY_ACTIVITY)
    async def notify(self) -> None:
        own = self._current()
        await own.thread.run("batch", None, _notify(own))


def _next_step(own: OpenBook) -> BatchStep:
    with own.book.lock():
        batch = latest_batch(own.book)
        if not batch or batch.ended:
            return BatchStep(do="end", reason=batch.state if batch else "none")
        move = next_move(own.book, batch)
        news = _notification_key(move)
        if move.do == "end" or news not in ("", batch.notified) or (move.decision and batch.notified):
            with changing_batch(own.book) as changed:
                changed.notified, changed.state = news, "finished" if move.do == "end" else changed.state
    log.info("batch", do=move.do, reason=move.reason or None, target=move.target)
    return BatchStep(
        do=move.do,
        target=move.target,
        workflow_id=own.workflow_id(move.target) if move.target else "",
        decision=DecisionSignal(kind=move.decision.kind, standing="batch").payload() if move.decision else None,
        reason=move.reason,
        notify=bool(own.models.config.notify) and news not in ("", batch.notified),
    )


async def _notify(own: OpenBook) -> None:
    if batch := latest_batch(own.book):
        report = batch_report(own.book, batch)
        lines = [*report.lines(own.book.language()), report.next]
        await notify(own.models.config.notify, f"Inkgate: {own.book.setup().project_title}", "\n".join(lines))


def _notification_key(move: Move) -> str:
    return "" if move.do == "drive" or move.reason in _UNREMARKABLE else f"{move.reason} {move.target or ''}"
