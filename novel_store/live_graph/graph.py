"""One book's graph in Neo4j: all that the rest of Inkgate does with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from novel_store.book.folder import Book
from novel_store.live_graph.asking import read_only, ties_in_graph
from novel_store.live_graph.database import GraphUnavailable, session_of
from novel_store.live_graph.standing import remember
from novel_store.live_graph.updating import Updater
from novel_store.story.graph import Ties
from schemas.base import Json
from schemas.user_config import Neo4j

if TYPE_CHECKING:
    import neo4j


class LiveGraph:
    """Each method raises `GraphUnavailable` if Neo4j fails it."""

    def __init__(self, driver: "neo4j.Driver", settings: Neo4j, book: Book, key: str) -> None:
        self._driver, self._settings, self._book, self.key = driver, settings, book, key
        self._remember = partial(remember, book, settings)

    def update(self, *, anew: bool = False) -> None:
        try:
            with session_of(self._driver, self._settings) as session:
                (updater := Updater(session, self._book, self.key)).make_indexes()
                if anew:
                    updater.start_again()
                head = updater.catch_up(lambda reached: self._remember(head=reached, records=None, trouble=None))
            self._remember(head=head, records=updater.records, trouble=None)
        except GraphUnavailable as error:
            self._remember(trouble=error.words, records=None)
            raise

    @contextmanager
    def ties(self, moment: int) -> Iterator[Ties]:
        with session_of(self._driver, self._settings, read_only=True) as session:
            yield partial(ties_in_graph, session, self.key, moment)

    def query(self, query: str, values: Json) -> tuple[list[str], list[list[Any]], bool]:
        with session_of(self._driver, self._settings, read_only=True) as session:
            return read_only(session, query, values | {"book": self.key})
