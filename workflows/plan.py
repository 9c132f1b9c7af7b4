"""The workflow of one level of the plan: the idea, the project, a volume or an arc."""

from contextlib import suppress

from temporalio import workflow

from workflows.staged import Interrupted, StagedWorkflow

with workflow.unsafe.imports_passed_through():
    from schemas.workflow import PLAN_WORKFLOW, Position, WorkInput


@workflow.defn(name=PLAN_WORKFLOW)
class PlanWorkflow(StagedWorkflow):
    @workflow.init
    def __init__(self, plan: WorkInput) -> None:
        super().__init__(plan)

    @workflow.run
    async def run(self, plan: WorkInput) -> Position:
        """A merge, an edit or a rejection asks for options again. A selection writes the plan's file, and ends it."""
        while entry := await self.enter():
            with suppress(Interrupted):
                await (self.wait_for("selection") if entry.waiting_for else self.run_stage("options"))
        return self.position()
