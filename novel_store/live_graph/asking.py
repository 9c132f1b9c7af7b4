"""Asking the graph: Inkgate's own questions about ties, and an author's Cypher."""

import re
from itertools import islice
from typing import TYPE_CHECKING, Any

from novel_store.live_graph import cypher
from novel_store.live_graph.shape import Name, offset_of_places
from novel_store.story.graph import Edge, View, edges_in
from novel_store.story.rows import Row
from novel_store.story.state import State
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.words import _

if TYPE_CHECKING:
    import neo4j

MOST_ROWS, MOST_SECONDS = 10_000, 60
_REACHING_OUT = ["LOAD CSV", "TERMINATE TRANSACTION"]
_ESCAPE = re.compile(r"\\u+([0-9a-fA-F]{4})")


def ties_in_graph(session: "neo4j.Session", key: str, state: State, entities: list[str], view: View) -> list[Edge]:
    """What `story.graph.ties_in_index` gives."""
    found = session.run(
        cypher.TIES_OF,
        entities=[Name("Entity", name).id(key) for name in entities],
        rows=f"{key}/row/",
        moment=state.moment,
        seer=Name("Entity", view.believer).id(key),
        believer=view.believer,
        rumours=view.rumours,
    )
    return list(edges_in([_row_of(state, source, tie, target) for source, tie, target in found]))


def _row_of(state: State, source: str, tie: Json, target: str) -> Row:
    subject, other = (target, source) if tie["aspect"] == "holder" and "believer" not in tie else (source, target)
    return Row(
        ref=tie["ref"],
        kind=tie["aspect"],
        subject=tie.get("name", subject),
        object="" if tie["aspect"] == "ledger" else other,
        believer=tie.get("believer", ""),
        extra=tie.get("details", "{}"),
        id=int(tie["inkgate_id"].rpartition("/")[2]) - offset_of_places(state, tie["since"]),
        **{name: tie[name] for name in ("key", "value", "quote", "paragraph", "since", "until")},
    )


def first_named(query: str, names: list[str]) -> str | None:
    """Comments, backticks and escapes can disguise a name, so it counts if all its words are anywhere in the query."""
    while _ESCAPE.search(query):
        query = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), query)
    for name in names:
        first, *rest = map(re.escape, re.split("[. ]", name))
        if all(re.search(word, query, re.IGNORECASE) for word in (rf"{first}\b", *(rf"\b{word}" for word in rest))):
            return name
    return None


def read_only(session: "neo4j.Session", query: str, values: Json) -> tuple[list[str], list[list[Any]], bool]:
    """Its columns, its rows, and whether there are more.

    Neo4j plans it first, and says whether it would write. It then runs in a read transaction that is never committed.
    To Neo4j it is also reading to fetch an address, to end another's work, or to call a plug-in, which may do anything.
    """
    routines = [name for statement in cypher.ROUTINES for (name,) in session.run(statement)]
    if name := first_named(query, _REACHING_OUT + routines):
        raise InkgateError(
            _(
                "`graph --cypher` only reads the graph, and will not run {name}. "
                "If those words are only part of a text, give it with --param.",
                name=name,
            )
        )
    with session.begin_transaction(timeout=MOST_SECONDS) as transaction:
        if transaction.run(f"EXPLAIN {query}", values).consume().query_type != "r":
            raise InkgateError(_("That query would change the database, and `graph --cypher` only reads."))
        result = transaction.run(query, values)
        rows = [list(record.data().values()) for record in islice(result, MOST_ROWS + 1)]
        columns = list(result.keys())
        transaction.rollback()
    return columns, rows[:MOST_ROWS], len(rows) > MOST_ROWS
