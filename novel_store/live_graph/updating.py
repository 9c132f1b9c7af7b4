"""Bringing a book's graph up to date, a transaction at a time.

After any transaction the graph is the story as of some moment. One that would not follow on from that moment does
nothing, so two updaters, or one that comes back late, cannot mix their work.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from novel_store.book.folder import Book
from novel_store.live_graph import cypher
from novel_store.live_graph.shape import Own, description_of, first_place, links_of, name_of, row_id
from novel_store.live_graph.standing import EMPTY, Head, head_at, records_stamp
from novel_store.story.index import story
from novel_store.story.rows import FOREVER, Row
from novel_store.story.state import State
from schemas.base import Json

if TYPE_CHECKING:
    import neo4j

MOMENTS_AT_ONCE = 40
"""For a graph that is far behind. One that keeps up takes a chapter at a time."""
_CLEARING = Head(-1, "")
_TRANSACTION_SECONDS = 120
"""So that an updater that freezes does not keep the book's node locked."""


@dataclass
class Update:
    """One transaction: its statements, each with its values, and where it leaves the graph."""

    head: Head
    statements: list[tuple[str, Json]] = field(default_factory=list)
    described: bool = True
    """False after going back, when the named nodes may still say what later records said."""


class Updater:
    def __init__(self, session: "neo4j.Session", book: Book, key: str) -> None:
        self._session, self._book, self._key = session, book, key
        self.records: str | None = None
        """The stamp of the records' folder when the graph was last compared with it."""

    def make_indexes(self) -> None:
        present = {name for (name,) in self._session.run(cypher.INDEXES_PRESENT)}
        for name in (missing := [name for name in cypher.INDEXES if name not in present]):
            self._session.run(cypher.INDEXES[name]).consume()
        for name in missing:
            self._session.run(cypher.AWAIT_INDEX, name=name).consume()

    def head(self) -> tuple[Head, bool]:
        """And whether its named nodes are described."""
        return _head_in(self._session.run(cypher.HEAD, book=self._key))

    def catch_up(self, progress: Callable[[Head], None] = lambda __: None) -> Head:
        while update := self._next_update(*(found := self.head())):
            if self._commit(found, update):
                progress(update.head)
        return found[0]

    def start_again(self) -> None:
        """Have the next updates remove the book's nodes, whatever state they are in, and start again."""
        while not self._commit(self.head(), Update(_CLEARING)):
            continue

    def _commit(self, expected: tuple[Head, bool], update: Update) -> bool:
        with self._session.begin_transaction(timeout=_TRANSACTION_SECONDS) as transaction:
            if _head_in(transaction.run(cypher.LOCK, book=self._key)) != expected:
                transaction.rollback()
                return False
            for statement, values in update.statements:
                transaction.run(statement, values, book=self._key)
            about = {"name": self._book.setup().project_title, "chapter": max(0, update.head.moment - 1) // 2}
            values = about | update.head._asdict() | {"described": update.described}
            transaction.run(cypher.MOVE_HEAD, book=self._key, head=values)
        return True

    def _next_update(self, head: Head, described: bool) -> Update | None:
        """The book is locked while its index is read, and never while Neo4j is waited for."""
        with self._book.lock(), story(self._book) as state:
            self.records = records_stamp(self._book)
            if head_at(state, head.moment) == head:
                return self._forward(state, head) if described else self._describe_all(state, head)
        return self._back(head)

    def _forward(self, state: State, head: Head) -> Update | None:
        sql = "SELECT DISTINCT since FROM sources WHERE since > ? ORDER BY since LIMIT ?"
        if not (moments := [moment for (moment,) in state.query(sql, (head.moment, MOMENTS_AT_ONCE))]):
            return None
        reached = head_at(state, last := moments[-1])
        begun = _placed(state, last, "r.since BETWEEN ? AND ?", moments[0], last)
        ended = _placed(state, last, f"r.until BETWEEN ? AND ? AND r.until < {FOREVER}", moments[0], last)
        ends = [{"id": row_id(self._key, row.id), "until": row.until} for row in ended if row.since < moments[0]]
        note = {"id": self._update_id(last), "before": list(map(str, head)), "ended": [end["id"] for end in ends]}
        statements = [
            *([(cypher.REMOVE_ALL, {"prefix": f"{self._key}/"})] if head == EMPTY else []),
            *self._additions(begun, last),
            (cypher.END, {"ends": ends}),
            (cypher.DESCRIBE, self._descriptions(sorted([*ended, *begun], key=lambda row: row.id))),
            (cypher.ADD_UPDATE, note),
        ]
        return Update(reached, statements)

    def _additions(self, rows: list[Row], moment: int) -> list[tuple[str, Json]]:
        names = dict.fromkeys(name_of(row) for row in rows if row.kind in ("entity", "ledger"))
        ties, owns = list[Json](), list[Json]()
        for row in rows:
            for source, kind, target, properties in links_of(row):
                own_id = row_id(self._key, row.id)
                link: Json = {"source": source.id(self._key), "type": kind, "properties": properties | {"id": own_id}}
                other = target.about if isinstance(target, Own) else target
                names |= dict.fromkeys(filter(None, (source, other)))
                link["other"] = other and other.id(self._key)
                if isinstance(target, Own):
                    owns.append(link | {"labels": target.labels, "node": target.properties | {"id": own_id}})
                else:
                    ties.append(link)
        named = [{"id": name.id(self._key), **name._asdict()} for name in names]
        return [
            (cypher.ADD_NAMES, {"names": named, "moment": moment}),
            (cypher.ADD_TIES, {"links": ties}),
            (cypher.ADD_OWN, {"links": owns}),
        ]

    def _descriptions(self, rows: list[Row]) -> Json:
        latest: dict[str, tuple[list[str], Json]] = {}
        for row in (row for row in rows if row.kind in ("entity", "ledger")):
            latest[name_of(row).id(self._key)] = description_of(row)
        return {"nodes": [{"id": key, "labels": labels, "properties": said} for key, (labels, said) in latest.items()]}

    def _describe_all(self, state: State, head: Head) -> Update:
        rows = _placed(state, head.moment, "r.kind IN ('entity', 'ledger')")
        forget = cypher.UNDESCRIBE, {"prefix": f"{self._key}/named/"}
        return Update(head, [forget, (cypher.DESCRIBE, self._descriptions(rows))])

    def _back(self, head: Head) -> Update:
        """Take back the latest update. A graph that has lost the note of it is begun again."""
        found = self._session.run(cypher.UPDATE, id=self._update_id(head.moment)).single() if head.digest else None
        if not found:
            left = self._session.run(cypher.ANY_NODE, prefix=f"{self._key}/").single()
            return Update(_CLEARING if left else EMPTY, [(cypher.REMOVE_SOME, {"prefix": f"{self._key}/"})])
        before = Head(int(found["before"][0]), found["before"][1])
        rows = {"first": row_id(self._key, first_place(before.moment + 1)), "beyond": f"{self._key}/row0"}
        statements: list[tuple[str, Json]] = [
            (cypher.REMOVE_ROWS, rows),
            (cypher.REMOVE_OWN, rows),
            (cypher.END, {"ends": [{"id": each, "until": FOREVER} for each in found["ended"]]}),
            (cypher.REMOVE_UPDATE, {"id": self._update_id(head.moment)}),
        ]
        return Update(before, statements, described=False)

    def _update_id(self, moment: int) -> str:
        return f"{self._key}/update/{moment}"


def _head_in(result: "neo4j.Result") -> tuple[Head, bool]:
    found: Any = result.single()
    return (Head(found["moment"], found["digest"]), found["described"]) if found else (EMPTY, True)


def _placed(state: State, moment: int, where: str, *values: object) -> list[Row]:
    """As they stood at this moment, with ids that are the same on every machine, and in every rebuilt index."""
    rows = state.at(moment).ever(where, *values)
    firsts = {
        since: state.query("SELECT min(id) FROM rows WHERE since = ?", (since,))[0][0]
        for since in {row.since for row in rows}
    }
    return [
        row._replace(
            id=first_place(row.since) + row.id - firsts[row.since], until=row.until if row.until <= moment else FOREVER
        )
        for row in rows
    ]
