"""What a worker asks before it joins a shelf: whether the workers on the shelf's queue see it in their folder."""

from datetime import timedelta

from temporalio import workflow

ON_THE_ROLL_ACTIVITY = "look in the shelf's folder"


@workflow.defn(name="RollCall")
class RollCallWorkflow:
    @workflow.run
    async def run(self, worker: str) -> bool:
        seen = await workflow.execute_local_activity(
            ON_THE_ROLL_ACTIVITY, worker, result_type=bool, start_to_close_timeout=timedelta(minutes=1)
        )
        return bool(seen)
