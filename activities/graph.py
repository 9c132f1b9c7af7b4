"""The activity that brings a book's graph in Neo4j up to date."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.open_book import CurrentBook, OpenBook
from activities.running import aside, called
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.chapters.chapter import Chapter
from novel_store.live_graph.graph import update_graph
from novel_store.settlement.open_chapters import committed
from schemas.errors import InkgateError
from schemas.workflow import GRAPH, GRAPH_ACTIVITY


class GraphActivities:
    def __init__(self, current: CurrentBook) -> None:
        self._current = current

    @activity.defn(name=GRAPH_ACTIVITY)
    async def update(self) -> None:
        own = self._current()
        await own.thread.run(GRAPH, None, _update(own))


async def _update(own: OpenBook) -> None:
    """Neo4j is waited for on another thread, so that the book's own goes on with its chapters. No failure is final."""
    if not (settings := own.models.config.neo4j):
        return
    loop = asyncio.get_running_loop()

    def on_book_thread(work: Callable[[], Any]) -> Any:
        return asyncio.run_coroutine_threadsafe(called(work), loop).result()

    async with own.graph_turn:
        try:
            if _is_half_written(own.book):
                raise ApplicationError("The ledgers and the cards come first", type="unfinished")
            await aside(partial(update_graph, own.book, settings, on_book_thread))
        except InkgateError:  # Its words may quote the book.
            raise ApplicationError("The graph was not updated: see inkgate status", type="neo4j") from None


def _is_half_written(book: Book) -> bool:
    """It is not finished from here: nobody has asked for anything, and this may be the middle of a checkout."""
    settling = (committed(Chapter(book, number)) for number in book.open_chapters() if book.is_settled(number))
    return book.has(paths.CHANGING) or book.has(paths.IMPORTING) or any(settling)
