"""How far behind the graph in Neo4j is, by what was last seen of it. Only `status` itself asks it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from novel_store.book.folder import Book
from novel_store.live_graph.database import GraphUnavailable
from novel_store.live_graph.standing import lag_of, records_stamp
from schemas.lazy import lazy_import
from schemas.words import NOTHING, _, ngettext, sentences
from workers.graph_settings import graph_settings
from workers.home import Home

if TYPE_CHECKING:
    from inkgate.operations import live_graph
else:
    live_graph = lazy_import("inkgate.operations.live_graph")


@dataclass(frozen=True)
class GraphStatus:
    current: bool
    chapters_behind: int
    detail: str


@contextmanager
def changes_reach_the_graph(book: Book) -> Iterator[None]:
    """For work that needs no engine, such as a rename or an import."""
    before = records_stamp(book)
    yield
    with suppress(GraphUnavailable):  # `status` says so.
        if records_stamp(book) != before and (settings := graph_settings(Home.current())):
            live_graph.update_unless_served(Book(book.root), settings)


def graph_status(book: Book, *, ask_neo4j: bool) -> GraphStatus | None:
    try:
        if not (settings := graph_settings(Home.current())):
            return None
    except GraphUnavailable as error:
        return GraphStatus(current=False, chapters_behind=len(book.settled()), detail=error.words.say(book.language()))
    trouble = live_graph.trouble_in_looking(book, settings) if ask_neo4j else None
    if (lag := lag_of(book, settings)).chapters:
        said = ngettext(
            "The graph in Neo4j is {count} chapter behind.",
            "The graph in Neo4j is {count} chapters behind.",
            lag.chapters,
        )
    else:
        said = _("The graph in Neo4j lacks your latest changes.") if lag else _("The graph in Neo4j is up to date.")
    return GraphStatus(not lag, lag.chapters, sentences(said, trouble or lag.trouble or NOTHING).say(book.language()))
