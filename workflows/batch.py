"""The batch workflow: a child for each chapter, and for each level of the plan that is lacking.

Its children outlive it, since a chapter that was written ahead may wait for its author for weeks. So it does not
await them: each wakes it on coming to rest, and the book's files then say what is next.
"""

from contextlib import suppress

from temporalio import workflow
from temporalio.exceptions import FailureError, WorkflowAlreadyStartedError

with workflow.unsafe.imports_passed_through():
    from schemas.workflow import (
        BATCH_WORKFLOW,
        DECIDE_SIGNAL,
        NEXT_ACTIVITY,
        NOTIFY_ACTIVITY,
        WAKE_SIGNAL,
        BatchStep,
        BookInput,
        WorkInput,
        label_of,
        workflow_for,
    )
    from workflows import policies, timeline, visibility

STEPS_IN_A_RUN = 40


@workflow.defn(name=BATCH_WORKFLOW)
class BatchWorkflow:
    def __init__(self) -> None:
        self._woken = False

    @workflow.run
    async def run(self, book: BookInput) -> None:
        for _ in range(STEPS_IN_A_RUN):
            self._woken = False
            step = await workflow.execute_local_activity(NEXT_ACTIVITY, result_type=BatchStep, **policies.BOOKKEEPING)
            visibility.publish_batch(book, step)
            if step.notify:
                with suppress(FailureError):  # A failed notification never stops the book.
                    await workflow.execute_activity(NOTIFY_ACTIVITY, **policies.NOTIFY)
            if step.do == "end":
                if not self._woken:
                    return
                continue
            if step.do == "drive":
                await self._drive(book, step)
            with suppress(TimeoutError):
                await workflow.wait_condition(
                    lambda: self._woken,
                    timeout=policies.LOOK_AGAIN if step.do == "drive" else policies.LONG_WAIT,
                    timeout_summary=timeline.batch(step),
                )
        workflow.continue_as_new(book)

    @workflow.signal(name=WAKE_SIGNAL)
    def wake(self) -> None:
        """The files have changed: read them again."""
        self._woken = True

    async def _drive(self, book: BookInput, step: BatchStep) -> None:
        assert step.target
        work = WorkInput(book=book.book, searchable=book.searchable, target=step.target, decision=step.decision)
        try:
            await workflow.start_child_workflow(
                workflow_for(step.target),
                work,
                id=step.workflow_id,
                parent_close_policy=workflow.ParentClosePolicy.ABANDON,
                task_timeout=workflow.info().task_timeout,
                static_summary=f"{book.book}, {label_of(step.target)}",
                search_attributes=visibility.identity(book, step.target),
            )
        except WorkflowAlreadyStartedError:
            running = workflow.get_external_workflow_handle(step.workflow_id)
            try:
                await (running.signal(DECIDE_SIGNAL, step.decision) if step.decision else running.signal(WAKE_SIGNAL))
            except FailureError:
                self._woken = True  # It has just ended.
