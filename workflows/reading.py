"""The workflow that reads a written book: it extracts the state, describes the style, and audits the chapters."""

from contextlib import suppress

from temporalio import workflow

from workflows.staged import Interrupted, StagedWorkflow

with workflow.unsafe.imports_passed_through():
    from schemas.workflow import READING_WORKFLOW, Position, WorkInput


@workflow.defn(name=READING_WORKFLOW)
class ReadingWorkflow(StagedWorkflow):
    @workflow.init
    def __init__(self, reading: WorkInput) -> None:
        super().__init__(reading)

    @workflow.run
    async def run(self, reading: WorkInput) -> Position:
        """The archivist and the auditor are S4's, though here they read chapters that are settled.

        Each turn is one step: a wave of chapters with an activity each, or the reconciling of their notes.
        """
        while await self.enter():
            with suppress(Interrupted):
                await self.run_stage("S4")
        return self.position()
