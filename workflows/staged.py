"""What the workflows of chapters, plans and readings share: running a stage, waiting, and taking in signals."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from temporalio import workflow
from temporalio.exceptions import ActivityError, ApplicationError, FailureError

with workflow.unsafe.imports_passed_through():
    from schemas.stages import Stage, WaitingFor
    from schemas.workflow import (
        DECIDE_ACTIVITY,
        DECIDE_SIGNAL,
        HALTED,
        LOCATE_ACTIVITY,
        WAKE_SIGNAL,
        DecisionInput,
        DecisionSignal,
        Position,
        StageInput,
        StageResult,
        Verdict,
        WorkInput,
        call_activity,
    )
    from workflows import policies, timeline, visibility

T = TypeVar("T")
MakeCall = Callable[[str], Awaitable[StageResult]]

_READ_THE_FILES = "Read the files"


class Interrupted(Exception):
    """The work has ended or halted, or the author has sent it back."""


class StagedWorkflow:
    def __init__(self, work: WorkInput) -> None:
        self._work = work
        self._at = Position(stage="options", ended=True)
        self._told: Position | None = None
        self._decisions: list[Any] = [work.decision] if work.decision else []
        self._woken = False
        self._woken_to = _READ_THE_FILES
        self._begun = False

    @workflow.signal(name=DECIDE_SIGNAL)
    def decide(self, *payloads: Any) -> None:
        """An author's decision. Anyone can send one, so an activity checks its proof before anything is done."""
        self._decisions.append(payloads[0] if len(payloads) == 1 else None)

    @workflow.signal(name=WAKE_SIGNAL)
    def wake(self) -> None:
        """The files have changed: read them again."""
        self._woken = True

    def read_files_again(self, summary: str) -> None:
        self._woken, self._woken_to = True, summary

    @workflow.query
    def position(self) -> Position:
        return self._at

    async def enter(self) -> Position | None:
        """Where the files say to take up the work, once nothing halts it. None when nothing is left to do."""
        self._woken, self._begun = self._woken or not (self._begun or self._decisions), True
        while True:
            await self._read_signals()
            if self._at.ended:
                await self._tell_batch()
                if not self._signalled():
                    return None
            elif _history_is_long() and not self._signalled():
                workflow.continue_as_new(self._work.model_copy(update={"decision": None}))
            elif self._at.cause:
                await self._wait()
            else:
                return self._at

    async def run_stage(self, stage: Stage, summary: str = "") -> Verdict:
        """Calls that can be made side by side are an activity each, and a last activity gives the verdict on them."""
        at = self._at
        self._check(at.runnable and at.stage == stage, f"run {stage}")
        given = StageInput(target=self._work.target, stage=stage, steps=at.steps, local=at.local or bool(at.calls))
        summary = summary or timeline.stage(at)
        if at.calls:
            tokens: dict[str, int] = {}
            await self._unless_overtaken(self.make_calls(at.calls, partial(self._call, given, at, tokens)))
            summary = timeline.verdict(at, tokens)
        result = await self._unless_overtaken(self._activity(timeline.activity(at), given, summary))
        self._move(after := result.at or at)
        await self._read_signals()
        if not (result.done and after.is_on_course and self._at == after):
            raise Interrupted
        return after.verdict

    async def make_calls(self, names: list[str], call: MakeCall) -> None:
        await asyncio.gather(*map(call, names))

    async def wait_for(self, reason: WaitingFor) -> Verdict:
        self._check(self._at.waiting_for == reason, f"wait for {reason}")
        before = self._at.verdict
        await self._wait()
        await self._read_signals()
        goes_on = self._at.is_on_course and self._at.verdict.follows(before)
        if not goes_on or _history_is_long():
            raise Interrupted
        return self._at.verdict

    def _check(self, agrees: bool, intent: str) -> None:
        if not agrees:
            raise ApplicationError(f"The workflow would {intent}, but the files say: {timeline.position(self._at)}")

    async def _call(self, stage: StageInput, at: Position, tokens: dict[str, int], name: str) -> StageResult:
        given = stage.model_copy(update={"call": name})
        result = await self._activity(call_activity(given.stage), given, timeline.call(at, name))
        tokens[name] = result.tokens
        return result

    async def _activity(self, name: str, given: StageInput, summary: str) -> StageResult:
        """One that fails for good has put the cause in the book, where the verdict or the next reading finds it."""
        try:
            if given.local and not given.call:
                local = policies.BOOKKEEPING | {"summary": summary}
                result = await workflow.execute_local_activity(name, given, result_type=StageResult, **local)
            else:
                options = policies.MODEL_CALL | {"summary": summary}
                result = await workflow.execute_activity(name, given, result_type=StageResult, **options)
        except FailureError as error:
            cause = error.cause if isinstance(error, ActivityError) else error
            if not (isinstance(cause, ApplicationError) and cause.type == HALTED):
                raise
            self._woken, result = self._woken or not given.call, StageResult()
        return result  # type: ignore[no-any-return]

    async def _unless_overtaken(self, activities: Awaitable[T]) -> T:
        """Go on recording decisions while activities run. One that moves the work cancels them."""
        at, running = self._at, asyncio.ensure_future(activities)
        while not at.local:
            await workflow.wait_condition(lambda: running.done() or bool(self._decisions))
            if running.done():
                break
            await self._record_decisions()
            if self._at != at:
                running.cancel()
                await asyncio.gather(running, return_exceptions=True)
                raise Interrupted
        return await running

    async def _wait(self) -> None:
        await self._tell_batch()
        # The timer is also what labels the wait on the timeline.
        with suppress(TimeoutError):
            await workflow.wait_condition(
                self._signalled,
                timeout=self._at.retry_in or policies.LONG_WAIT,
                timeout_summary=timeline.wait(self._at),
            )
        if self._at.retry_in and not self._signalled():
            self._decisions.append(DecisionSignal(kind="resume", standing="rest").payload())

    async def _tell_batch(self) -> None:
        if self._at.batch and self._at != self._told:
            self._told = self._at
            with suppress(FailureError):  # There is none since the database was lost, and `continue` will start one.
                await workflow.get_external_workflow_handle(self._at.batch).signal(WAKE_SIGNAL)

    def _signalled(self) -> bool:
        return self._woken or bool(self._decisions)

    async def _read_signals(self) -> None:
        await self._record_decisions()
        if self._woken:
            summary, self._woken, self._woken_to = self._woken_to, False, _READ_THE_FILES
            await self._read_files(LOCATE_ACTIVITY, self._work.target, summary)

    async def _record_decisions(self) -> None:
        while self._decisions:
            payload = self._decisions.pop(0)
            # As ASCII text, so that nothing a stranger can send will fail to serialise.
            text = json.dumps(payload, default=repr)
            signalled = DecisionInput(target=self._work.target, payload=text, receipt=workflow.uuid4().hex)
            await self._read_files(DECIDE_ACTIVITY, signalled, timeline.decision(payload))

    async def _read_files(self, activity: str, argument: object, summary: str) -> None:
        options = policies.BOOKKEEPING | {"summary": summary}
        self._move(await workflow.execute_local_activity(activity, argument, result_type=Position, **options))

    def _move(self, at: Position) -> None:
        self._at = at
        if at.runnable:  # After a checkout it may come to rest at the very place where it did before.
            self._told = None
        visibility.publish(self._work, at)


def _history_is_long() -> bool:
    return workflow.info().get_current_history_length() > policies.LONGEST_HISTORY
