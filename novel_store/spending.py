"""What a book has spent. The record of calls is the truth; a disposable table of their sums keeps asking quick."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from novel_store import paths
from novel_store.book import Book
from novel_store.calls import calls_of
from novel_store.databases import discard, raise_if_disk_refused
from novel_store.journal import current_run, runs_of
from schemas.workflow import READING, Target

_FILE = f"{paths.SCRATCH}/spending.sqlite"
_TABLES = """
CREATE TABLE IF NOT EXISTS counted (work TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS calls (work, chapter, role, model, batch, sent, received, cached, cost, ms);
CREATE INDEX IF NOT EXISTS calls_by_work ON calls (work);
"""
_SUMS = "count(*), total(sent), total(received), total(cached), sum(cost), count(*) - count(cost), total(ms)"


@dataclass(frozen=True)
class Spend:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = None
    unpriced_calls: int = 0
    seconds: float = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def spent(book: Book, *, batch: str | None = None) -> Spend:
    return spent_by(book, "''", batch=batch).get("", Spend())


def spent_by(book: Book, column: str, *, batch: str | None = None, chapters: range | None = None) -> dict[Any, Spend]:
    """`column` is `work`, `chapter`, `role` or `model`. Plans have no chapter, and readings have chapter 0."""
    where = "(?1 IS NULL OR batch = ?1) AND (?2 IS NULL OR chapter BETWEEN ?2 AND ?3)"
    values = (batch, *((chapters.start, chapters.stop - 1) if chapters is not None else (None, None)))
    rows = _ask(book, f"SELECT {column}, {_SUMS} FROM calls WHERE {where} GROUP BY 1", values)
    return {
        name: Spend(calls, int(sent), int(received), int(cached), cost and round(cost, 6), unpriced, ms / 1000)
        for name, calls, sent, received, cached, cost, unpriced, ms in rows
    }


def forget(book: Book, target: Target) -> None:
    """Have a chapter or a plan counted afresh, since it is being taken up again."""
    if book.has(_FILE):
        _ask(book, "DELETE FROM counted WHERE work = ?", (paths.work_id(target),))


def _ask(book: Book, sql: str, values: Sequence[object]) -> list[Any]:
    try:
        return _run(book, sql, values)
    except sqlite3.DatabaseError as error:
        raise_if_disk_refused(error, _FILE)
    discard(book.file(_FILE))
    try:
        return _run(book, sql, values)
    except sqlite3.OperationalError as error:
        raise OSError(f"{_FILE}: {error}") from None


def _run(book: Book, sql: str, values: Sequence[object]) -> list[Any]:
    (book.root / paths.SCRATCH).mkdir(exist_ok=True)
    with closing(sqlite3.connect(book.root / _FILE, timeout=120)) as database, database:
        database.executescript(f"PRAGMA synchronous = OFF; {_TABLES}")
        counted = {work for (work,) in database.execute("SELECT work FROM counted")}
        sittings = [f"{READING}/{run}" for run in runs_of(book, READING)]
        works = {*book.names("runs"), *sittings} - {READING} - counted
        _count(book, database, works, current_run(book, READING))
        return database.execute(sql, values).fetchall()


def _count(book: Book, database: sqlite3.Connection, works: Iterable[str], current_sitting: str) -> None:
    """What is still open may spend more, so it is counted again each time. A reading is counted by sittings."""
    for work in works:
        name, _, run = work.partition("/")
        if target := paths.target_of(name):
            closed = run < current_sitting if run else not book.has(paths.work_paths(target).marker)
            chapter = 0 if run else paths.chapter_of(work)
            rows = [
                (
                    work,
                    chapter,
                    c.role,
                    c.model,
                    c.batch,
                    r.input_tokens,
                    r.output_tokens,
                    r.cached_tokens,
                    r.cost,
                    c.latency_ms,
                )
                for c in calls_of(book, target, [run] if run else None)
                if (r := c.usage)
            ]
            database.execute("DELETE FROM calls WHERE work = ?", (work,))
            database.executemany("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            if closed:
                database.execute("INSERT OR IGNORE INTO counted VALUES (?)", (work,))
