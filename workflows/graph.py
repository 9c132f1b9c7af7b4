"""The workflow that carries a book's settled changes to Neo4j. No chapter waits for it."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from schemas.workflow import GRAPH_ACTIVITY, GRAPH_WORKFLOW, BookInput
    from workflows import policies


@workflow.defn(name=GRAPH_WORKFLOW)
class GraphWorkflow:
    @workflow.run
    async def run(self, book: BookInput) -> None:
        """While Neo4j is down, Temporal tries the activity again and again. It sends whatever is lacking by then."""
        await workflow.execute_activity(GRAPH_ACTIVITY, **policies.GRAPH_UPDATE)
