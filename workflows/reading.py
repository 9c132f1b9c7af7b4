"""The workflow that reads a written book: extraction, the style and the audit, a sitting at a time."""

from temporalio import workflow

from workflows.gated import Gated

with workflow.unsafe.imports_passed_through():
    from schemas.workflow import READING_WORKFLOW, Position, WorkInput


@workflow.defn(name=READING_WORKFLOW)
class ReadingWorkflow(Gated):
    @workflow.init
    def __init__(self, reading: WorkInput) -> None:
        super().__init__(reading)

    @workflow.run
    async def run(self, reading: WorkInput) -> Position:
        while await self._going():
            # The archivist and the auditor are S4's, though here they read chapters that are settled.
            await self._gate("S4")
            await self._wait_for("agent", "model", "budget", or_failed=True)
        return self._at
