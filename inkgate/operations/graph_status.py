"""How far behind the graph in Neo4j is, by what was last seen of it. Nothing is asked of Neo4j."""

from contextlib import suppress
from dataclasses import dataclass

from novel_store.book.folder import Book
from novel_store.live_graph.standing import LAST_SEEN, lag_of
from schemas.errors import InkgateError
from schemas.words import NOTHING, _, ngettext, sentences
from workers.graph_settings import graph_settings
from workers.home import Home


@dataclass(frozen=True)
class GraphStatus:
    current: bool
    chapters_behind: int
    detail: str


def graph_status(book: Book) -> GraphStatus | None:
    book.has(LAST_SEEN)  # A status that is kept for next time must lapse when a graph is begun.
    settings = None
    with suppress(InkgateError):  # The commands that need the configuration say what is wrong with it.
        settings = graph_settings(Home.current())
    if not settings:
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
