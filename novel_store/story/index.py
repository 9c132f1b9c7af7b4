"""The SQLite index of a book. It is disposable: whenever it is stale, missing or damaged, the files remake it."""

import json
import os
import re
import sqlite3
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.extras import slots
from novel_store.book.folder import Book
from novel_store.disk.cache import stamp_at, stamp_of
from novel_store.disk.databases import Connection, discard, raise_if_disk_refused
from novel_store.disk.validation import parse, validate
from novel_store.story.fold import Fold
from novel_store.story.items import reliances
from novel_store.story.names import normalise
from novel_store.story.recaps import index_recaps
from novel_store.story.rows import FOREVER, end_of, source_path, start_of
from novel_store.story.state import State
from schemas.base import sha256
from schemas.delta import Change, Delta
from schemas.findings import Finding
from schemas.lazy import lazy_import
from schemas.settlement import AuthorDelta, Settlement

if TYPE_CHECKING:
    from novel_store.story import passages, withholding
else:
    withholding = lazy_import("novel_store.story.withholding")
    passages = lazy_import("novel_store.story.passages")

VERSION = 11
INDEX = f"{paths.SCRATCH}/index.sqlite"
PROPOSED = "proposed"
LATEST = FOREVER - 1
_RECORD = re.compile(r"/((?:chapter-\d{3,9}|author-\d{4,9})\.json)(?=/)")

Source = tuple[int, str, Settlement | AuthorDelta, str]
"""A record's moment, its file's name, the record, and its hash."""


class Proposal(NamedTuple):
    """A chapter that is written and not yet approved."""

    chapter: int
    prose: Prose
    delta: Delta
    disputed: Sequence[Finding] = ()
    """The contradictions in it that the author has yet to decide."""


@contextmanager
def story(
    book: Book, moment: int = LATEST, proposals: Sequence[Proposal] = (), *, recheck: bool = False
) -> Iterator[State]:
    """Story state at a moment, up to date with the files. `recheck` is for when a record has been replaced.

    Proposals are applied in a transaction that is never committed, so no one else can see them.
    """
    index = Index(book)
    try:
        index.refresh(recheck=recheck)
        index.apply_proposals(proposals)
        yield State(index.query, moment) if proposals else index.state(moment)
    finally:
        index.put_away()


def rewind_index(book: Book, records: Container[str], texts_from: int) -> None:
    """Just before these records are replaced, and the texts from a chapter on. What comes before them can stay."""
    index = Index(book)
    try:
        index.rewind(records, texts_from)
    except sqlite3.DatabaseError:
        index.close()
        discard_index(book)
    finally:
        index.close()


def discard_index(book: Book) -> None:
    discard(book.database(INDEX))


