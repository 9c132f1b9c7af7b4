"""The workflow that carries a book's settled changes to Neo4j. No chapter waits for it."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from schemas.workflow import GRAPH_ACTIVITY, GRAPH_WORKFLOW, WAKE_SIGNAL, BookInput
    from workflows import policies


@workflow.defn(name=GRAPH_WORKFLOW)
class GraphWorkflow:
    def __init__(self) -> None:
        self._woken = True

    @workflow.signal(name=WAKE_SIGNAL)
    def wake(self) -> None:
        """The book's records have changed."""
        self._woken = True

    @workflow.run
    async def run(self, book: BookInput) -> None:
        """While Neo4j is down, Temporal tries the activity again and again. It sends whatever is lacking by then."""
        while self._woken:
            self._woken = False
            await workflow.execute_activity(GRAPH_ACTIVITY, **policies.GRAPH_UPDATE)
            if self._woken and workflow.info().get_current_history_length() > policies.LONGEST_HISTORY:
                workflow.continue_as_new(book)
