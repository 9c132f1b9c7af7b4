"""How far behind the graph in Neo4j is, by what was last seen of it. Most commands need ask it nothing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from novel_store.book.folder import Book
from novel_store.live_graph.standing import LAST_SEEN, lag_of, records_stamp
from schemas.errors import InkgateError
from schemas.lazy import lazy_import
from schemas.user_config import Neo4j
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


def _settings() -> Neo4j | None:
    with suppress(InkgateError):  # The commands that need the configuration say what is wrong with it.
        return graph_settings(Home.current())
    return None


@contextmanager
def changes_reach_the_graph(book: Book) -> Iterator[None]:
    """For work that needs no engine, such as a rename or an import."""
    before = records_stamp(book)
    yield
    if records_stamp(book) != before and (settings := _settings()):
        live_graph.update_unless_served(Book(book.root), settings)


def graph_status(book: Book) -> GraphStatus | None:
    book.has(LAST_SEEN)  # A status that is kept for next time must lapse when a graph is begun.
    if not (settings := _settings()):
        return None
    if (lag := lag_of(book, settings)).chapters:
        said = ngettext(
            "The graph in Neo4j is {count} chapter behind.",
            "The graph in Neo4j is {count} chapters behind.",
            lag.chapters,
        )
    else:
        said = _("The graph in Neo4j lacks your latest changes.") if lag else _("The graph in Neo4j is up to date.")
    return GraphStatus(not lag, lag.chapters, sentences(said, lag.trouble or NOTHING).say(book.language()))