class Index:
    file = INDEX

    def __init__(self, book: Book) -> None:
        self._book = book
        self._connection: Connection | None = None
        self._proposals: Sequence[Proposal] = ()

    def put_away(self) -> None:
        if self._connection and self._connection.rest():
            self._book.idle[self.file], self._connection = self._connection, None
        self.close()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def query(self, sql: str, values: Sequence[object]) -> list[Any]:
        try:
            return self._run(sql, values)
        except sqlite3.DatabaseError:
            self._rebuild()
            self.apply_proposals(self._proposals)
            return self._run(sql, values)

    def refresh(self, *, recheck: bool) -> None:
        """Every record is compared with its file at first, and whenever someone else has changed any of them.

        Otherwise only the next ones are looked for.
        """
        self._book.notice_changes()
        try:
            if self._run("PRAGMA user_version", ()) != [(VERSION,)]:
                self._rebuild()
            self._book.cache.get(object() if recheck else INDEX, self._compare)
            if self._next_records():
                with self._book.lock():
                    self._take_in(self._next_records(), set())
            if self._changed_extras():
                with self._book.lock():
                    self._take_in_extras()
        except sqlite3.DatabaseError:
            self._rebuild()

    def rewind(self, records: Container[str], texts_from: int) -> None:
        moments = [since for name, since in self._run("SELECT name, since FROM sources", ()) if name in records]
        texts = self._run("SELECT since / 2, sha256 FROM chapters WHERE since > ?", (start_of(texts_from),))
        if 2 * len(texts) > texts_from:  # Starting afresh is quicker.
            self._run("PRAGMA user_version = 0", ())
            return
        self._run("BEGIN IMMEDIATE", ())
        for chapter, digest in texts:
            passages.unindex_chapter(self._run, chapter, passages.settled_text(self._book, chapter, digest), digest)
        self._run("DELETE FROM recaps WHERE since > ?", (start_of(texts_from),))
        self._go_back_to(min([*moments, start_of(texts_from)]))
        self._run("COMMIT", ())

    def state(self, moment: int) -> State:
        """One that shares what earlier readers have read."""
        connection = self._connect()
        return State(self.query, moment, connection.cache(moment), connection.rows)

    def apply_proposals(self, proposals: Sequence[Proposal]) -> None:
        self._proposals = proposals
        if proposals:
            self._run("PRAGMA cache_spill = OFF", ())  # Spilling would shut readers out.
            self._run("BEGIN IMMEDIATE", ())
        for chapter, prose, delta, disputed in proposals:
            if not self._run("SELECT 1 FROM chapters WHERE since = ?", (end_of(chapter),)):
                before = State(self._run, start_of(chapter))
                flags = withholding.flagged_by_reviewers(delta, before, disputed)
                self._apply_chapter(chapter, *withholding.withhold(chapter, delta, before, flags), prose)
                index_recaps(self._run, chapter, delta, replaced=False)
                source = (f"{paths.work_id(chapter)}.json", PROPOSED, end_of(chapter), "")
                self._run("INSERT INTO sources VALUES (?, ?, ?, ?)", source)

    def _next_records(self) -> dict[str, str]:
        """By name, the stamps of the records that follow on from the last chapter and the author's last change."""
        [(chapter,)] = self._run("SELECT coalesce(max(since) / 2, 0) FROM chapters", ())
        [(change,)] = self._run("SELECT coalesce(max(substr(name, 8) + 0), 0) FROM sources WHERE name < 'b'", ())
        found: dict[str, str] = {}
        for kind, last in (("", chapter), ("a", int(change))):
            files = (self._book.file(source_path(f"{kind}{number}")) for number in count(last + 1))
            found |= {file.name: stamp_of(file.stat()) for file in takewhile(Path.exists, files)}
        return found

    def _changed_extras(self) -> set[str]:
        extras = (slot.path for slot in slots(self._book) if slot.kind == "extra")
        found = {(path, stamp_at(self._book.file(path))) for path in extras}
        return {path for path, _ in found.symmetric_difference(self._run("SELECT path, stamp FROM extras", ()))}

    def _take_in_extras(self) -> None:
        if changed := self._changed_extras():
            self._run("BEGIN IMMEDIATE", ())
            with self._connect():
                passages.index_extras(self._book, self._run, changed)

    def _compare(self) -> None:
        if self._indexed() != self._on_disk():
            with self._book.lock():
                self._catch_up()

    def _connect(self) -> Connection:
        if not self._connection:
            idle = self._book.idle.pop(self.file, None)
            if idle and idle.undisturbed():
                self._connection = idle
            else:
                self._connection = Connection(self._book.database(self.file), frugal=self._book.frugal)
        return self._connection

    def _run(self, sql: str, values: Sequence[object]) -> list[Any]:
        try:
            return self._connect().execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise_if_disk_refused(error, self.file)
            raise

    def _rebuild(self) -> None:
        with self._book.lock():
            self.close()
            discard(self._book.database(self.file))
            self._run("BEGIN", ())
            for statement in Path(__file__).with_name("tables.sql").read_text(encoding="utf-8").split(";"):
                self._run(statement, ())
            self._run(f"PRAGMA user_version = {VERSION}", ())
            self._run("COMMIT", ())
            try:
                self._catch_up()
                self._take_in_extras()
            except sqlite3.OperationalError as error:  # a full disk, most likely
                raise OSError(f"{self.file}: {error}") from None

    def _indexed(self) -> dict[str, str]:
        return dict(self._run("SELECT name, stamp FROM sources", ()))

    def _names(self) -> list[str]:
        folder = self._book.root / paths.SETTLEMENTS
        return _RECORD.findall("/".join(["", *os.listdir(folder), ""])) if folder.is_dir() else []  # noqa: PTH208

    def _on_disk(self) -> dict[str, str]:
        folder = f"{self._book.root / paths.SETTLEMENTS}{os.sep}"
        return {name: stamp_of(os.stat(folder + name)) for name in self._names()}  # noqa: PTH116

    def _catch_up(self) -> None:
        self._restamp(found := self._on_disk())
        indexed = self._indexed()
        changed = {name for name, stamp in indexed.items() if found.get(name) != stamp}
        # One chapter's new record is a rewrite. Anything more is a checkout, a backup or a copy.
        if len(changed) > 1 or any(name not in found or name.startswith("author") for name in changed):
            self._rebuild()
        else:
            self._take_in({name: stamp for name, stamp in found.items() if indexed.get(name) != stamp}, changed)

    def _restamp(self, found: dict[str, str]) -> None:
        """A copy or a checkout gives a new stamp to a record that is just as it was. After a `+` come other files'."""
        same = [
            (found[name], name)
            for name, stamp, digest in self._run("SELECT name, stamp, sha256 FROM sources", ())
            if found.get(name, stamp) != stamp
            and found[name].partition("+")[2] == stamp.partition("+")[2]
            and sha256(self._book.text(f"{paths.SETTLEMENTS}/{name}")) == digest
        ]
        if same:
            self._run("BEGIN IMMEDIATE", ())
            for values in same:
                self._run("UPDATE sources SET stamp = ? WHERE name = ?", values)
            self._run("COMMIT", ())

    def _take_in(self, stamps: dict[str, str], changed: set[str]) -> None:
        """Apply records. If one belongs before the last, go back to its moment and replay from there."""
        pending = [self._read(name) for name in stamps]
        if not pending:
            return
        self._run("BEGIN IMMEDIATE", ())
        try:
            first = min(pending, key=_order)
            later = self._run("SELECT since, name, stamp FROM sources WHERE since >= ?", (first[0],))
            if changed or any(_order(source) > _order(first) for source in later):
                self._go_back_to(first[0])
                pending += [self._read(name) for _, name, _ in later if name not in changed]
                stamps = {name: stamp for _, name, stamp in later} | stamps
            for moment, name, record, digest in sorted(pending, key=_order):
                self._apply(moment, name, record)
                self._run("INSERT INTO sources VALUES (?, ?, ?, ?)", (name, stamps[name], moment, digest))
            for (ended,) in self._run(f"SELECT id FROM rows WHERE until >= ? AND until < {FOREVER}", (first[0],)):
                self._connect().rows.pop(ended, None)
            self._run("COMMIT", ())
        except BaseException:
            self.close()  # which rolls back
            raise

    def _read(self, name: str) -> Source:
        path = f"{paths.SETTLEMENTS}/{name}"
        text = self._book.text(path)
        if name.startswith("chapter"):
            settlement = validate(Settlement, parse(text, path), path)
            return end_of(settlement.chapter), name, settlement, sha256(text)
        change = validate(AuthorDelta, parse(text, path), path)
        return (end_of if change.origin == "confirm" else start_of)(change.chapter), name, change, sha256(text)

    def _go_back_to(self, moment: int) -> None:
        self._connect().rows.clear()
        for table in ("row_terms", "link_terms", "links"):
            self._run(f"DELETE FROM {table} WHERE row >= (SELECT min(+id) FROM rows WHERE since >= ?)", (moment,))
        # The chapters' own text and summaries stay: they do not depend on what came before them.
        for table in ("sources", "rows", "names", "unconfirmed", "confirmed", "dismissed", "files", "reliances"):
            self._run(f"DELETE FROM {table} WHERE since >= ?", (moment,))
        for table in ("rows", "links", "names"):
            self._run(f"UPDATE {table} SET until = ? WHERE until BETWEEN ? AND ?", (FOREVER, moment, FOREVER - 1))

    def _apply(self, moment: int, name: str, record: Settlement | AuthorDelta) -> None:
        if isinstance(record, AuthorDelta):
            # A later version of the chapter has taken over those of its quoted changes that still stand.
            texts = self._run("SELECT sha256 FROM chapters WHERE since = ?", (moment,))
            items = [item for item in record.items if not (item.span and texts) or (item.span.text_sha256,) in texts]
            Fold(self._run, f"a{int(name[7:-5])}", moment).apply(items)
            for ref in record.confirms:
                self._run("INSERT INTO confirmed VALUES (?, ?)", (ref, moment))
            for path, file in record.files.items():
                values = (file.shelf, normalise(file.name), file.name, path, sha256(file.text), moment)
                self._run("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", values)
            return
        for complaint in record.dismissed:
            self._run("INSERT INTO dismissed VALUES (?, ?)", (complaint, moment))
        index_recaps(self._run, record.chapter, record.delta, replaced=bool(record.replaces))
        indexed = self._run("SELECT sha256, summary FROM chapters WHERE since = ?", (moment,))
        prose = None
        if record.delta.summary and indexed and indexed[0][0] == record.text_sha256:
            self._run("UPDATE chapters SET summary = ? WHERE since = ?", (record.delta.summary, moment))
        elif indexed != [(record.text_sha256, record.delta.summary)]:
            for digest, *_ in indexed:
                passages.unindex_chapter(
                    self._run, record.chapter, passages.settled_text(self._book, record.chapter, digest), digest
                )
            prose = passages.settled_text(self._book, record.chapter, record.text_sha256)
        self._apply_chapter(record.chapter, record.delta, record.unconfirmed, prose)

    def _apply_chapter(self, chapter: int, delta: Delta, unconfirmed: Sequence[Change], prose: Prose | None) -> None:
        moment = end_of(chapter)
        Fold(self._run, str(chapter), moment).apply(delta.items)
        for place, item in reliances(delta, State(self._run, moment)):
            assert item.span, "a reliance is a sentence's"
            values = (place, moment, item.span.paragraph, item.span.quote)
            self._run("INSERT INTO reliances VALUES (?, ?, ?, ?)", values)
        for item in unconfirmed:
            self._run(
                "INSERT INTO unconfirmed VALUES (?, ?, ?)", (f"{chapter}.{item.id}", moment, json.dumps(item.data()))
            )
        if prose:
            passages.index_chapter(self._run, chapter, prose, delta)


def _order(source: tuple[Any, ...]) -> tuple[int, bool, int, str]:
    """At one moment, the chapter comes before the author's changes, and those in the order they were made."""
    return source[0], source[1].startswith("author"), len(source[1]), source[1]
