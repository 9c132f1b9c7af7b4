"""One book's graph in Neo4j: all that the rest of Inkgate does with it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from operator import call
from typing import TYPE_CHECKING, Any

from novel_store.book.folder import Book
from novel_store.live_graph.asking import read_only, ties_in_graph
from novel_store.live_graph.database import GraphUnavailable, open_driver, session_of
from novel_store.live_graph.standing import head_at, key_of, lag_of, last_seen, remember
from novel_store.live_graph.updating import OnBookThread, Updater, head_in_graph
from novel_store.story.graph import Ties
from novel_store.story.index import LATEST
from novel_store.story.state import State
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.user_config import Neo4j
from schemas.words import _

if TYPE_CHECKING:
    import neo4j


class LiveGraph:
    """Each method raises `GraphUnavailable` if Neo4j fails it."""

    def __init__(self, driver: "neo4j.Driver", settings: Neo4j, book: Book) -> None:
        self._driver, self._settings, self._book, self.key = driver, settings, book, key_of(book)
        self._remember = partial(remember, book, settings)

    def update(self, on_book_thread: OnBookThread, *, anew: bool) -> None:
        with session_of(self._driver, self._settings) as session:
            (updater := Updater(session, self._book, self.key, on_book_thread)).make_indexes()
            if anew:
                updater.start_again()
            head = updater.catch_up(lambda reached: self._remember(head=reached, records=None, trouble=None))
        self._remember(head=head, records=updater.records, trouble=None)

    @contextmanager
    def ties(self, state: State) -> Iterator[Ties]:
        """It raises afterwards if the graph was not then the book's: a chapter had settled, or a rebuild had begun."""
        with session_of(self._driver, self._settings, read_only=True) as session:
            yield partial(ties_in_graph, session, self.key, state)
            if head_in_graph(session, self.key) != head_at(state, LATEST):
                raise GraphUnavailable(_("The graph in Neo4j lacks your latest changes."))

    def query(self, query: str, values: Json) -> tuple[list[str], list[list[Any]], bool]:
        with session_of(self._driver, self._settings, read_only=True) as session:
            return read_only(session, query, values | {"book": self.key})


@contextmanager
def updated_graph(
    book: Book, settings: Neo4j, on_book_thread: OnBookThread = call, *, anew: bool = False
) -> Iterator[LiveGraph]:
    """If it cannot be brought up to date, the reason is kept for `status`."""
    with ExitStack() as opened:
        try:
            graph = LiveGraph(opened.enter_context(open_driver(settings)), settings, book)
            graph.update(on_book_thread, anew=anew)
        except InkgateError as error:
            remember(book, settings, trouble=error.words, records=None)
            raise
        yield graph


def update_graph(book: Book, settings: Neo4j, on_book_thread: OnBookThread = call, *, anew: bool = False) -> None:
    with updated_graph(book, settings, on_book_thread, anew=anew):
        pass


def look_at_graph(book: Book, settings: Neo4j) -> None:
    """It may have been wiped, or restored from a backup. A worker then finds it behind, and mends it."""
    with open_driver(settings) as driver, session_of(driver, settings, read_only=True) as session:
        head = head_in_graph(session, key_of(book))
    if head != last_seen(book, settings).head or lag_of(book, settings):
        remember(book, settings, head=head, records=None)
