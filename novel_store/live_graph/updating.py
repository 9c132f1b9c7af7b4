"""Bringing a book's graph up to date, a transaction at a time.

After any transaction the graph is the story as of some moment. One that would not follow on from that moment does
nothing, so two updaters, or one that comes back late, cannot mix their work.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from operator import call
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from novel_store.book.folder import Book
from novel_store.live_graph import cypher
from novel_store.live_graph.shape import (
    Name,
    Own,
    description_of,
    first_place,
    links_of,
    name_of,
    offset_of_places,
    row_id,
)
from novel_store.live_graph.standing import EMPTY, Head, head_at, records_stamp
from novel_store.story.index import story
from novel_store.story.rows import FOREVER, Row
from novel_store.story.state import State
from schemas.base import Json, storable

if TYPE_CHECKING:
    import neo4j

T = TypeVar("T")
OnBookThread = Callable[[Callable[[], Any]], Any]
"""It calls a function on the thread that uses the book, and returns the result."""

MOMENTS_AT_ONCE = 40
"""For a graph that is far behind. One that keeps up takes a chapter at a time."""
FURTHEST_BACK = 400
"""In moments, of which a chapter has two. Rather than forget more in one transaction, the graph is made anew."""
_CLEARING = Head(-1, "")
_TRANSACTION_SECONDS = 120
"""So that an updater that freezes does not keep the book's node locked."""


class Update(NamedTuple):
    """One transaction: where it leaves the graph, and its statements, each with its values."""

    head: Head
    statements: Sequence[tuple[str, Json]] = ()


