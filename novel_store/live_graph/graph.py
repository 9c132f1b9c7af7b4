"""One book's graph in Neo4j: all that the rest of Inkgate does with it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from novel_store.book.folder import Book
from novel_store.live_graph.asking import read_only, ties_in_graph
from novel_store.live_graph.database import GraphUnavailable, open_driver, session_of
from novel_store.live_graph.standing import key_of, remember
from novel_store.live_graph.updating import Updater
from novel_store.story.graph import Ties
from schemas.base import Json
from schemas.user_config import Neo4j

if TYPE_CHECKING:
    import neo4j


class LiveGraph:
    """Each method raises `GraphUnavailable` if Neo4j fails it."""

    def __init__(self, driver: "neo4j.Driver", settings: Neo4j, book: Book) -> None:
        self._driver, self._settings, self._book, self.key = driver, settings, book, key_of(book)
        self._remember = partial(remember, book, settings)

    def update(self, *, anew: bool = False) -> None:
        with session_of(self._driver, self._settings) as session:
            (updater := Updater(session, self._book, self.key)).make_indexes()
            if anew:
                updater.start_again()
            head = updater.catch_up(lambda reached: self._remember(head=reached, records=None, trouble=None))
        self._remember(head=head, records=updater.records, trouble=None)

    @contextmanager
    def ties(self, moment: int) -> Iterator[Ties]:
        with session_of(self._driver, self._settings, read_only=True) as session:
            yield partial(ties_in_graph, session, self.key, moment)

    def query(self, query: str, values: Json) -> tuple[list[str], list[list[Any]], bool]:
        with session_of(self._driver, self._settings, read_only=True) as session:
            return read_only(session, query, values | {"book": self.key})


@contextmanager
def updated_graph(book: Book, settings: Neo4j, *, anew: bool = False) -> Iterator[LiveGraph]:
    """If it cannot be brought up to date, the reason is kept for `status`."""
    with ExitStack() as opened:
        try:
            (graph := LiveGraph(opened.enter_context(open_driver(settings)), settings, book)).update(anew=anew)
        except GraphUnavailable as error:
            remember(book, settings, trouble=error.words, records=None)
            raise
        yield graph


def update_graph(book: Book, settings: Neo4j, *, anew: bool = False) -> None:
    with updated_graph(book, settings, anew=anew):
        pass
