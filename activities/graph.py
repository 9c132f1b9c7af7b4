"""The activity that brings a book's graph in Neo4j up to date."""

import asyncio

from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.open_book import CurrentBook, OpenBook
from novel_store.book.folder import Book
from novel_store.live_graph.database import GraphUnavailable
from novel_store.live_graph.graph import update_graph
from novel_store.upkeep.opening import catch_up
from schemas.user_config import Neo4j
from schemas.workflow import GRAPH, GRAPH_ACTIVITY


class GraphActivities:
    def __init__(self, current: CurrentBook) -> None:
        self._current = current

    @activity.defn(name=GRAPH_ACTIVITY)
    async def update(self) -> None:
        own = self._current()
        await own.thread.run(GRAPH, None, _update(own))


async def _update(own: OpenBook) -> None:
    """Neo4j is waited for on another thread, so that the book's own goes on with its chapters."""
    if settings := own.models.config.neo4j:
        async with own.graph_turn:
            catch_up(own.book)  # The ledgers and the cards come first.
            await asyncio.to_thread(_send, own.book_for_graph, settings)


def _send(book: Book, settings: Neo4j) -> None:
    try:
        update_graph(book, settings)
    except GraphUnavailable:  # Neo4j's own words may quote the book.
        raise ApplicationError("Neo4j failed: see inkgate status", type="neo4j") from None