class Updater:
    def __init__(self, session: "neo4j.Session", book: Book, key: str, on_book_thread: OnBookThread = call) -> None:
        self._session, self._book, self._key, self._on_book_thread = session, book, key, on_book_thread
        self._title = ""
        self.records: str | None = None
        """The stamp of the book's records when the graph was last compared with them."""

    def make_indexes(self) -> None:
        present = {name for (name,) in self._session.run(cypher.INDEXES_PRESENT)}
        for name in (missing := [name for name in cypher.INDEXES if name not in present]):
            self._session.run(cypher.INDEXES[name]).consume()
        for name in missing:
            self._session.run(cypher.AWAIT_INDEX, name=name).consume()

    def catch_up(self, progress: Callable[[Head], None] = lambda __: None) -> Head:
        while update := self._next_update(head := head_in_graph(self._session, self._key)):
            if self._commit(head, update):
                progress(update.head)
        return head

    def start_again(self) -> None:
        """Have the next updates remove the book's nodes, whatever state they are in, and start again."""
        while not self._commit(head_in_graph(self._session, self._key), Update(_CLEARING)):
            continue

    def _commit(self, expected: Head, update: Update) -> bool:
        with self._session.begin_transaction(timeout=_TRANSACTION_SECONDS) as transaction:
            if _head_in(transaction.run(cypher.LOCK, book=self._key)) != expected:
                transaction.rollback()
                return False
            for statement, values in update.statements:
                transaction.run(statement, values, book=self._key)
            about = {"name": self._title, "chapter": max(0, update.head.moment - 1) // 2}
            transaction.run(cypher.MOVE_HEAD, book=self._key, head=about | update.head._asdict())
        return True

    def _read(self, question: Callable[[State], T]) -> T:
        """The book is locked while its index is read, and never while Neo4j is waited for."""

        def answer() -> T:
            with self._book.lock():
                self.records = records_stamp(self._book)  # First, since a checkout waits for no lock.
                self._title = storable(self._book.setup().project_title)
                with story(self._book) as state:
                    return question(state)

        found: T = self._on_book_thread(answer)
        return found

    def _next_update(self, head: Head) -> Update | None:
        follows_on, update = self._read(
            lambda state: (True, self._forward(state, head)) if head_at(state, head.moment) == head else (False, None)
        )
        if follows_on:
            return update
        if head != _CLEARING:
            earlier = [EMPTY, *map(Head._make, self._session.run(cypher.UPDATES, book=self._key))]
            if update := self._read(lambda state: self._back(state, head, earlier)):
                return update
        is_left = self._session.run(cypher.ANY_NODE, book=self._key).single()
        return Update(_CLEARING if is_left else EMPTY, [(cypher.REMOVE_SOME, {})])

    def _forward(self, state: State, head: Head) -> Update | None:
        sql = "SELECT DISTINCT since FROM sources WHERE since > ? ORDER BY since LIMIT ?"
        if not (moments := [moment for (moment,) in state.query(sql, (head.moment, MOMENTS_AT_ONCE))]):
            return None
        reached = head_at(state, last := moments[-1])
        begun = _placed(state, last, "r.since BETWEEN ? AND ?", moments[0], last)
        ended = _placed(state, last, f"r.until BETWEEN ? AND ? AND r.until < {FOREVER}", moments[0], last)
        ends = [{"id": row_id(self._key, row.id), "until": row.until} for row in ended if row.since < moments[0]]
        statements: list[tuple[str, Json]] = [(cypher.REMOVE_ALL, {})] if head == EMPTY else []
        statements += [
            *self._additions(begun),
            (cypher.END, {"ends": ends}),
            (cypher.DESCRIBE, self._descriptions(sorted([*ended, *begun], key=lambda row: row.id))),
            (cypher.ADD_UPDATE, reached._asdict()),
        ]
        return Update(reached, statements)

    def _additions(self, rows: list[Row]) -> list[tuple[str, Json]]:
        added: dict[Name, int] = {}
        ties, owns = list[Json](), list[Json]()
        for row in rows:
            if row.kind in ("entity", "ledger"):
                added.setdefault(name_of(row), row.since)
            for source, kind, target, properties in links_of(row):
                own_id = row_id(self._key, row.id)
                other = target.about if isinstance(target, Own) else target
                for name in filter(None, (source, other)):
                    added.setdefault(name, row.since)
                link: Json = {"source": source.id(self._key), "other": other and other.id(self._key), "type": kind}
                link["properties"] = properties | {"inkgate_id": own_id}
                if isinstance(target, Own):
                    owns.append(link | {"labels": target.labels, "node": target.properties | {"id": own_id}})
                else:
                    ties.append(link)
        named = [{"id": name.id(self._key), "added": moment, **name._asdict()} for name, moment in added.items()]
        return [
            (cypher.ADD_NAMES, {"names": named}),
            (cypher.ADD_TIES, {"links": ties}),
            (cypher.ADD_OWN, {"links": owns}),
        ]

    def _descriptions(self, rows: list[Row]) -> Json:
        latest: dict[str, tuple[list[str], Json]] = {}
        for row in (row for row in rows if row.kind in ("entity", "ledger")):
            latest[name_of(row).id(self._key)] = description_of(row)
        return {"nodes": [{"id": key, "labels": labels, "properties": said} for key, (labels, said) in latest.items()]}

    def _back(self, state: State, head: Head, earlier: list[Head]) -> Update | None:
        """To the last of the graph's earlier heads that the book still has, unless that is too far."""
        kept = earlier[bisect_left(earlier, True, lo=1, key=lambda each: head_at(state, each.moment) != each) - 1]
        if not 0 < head.moment - kept.moment <= FURTHEST_BACK:
            return None
        later = {"moment": kept.moment, "first_row": row_id(self._key, first_place(kept.moment + 1))}
        named = self._descriptions(_placed(state, kept.moment, "r.kind IN ('entity', 'ledger')"))
        return Update(kept, [*((statement, later) for statement in cypher.FORGET_LATER), (cypher.DESCRIBE, named)])


def head_in_graph(session: "neo4j.Session", key: str) -> Head:
    return _head_in(session.run(cypher.HEAD, book=key))


def _head_in(result: "neo4j.Result") -> Head:
    found: Any = result.single()
    return Head(found["moment"], found["digest"]) if found else EMPTY


def _placed(state: State, moment: int, where: str, *values: object) -> list[Row]:
    """As they stood at this moment, with ids that are the same on every machine, and in every rebuilt index."""
    rows = state.at(moment).ever(where, *values)
    offsets = {since: offset_of_places(state, since) for since in {row.since for row in rows}}
    return [row._replace(id=row.id + offsets[row.since], until=_end_by(moment, row)) for row in rows]


def _end_by(moment: int, row: Row) -> int:
    return row.until if row.until <= moment else FOREVER
