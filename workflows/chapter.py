"""The chapter workflow."""

from temporalio import workflow

from workflows.gated import Gated

with workflow.unsafe.imports_passed_through():
    from schemas.workflow import CHAPTER_WORKFLOW, Position, WorkInput


@workflow.defn(name=CHAPTER_WORKFLOW)
class ChapterWorkflow(Gated):
    @workflow.init
    def __init__(self, chapter: WorkInput) -> None:
        super().__init__(chapter)

    @workflow.run
    async def run(self, chapter: WorkInput) -> Position:
        while await self._going():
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
        return self._at
