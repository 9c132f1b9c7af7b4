"""The chapter workflow.

It keeps no state that matters. Every activity reads the book and returns the chapter's position, so a workflow
that is started afresh, on an empty Temporal database, passes over the gates that the files show to be behind it.
"""

import asyncio
import json
from contextlib import suppress
from typing import Any

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from schemas.stages import Stage, WaitingFor
    from schemas.workflow import (
        CHAPTER_WORKFLOW,
        DECIDE_ACTIVITY,
        DECIDE_SIGNAL,
        LOCATE_ACTIVITY,
        WAKE_SIGNAL,
        ChapterInput,
        DecisionInput,
        Position,
        StageInput,
    )
    from workflows import policies, visibility


@workflow.defn(name=CHAPTER_WORKFLOW)
class ChapterWorkflow:
    @workflow.init
    def __init__(self, chapter: ChapterInput) -> None:
        self._chapter = chapter
        self._at = Position(stage="options", ended=True)
        self._decisions: list[Any] = []
        self._woken = False

    @workflow.run
    async def run(self, chapter: ChapterInput) -> Position:
        self._woken = self._woken or not self._decisions
        while self._signalled() or not self._at.ended:
            await self._read_signals()
            await self._gate("options")
            await self._wait_for("selection")
            await self._gate("S0")
            await self._gate("S1")
            await self._gate("S2")
            # A blocking finding in S4, or one upheld in S5b, makes S3 due again on the next time round.
            await self._gate("S3")
            await self._gate("S4")
            await self._gate("S5")
            await self._gate("S5b")
            await self._wait_for("finding", "split", "approval")
            await self._gate("S6")
            await self._wait_for("agent", "model", "budget", or_failed=True)
            if workflow.info().is_continue_as_new_suggested() and not self._signalled() and not self._at.ended:
                workflow.continue_as_new(chapter)
        return self._at

    @workflow.signal(name=DECIDE_SIGNAL)
    def decide(self, *payloads: Any) -> None:
        """An author's decision. Whatever it holds is checked against the files before anything is done."""
        self._decisions.append(payloads[0] if len(payloads) == 1 else None)

    @workflow.signal(name=WAKE_SIGNAL)
    def wake(self) -> None:
        """The files have changed: read them again."""
        self._woken = True

    @workflow.query
    def position(self) -> Position:
        return self._at

    async def _gate(self, stage: Stage) -> None:
        """Run a stage, if it is the one that is due. A decision that moves the chapter meanwhile cancels it."""
        at = self._at
        if not at.runnable or at.stage != stage:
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
            # The timer is also what labels the wait on the timeline.
            with suppress(TimeoutError):
                await workflow.wait_condition(
                    self._signalled,
                    timeout=self._at.retry_in or policies.LONG_WAIT,
                    timeout_summary=visibility.label(self._at),
                )
            if self._at.retry_in and not self._signalled():
                self._decisions.append({"kind": "resume", "by": "inkgate", "why": "the model has had a rest"})
            await self._read_signals()

    def _signalled(self) -> bool:
        return self._woken or bool(self._decisions)

    async def _read_signals(self) -> None:
        await self._record_decisions()
        if self._woken:
            self._woken = False
            await self._ask(LOCATE_ACTIVITY, self._input(), "Read the chapter's files")

    async def _record_decisions(self) -> None:
        while self._decisions:
            payload = self._decisions.pop(0)
            kind = ascii(payload.get("kind"))[:20] if isinstance(payload, dict) else "malformed"
            # As ASCII text, so that nothing a stranger can send will fail to serialise.
            text = json.dumps(payload, default=repr)
            signalled = DecisionInput(chapter=self._chapter.chapter, payload=text, receipt=workflow.uuid4().hex)
            await self._ask(DECIDE_ACTIVITY, signalled, f"Decision: {kind}")

    async def _ask(self, name: str, argument: StageInput | DecisionInput, summary: str) -> None:
        options = policies.BOOKKEEPING | {"summary": summary}
        self._move(await workflow.execute_activity(name, argument, result_type=Position, **options))

    def _move(self, at: Position) -> None:
        self._at = at
        visibility.publish(self._chapter, at)

    def _input(self) -> StageInput:
        return StageInput(chapter=self._chapter.chapter, stage=self._at.stage)
