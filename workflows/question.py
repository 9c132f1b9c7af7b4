"""The workflow that answers one of the author's questions. It runs beside all other work."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from schemas.workflow import QUESTION_ACTIVITY, QUESTION_WORKFLOW, WAKE_SIGNAL, WorkInput
    from workflows import policies


@workflow.defn(name=QUESTION_WORKFLOW)
class QuestionWorkflow:
    def __init__(self) -> None:
        self._woken = True

    @workflow.signal(name=WAKE_SIGNAL)
    def wake(self) -> None:
        """The question has been asked again, or an agent has answered its task."""
        self._woken = True

    @workflow.run
    async def run(self, question: WorkInput) -> None:
        """It waits for nobody. If it must, it ends, and the next run finds the replies so far on record."""
        while self._woken:
            self._woken = False
            await workflow.execute_activity(QUESTION_ACTIVITY, question.target, **policies.MODEL_CALL)
