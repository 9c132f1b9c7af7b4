"""The workflow of one level of the plan: the idea, the project, a volume or an arc."""

from temporalio import workflow

from workflows.gated import Gated

with workflow.unsafe.imports_passed_through():
    from schemas.workflow import PLAN_WORKFLOW, Position, WorkInput


@workflow.defn(name=PLAN_WORKFLOW)
class PlanWorkflow(Gated):
    @workflow.init
    def __init__(self, plan: WorkInput) -> None:
        super().__init__(plan)

    @workflow.run
    async def run(self, plan: WorkInput) -> Position:
        while await self._going():
            # A merge, an edit or a rejection makes the options due again. A selection writes the plan's file.
            await self._gate("options")
            await self._wait_for("selection", "agent", "model", "budget", or_failed=True)
        return self._at
