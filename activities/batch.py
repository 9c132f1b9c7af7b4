"""A batch's activities, as Temporal sees them."""

from collections.abc import Callable
from typing import Any

import structlog
from temporalio import activity

from activities.notify import notify
from activities.running import BookThread
from novel_store.book.folder import Book
from novel_store.decisions.batch_report import batch_report
from novel_store.decisions.batch_route import Move, next_move
from novel_store.plans.batch_file import changing_batch, latest_batch
from schemas.user_config import UserConfig
from schemas.workflow import NEXT_ACTIVITY, NOTIFY_ACTIVITY, BatchStep, DecisionSignal, Target

log = structlog.get_logger()

_UNREMARKABLE = ("agent", "paused", "cancelled")


class BatchActivities:
    def __init__(
        self, book: Book, config: UserConfig, thread: BookThread, workflow_id: Callable[[Target], str]
    ) -> None:
        self._book = book
        self._config = config
        self._thread = thread
        self._workflow_id = workflow_id

    def all(self) -> list[Callable[..., Any]]:
        return [self.next_step, self.notify]

    @activity.defn(name=NEXT_ACTIVITY)
    async def next_step(self) -> BatchStep:
        return await self._thread.call("batch", self._next_step)

    @activity.defn(name=NOTIFY_ACTIVITY)
    async def notify(self) -> None:
        await self._thread.run("batch", None, self._notify())

    def _next_step(self) -> BatchStep:
        with self._book.lock():
            batch = latest_batch(self._book)
            if not batch or batch.ended:
                return BatchStep(do="end", reason=batch.state if batch else "none")
            move = next_move(self._book, batch)
            news = _notification_key(move)
            if move.do == "end" or news not in ("", batch.notified) or (move.decision and batch.notified):
                with changing_batch(self._book) as changed:
                    changed.notified, changed.state = news, "finished" if move.do == "end" else changed.state
        log.info("batch", do=move.do, reason=move.reason or None, target=move.target)
        return BatchStep(
            do=move.do,
            target=move.target,
            workflow_id=self._workflow_id(move.target) if move.target else "",
            decision=DecisionSignal(kind=move.decision.kind, standing="batch").payload() if move.decision else None,
            reason=move.reason,
            notify=bool(self._config.notify) and news not in ("", batch.notified),
        )

    async def _notify(self) -> None:
        if batch := latest_batch(self._book):
            report = batch_report(self._book, batch)
            lines = [*report.lines(self._book.language()), report.next]
            await notify(self._config.notify, f"Inkgate: {self._book.setup().project_title}", "\n".join(lines))


def _notification_key(move: Move) -> str:
    return "" if move.do == "drive" or move.reason in _UNREMARKABLE else f"{move.reason} {move.target or ''}"
