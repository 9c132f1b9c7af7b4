"""The yardstick: a workflow of trivial activities, which waits for a signal before the last."""

from datetime import timedelta

from temporalio import activity, workflow


@activity.defn(name="nothing")
async def nothing(number: int) -> int:
    return number


@workflow.defn(name="Bare")
class Bare:
    def __init__(self) -> None:
        self._signalled = False

    @workflow.run
    async def run(self, activities: int) -> None:
        for number in range(activities):
            if number == activities - 1:
                await workflow.wait_condition(lambda: self._signalled)
            await workflow.execute_activity(nothing, number, start_to_close_timeout=timedelta(seconds=10))

    @workflow.signal
    def go(self) -> None:
        self._signalled = True
