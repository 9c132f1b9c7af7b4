"""The SQLite index of a book. It is disposable: whenever it is stale, missing or damaged, the files remake it."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from novel_store import paths
from novel_store.book import Book
from novel_store.memo import stamp_of
from novel_store.reading import parse, validate
from novel_store.story.names import fold
from novel_store.story.rows import FOREVER, end_of, start_of
from novel_store.story.state import State
from schemas.base import sha256
from schemas.settlement import AuthorDelta, Settlement

VERSION = 4
INDEX = f"{paths.SCRATCH}/index.sqlite"
LATEST = FOREVER - 1
_RECORD = re.compile(r"/((?:chapter-\d{3,9}|author-\d{4,9})\.json)(?=/)")

Source = tuple[int, str, Settlement | AuthorDelta, str]
"""A record's moment, its file's name, the record, and its hash."""


@contextmanager
def story(book: Book, moment: int = LATEST) -> Iterator[State]:
    """Story state at a moment, up to date with the files."""
    index = Index(book)
    try:
        index.refresh()
        yield State(index.query, moment)
    finally:
        index.close()


def discard_index(book: Book) -> None:
    for suffix in ("-journal", ""):
        (book.root / f"{INDEX}{suffix}").unlink(missing_ok=True)


class Index:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._connection: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def query(self, sql: str, values: Sequence[object]) -> list[Any]:
        try:
            return self._run(sql, values)
        except sqlite3.DatabaseError:
            self._rebuild()
            return self._run(sql, values)

    def refresh(self) -> None:
        """Every record is compared with its file once in a process. After that, new ones are looked for by name."""
        try:
            if self._run("PRAGMA user_version", ()) != [(VERSION,)]:
                self._rebuild()
            self._book.memo.get(INDEX, self.compare)
            if self._run("SELECT count(*) FROM sources", ()) != [(len(self._names()),)]:
                with self._book.lock():
                    self._catch_up(trusting=True)
        except sqlite3.DatabaseError:
            self._rebuild()

    def compare(self) -> None:
        if self._indexed() != self._on_disk({}):
            with self._book.lock():
                self._catch_up()

    def _run(self, sql: str, values: Sequence[object]) -> list[Any]:
        if not self._connection:
            (self._book.root / paths.SCRATCH).mkdir(exist_ok=True)
            self._connection = sqlite3.connect(self._book.root / INDEX, timeout=120, isolation_level=None)
            self._connection.execute("PRAGMA synchronous = OFF")
        return self._connection.execute(sql, values).fetchall()

    def _rebuild(self) -> None:
        with self._book.lock():
            self.close()
            discard_index(self._book)
            self._run("BEGIN", ())
            for statement in Path(__file__).with_name("tables.sql").read_text(encoding="utf-8").split(";"):
                self._run(statement, ())
            self._run(f"PRAGMA user_version = {VERSION}", ())
            self._run("COMMIT", ())
            try:
                self._catch_up()
            except sqlite3.OperationalError as error:  # a full disk, most likely
                raise OSError(f"{INDEX}: {error}") from None

    def _indexed(self) -> dict[str, str]:
        return dict(self._run("SELECT name, stamp FROM sources", ()))

    def _names(self) -> list[str]:
        folder = self._book.root / paths.SETTLEMENTS
        return _RECORD.findall("/".join(["", *os.listdir(folder), ""])) if folder.is_dir() else []  # noqa: PTH208

    def _on_disk(self, known: dict[str, str]) -> dict[str, str]:
        folder = f"{self._book.root / paths.SETTLEMENTS}{os.sep}"
        return {name: known.get(name) or stamp_of(os.stat(folder + name)) for name in self._names()}  # noqa: PTH116

    def _catch_up(self, *, trusting: bool = False) -> None:
        """Apply new records. If one belongs before the last, go back to its moment and replay from there."""
        indexed = self._indexed()
        found = self._on_disk(indexed if trusting else {})
        if any(found.get(name) != stamp for name, stamp in indexed.items()):
            self._rebuild()
            return
        pending = [self._read(name) for name in found.keys() - indexed.keys()]
        if not pending:
            return
        self._run("BEGIN IMMEDIATE", ())
        try:
            first = min(pending, key=_order)
            later = self._run("SELECT since, name FROM sources WHERE since >= ?", (first[0],))
            if any(_order(source) > _order(first) for source in later):
                self._go_back_to(first[0])
                pending += [self._read(name) for _, name in later]
            for moment, name, record, digest in sorted(pending, key=_order):
                self._apply(moment, name, record)
                self._run("INSERT INTO sources VALUES (?, ?, ?, ?)", (name, found[name], moment, digest))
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
        return (start_of if change.origin == "sync" else end_of)(change.chapter), name, change, sha256(text)

    def _go_back_to(self, moment: int) -> None:
        for table in ("row_terms", "link_terms", "links"):
            self._run(f"DELETE FROM {table} WHERE row >= (SELECT min(+id) FROM rows WHERE since >= ?)", (moment,))
        # The chapters' own text and summaries stay: they do not depend on what came before them.
        for table in ("sources", "rows", "names", "unconfirmed", "confirmed", "dismissed", "files"):
            self._run(f"DELETE FROM {table} WHERE since >= ?", (moment,))
        for table in ("rows", "links", "names"):
            self._run(f"UPDATE {table} SET until = ? WHERE until BETWEEN ? AND ?", (FOREVER, moment, FOREVER - 1))

    def _apply(self, moment: int, name: str, record: Settlement | AuthorDelta) -> None:
        # Imported here, since a question asked of an index that is up to date needs neither.
        from novel_store.story.fold import Fold
        from novel_store.story.passages import index_chapter

        if isinstance(record, AuthorDelta):
            Fold(self._run, f"a{int(name[7:-5])}", moment).apply(record.items)
            for ref in record.confirms:
                self._run("INSERT INTO confirmed VALUES (?, ?)", (ref, moment))
            for path, file in record.files.items():
                values = (file.shelf, fold(file.name), file.name, path, sha256(file.text), moment)
                self._run("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", values)
            return
        Fold(self._run, str(record.chapter), moment).apply(record.delta.items)
        for item in record.unconfirmed:
            self._run(
                "INSERT INTO unconfirmed VALUES (?, ?, ?)",
                (f"{record.chapter}.{item.id}", moment, json.dumps(item.data())),
            )
        for complaint in record.dismissed:
            self._run("INSERT INTO dismissed VALUES (?, ?)", (complaint, moment))
        if not self._run("SELECT 1 FROM chapters WHERE since = ?", (moment,)):
            index_chapter(self._run, self._book, record)


def _order(source: tuple[Any, ...]) -> tuple[int, bool, int, str]:
    """At one moment, the chapter comes before the author's changes, and those in the order they were made."""
    return source[0], source[1].startswith("author"), len(source[1]), source[1]
