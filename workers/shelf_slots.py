"""A shelf's worker takes a workflow task only when it can soon finish it. The rest wait in Temporal, or go to another.

A task that waited in the worker would time out and be done again, so an overloaded worker would get nothing done. A
fixed number of slots will not do either, since the tasks of a few slow books could fill them.
"""

import asyncio
import time

from temporalio.worker import (
    CustomSlotSupplier,
    FixedSizeSlotSupplier,
    SlotMarkUsedContext,
    SlotPermit,
    SlotReleaseContext,
    SlotReserveContext,
    WorkerTuner,
)

from activities.turns import Turns, has_room

_AT_ONCE = 6
_LONG_SECONDS = 2
_POLL_SECONDS = 0.02
_ACTIVITIES = 10_000
"""One that waits for a model costs next to nothing."""


def shelf_tuner(turns: Turns) -> WorkerTuner:
    many = FixedSizeSlotSupplier(_ACTIVITIES)
    return WorkerTuner.create_composite(
        workflow_supplier=_WorkflowSlots(turns),
        activity_supplier=many,
        local_activity_supplier=many,
        nexus_supplier=many,
    )


class _WorkflowSlots(CustomSlotSupplier):
    def __init__(self, turns: Turns) -> None:
        self._turns = turns
        self._began: dict[SlotPermit, float] = {}

    async def reserve_slot(self, ctx: SlotReserveContext) -> SlotPermit:
        while not (permit := self.try_reserve_slot(ctx)):
            await asyncio.sleep(_POLL_SECONDS)
        return permit

    def try_reserve_slot(self, ctx: SlotReserveContext) -> SlotPermit | None:
        is_free = self._turns.waiting <= _AT_ONCE and has_room(list(self._began.values()), _AT_ONCE, _LONG_SECONDS)
        return SlotPermit() if is_free else None

    def mark_slot_used(self, ctx: SlotMarkUsedContext) -> None:
        self._began[ctx.permit] = time.monotonic()

    def release_slot(self, ctx: SlotReleaseContext) -> None:
        self._began.pop(ctx.permit, None)
