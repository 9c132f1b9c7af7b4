"""The author's use of the graph in Neo4j. Where there is none, or it cannot be reached, SQLite answers for it."""

from dataclasses import dataclass
from typing import Any

from inkgate.operations.questions import asking
from novel_store.book.folder import Book
from novel_store.live_graph.database import GraphUnavailable
from novel_store.live_graph.graph import look_at_graph, update_graph, updated_graph
from novel_store.live_graph.standing import key_of, remember
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.user_config import Neo4j
from schemas.words import Words, _, sentences
from workers.graph_settings import graph_settings
from workers.home import Home
from workers.processes import engine_is_up


def _required_settings() -> Neo4j:
    if not (settings := graph_settings(Home.current())):
        raise InkgateError(_("No Neo4j is set. Set NEO4J_URI, NEO4J_USERNAME and NEO4J_PASSWORD."))
    return settings


def update_unless_served(book: Book, settings: Neo4j) -> None:
    """A worker does it when there is one."""
    if not engine_is_up(Home.current(), book.root):
        update_graph(book, settings)


def trouble_in_looking(book: Book, settings: Neo4j) -> Words | None:
    """Find out how far the graph has really got."""
    try:
        look_at_graph(book, settings)
    except GraphUnavailable as error:
        return error.words
    if not engine_is_up(Home.current(), book.root):  # No worker will try again, so its last trouble is old news.
        remember(book, settings, trouble=None)
    return None


@dataclass(frozen=True)
class Connections:
    edges: list[Json]
    at: int
    store: str = "sqlite"
    notice: Words | None = None


def connections(book: Book, name: str, to: str | None, hops: int, seer: str, at: int | None) -> Connections:
    """An entity's neighbours, or the path to another."""
    notice = None
    try:
        if settings := graph_settings(Home.current()):
            with updated_graph(book, settings) as graph, asking(book, at) as ask, graph.ties(ask.state) as ties:
                return Connections(ask.graph(name, to, hops, seer, ties), ask.chapter, "neo4j")
    except GraphUnavailable as error:
        notice = sentences(error.words, _("This answer comes from the book's own index, and is the same."))
    with asking(book, at) as ask:
        return Connections(ask.graph(name, to, hops, seer), ask.chapter, notice=notice)


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[Any]]
    more: bool


def run_cypher(book: Book, query: str, values: Json, at: int | None) -> Table:
    """The query is given `$book`, which is this book's key, and `$chapter`."""
    with asking(book, at) as ask:
        chapter = book.next_chapter() if at is None else ask.chapter
    with updated_graph(book, _required_settings()) as graph:
        return Table(*graph.query(query, {"chapter": chapter} | values))


def rebuild_graph(book: Book) -> str:
    """Return the book's key."""
    update_graph(book, _required_settings(), anew=True)
    return key_of(book)
