"""Asking the graph: Inkgate's own questions about ties, and an author's Cypher."""

from itertools import islice
from typing import TYPE_CHECKING, Any

from novel_store.live_graph import cypher
from novel_store.live_graph.shape import Name
from novel_store.story.graph import Edge, View, edges_in
from novel_store.story.rows import Row
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.words import _

if TYPE_CHECKING:
    import neo4j

MOST_ROWS, MOST_SECONDS = 10_000, 60


def ties_in_graph(session: "neo4j.Session", key: str, moment: int, entities: list[str], view: View) -> list[Edge]:
    """What `story.graph.ties_in_index` gives."""
    found = session.run(
        cypher.TIES_OF,
        entities=[Name("Entity", name).id(key) for name in entities],
        rows=f"{key}/row/",
        moment=moment,
        seer=Name("Entity", view.believer).id(key),
        believer=view.believer,
        rumours=view.rumours,
    )
    return list(edges_in([_row_of(source, tie, target) for source, tie, target in found]))


def _row_of(source: str, tie: Json, target: str) -> Row:
    subject, other = (target, source) if tie["aspect"] == "holder" and "believer" not in tie else (source, target)
    return Row(
        ref=tie["ref"],
        kind=tie["aspect"],
        subject=tie.get("name", subject),
        object="" if tie["aspect"] == "ledger" else other,
        believer=tie.get("believer", ""),
        extra=tie.get("details", "{}"),
        id=int(tie["id"].rpartition("/")[2]),
        **{name: tie[name] for name in ("key", "value", "quote", "paragraph", "since", "until")},
    )


def read_only(session: "neo4j.Session", query: str, values: Json) -> tuple[list[str], list[list[Any]], bool]:
    """Its columns, its rows, and whether there are more.

    Neo4j plans it first, and says whether it would write. It then runs in a read transaction that is never committed.
    """
    with session.begin_transaction(timeout=MOST_SECONDS) as transaction:
        if transaction.run(f"EXPLAIN {query}", values).consume().query_type != "r":
            raise InkgateError(_("That query would change the database, and `graph --cypher` only reads."))
        result = transaction.run(query, values)
        rows = [list(record.data().values()) for record in islice(result, MOST_ROWS + 1)]
        columns = list(result.keys())
        transaction.rollback()
    return columns, rows[:MOST_ROWS], len(rows) > MOST_ROWS
