"""What chapters, plans and readings share: stages that run when they are due, and waits that decisions end.

Such a workflow keeps no state that matters. Every activity reads the book and returns a position, so one that is
started afresh, on an empty Temporal database, passes over the gates that the files show to be behind it.
"""

import asyncio
import json
from contextlib import suppress
from typing import Any

from temporalio import workflow
from temporalio.exceptions import FailureError

with workflow.unsafe.imports_passed_through():
    from schemas.stages import Stage, WaitingFor
    from schemas.workflow import (
        DECIDE_ACTIVITY,
        DECIDE_SIGNAL,
        LOCATE_ACTIVITY,
        WAKE_SIGNAL,
        DecisionInput,
        DecisionSignal,
        Position,
        StageInput,
        WorkInput,
    )
    from workflows import policies, visibility


class Gated:
    def __init__(self, work: WorkInput) -> None:
        self._work = work
        self._at = Position(stage="options", ended=True)
        self._told: Position | None = None
        self._decisions: list[Any] = [work.decision] if work.decision else []
        self._woken = False
        self._begun = False

    @workflow.signal(name=DECIDE_SIGNAL)
    def decide(self, *payloads: Any) -> None:
        """An author's decision. Anyone can send one, so an activity checks its proof before anything is done."""
        self._decisions.append(payloads[0] if len(payloads) == 1 else None)

    @workflow.signal(name=WAKE_SIGNAL)
    def wake(self) -> None:
        """The files have changed: read them again."""
        self._woken = True

    @workflow.query
    def position(self) -> Position:
        return self._at

    async def _going(self) -> bool:
        """Take in what has been signalled, and say whether anything is left to do."""
        self._woken, self._begun = self._woken or not (self._begun or self._decisions), True
        while True:
            await self._read_signals()
            if self._at.ended:
                await self._tell_batch()
            if not self._signalled():
                break
        if workflow.info().is_continue_as_new_suggested() and not self._at.ended:
            workflow.continue_as_new(self._work.model_copy(update={"decision": None}))
        return not self._at.ended

    async def _tell_batch(self) -> None:
        if self._at.batch and self._at != self._told:
            self._told = self._at
            with suppress(FailureError):  # There is none since the database was lost, and `continue` will start one.
                await workflow.get_external_workflow_handle(self._at.batch).signal(WAKE_SIGNAL)

    async def _gate(self, stage: Stage) -> None:
        """Run a stage, if it is the one that is due. A decision that moves the work meanwhile cancels it."""
        at = self._at
        if not at.runnable or at.stage != stage:
            return
        if at.brief:
            await self._ask(stage, self._input(), visibility.label(at))
            await self._read_signals()
            return
        running = workflow.start_activity(
            stage, self._input(), result_type=Position, **policies.STAGE | {"summary": visibility.label(at)}
        )
        while True:
            await workflow.wait_condition(lambda: running.done() or bool(self._decisions))
            if running.done():
                self._move(running.result())
                await self._read_signals()
                return
            await self._record_decisions()
            if self._at != at:
                running.cancel()
                await asyncio.gather(running, return_exceptions=True)
                self._woken = True
                return

    async def _wait_for(self, *reasons: WaitingFor, or_failed: bool = False) -> None:
        while self._at.waiting_for in reasons or (or_failed and self._at.failed):
            await self._tell_batch()
            # The timer is also what labels the wait on the timeline.
            with suppress(TimeoutError):
                await workflow.wait_condition(
                    self._signalled,
                    timeout=self._at.retry_in or policies.LONG_WAIT,
                    timeout_summary=visibility.label(self._at),
                )
            if self._at.retry_in and not self._signalled():
                self._decisions.append(DecisionSignal(kind="resume", standing="rest").payload())
            await self._read_signals()

    def _signalled(self) -> bool:
        return self._woken or bool(self._decisions)

    async def _read_signals(self) -> None:
        await self._record_decisions()
        if self._woken:
            self._woken = False
            await self._ask(LOCATE_ACTIVITY, self._input(), "Read the files")

    async def _record_decisions(self) -> None:
        while self._decisions:
            payload = self._decisions.pop(0)
            kind = ascii(payload.get("kind"))[:20] if isinstance(payload, dict) else "malformed"
            # As ASCII text, so that nothing a stranger can send will fail to serialise.
            text = json.dumps(payload, default=repr)
            signalled = DecisionInput(target=self._work.target, payload=text, receipt=workflow.uuid4().hex)
            await self._ask(DECIDE_ACTIVITY, signalled, f"Decision: {kind}")

    async def _ask(self, name: str, argument: StageInput | DecisionInput, summary: str) -> None:
        options = policies.BOOKKEEPING | {"summary": summary}
        self._move(await workflow.execute_local_activity(name, argument, result_type=Position, **options))

    def _move(self, at: Position) -> None:
        self._at = at
        if at.runnable:  # After a checkout it may come to rest at the very place where it did before.
            self._told = None
        visibility.publish(self._work, at)

    def _input(self) -> StageInput:
        return StageInput(target=self._work.target, stage=self._at.stage, brief=self._at.brief)
