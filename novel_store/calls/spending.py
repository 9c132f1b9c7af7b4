"""What each call was charged, and what a book has spent.

A call has a line in its run's file in `memory/spending/`, which outlasts `runs/`. Those charges are the truth; a
disposable table keeps asking quick.
"""

import re
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.disk.cache import stamp_at
from novel_store.disk.databases import discard, raise_if_disk_refused
from schemas.calls import Call
from schemas.workflow import READING, Target, is_question

CHARGES_FILE = rf"([a-z]+(?:-\d+)?)\.(\d{{6}}|{paths.INSTANT}-(?:\1|chapter-\d+))\.jsonl"
"""The name of a run's file, which holds the id of its work and its own."""

CACHED_WEIGHT = 0.1
OF_QUESTIONS = -1
"""In place of a chapter's number."""

_FILE = f"{paths.SCRATCH}/spending.sqlite"
_VERSION = 1
_TABLES = (
    "CREATE TABLE files (file TEXT PRIMARY KEY, work, run, stamp)",
    "CREATE INDEX files_by_work ON files (work)",
    "CREATE TABLE charges (file, chapter, role, model, batch, sent, received, cached, cost, ms)",
    "CREATE INDEX charges_by_file ON charges (file)",
    "CREATE INDEX charges_by_batch ON charges (batch)",
    "CREATE INDEX charges_by_chapter ON charges (chapter)",
    f"PRAGMA user_version = {_VERSION}",
)
_SUMS = "count(*), total(sent), total(received), total(cached), sum(cost), count(*) - count(cost), total(ms)"


def charges_name(target: Target, run: str) -> str:
    return f"{paths.work_id(target)}.{run}.jsonl"


def charged_run(name: str) -> tuple[Target, str] | None:
    match = re.fullmatch(CHARGES_FILE, name)
    return (target, match[2]) if match and (target := paths.target_of(match[1])) else None


def read_charges(book: Book, name: str) -> list[Call]:
    """Each is a call without its words. A line that is not one, such as a marker that git has left, is passed over."""
    calls = []
    for line in dict.fromkeys(_lines(book, name)):
        with suppress(ValidationError):
            calls.append(Call.model_validate_json(line))
    return calls


def add_charges(book: Book, target: Target, run: str, calls: dict[str, Call]) -> None:
    """`calls` is by the names of their records. One that is there already is not added twice."""
    name = charges_name(target, run)
    known = {_identity(charge) for charge in read_charges(book, name)}
    charges = (_without_words(key, call) for key, call in calls.items())
    if new := [each.model_dump_json(exclude_none=True).encode() for each in charges if _identity(each) not in known]:
        book.writer("call", target).write(f"{paths.SPENDING}/{name}", b"\n".join([*_lines(book, name), *new, b""]))


def _identity(charge: Call) -> tuple[str, str, int]:
    return charge.key, charge.at, charge.latency_ms


def _without_words(key: str, call: Call) -> Call:
    reply = call.reply and call.reply.model_copy(update={"text": ""})
    cause = call.failure and call.failure.partition(":")[0]
    return call.model_copy(update={"key": key, "reply": reply, "failure": cause})


def _lines(book: Book, name: str) -> list[bytes]:
    with suppress(FileNotFoundError):
        return book.file(f"{paths.SPENDING}/{name}").read_bytes().splitlines()
    return []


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

    @property
    def counted_tokens(self) -> int:
        return counted(self.input_tokens, self.output_tokens, self.cached_tokens)

    @property
    def cached_share(self) -> float:
        """Of the input."""
        return round(self.cached_tokens / max(1, self.input_tokens), 3)


def added(spends: list[Spend]) -> Spend | None:
    """None if there is nothing to add."""
    columns = (
        [each for each in column if each is not None]
        for column in zip(*(vars(s).values() for s in spends), strict=True)
    )
    sums: list[Any] = [sum(column) if column else None for column in columns]
    return Spend(*sums) if spends else None


def counted(sent: int, received: int, cached: int) -> int:
    """What counts against a limit on tokens: cached input for as little as providers charge for it."""
    return sent - cached + round(cached * CACHED_WEIGHT) + received


def spent(book: Book, *, batch: str | None = None) -> Spend:
    return spent_by(book, "''", batch=batch).get("", Spend())


def spent_by(book: Book, column: str, *, batch: str | None = None, chapters: range | None = None) -> dict[Any, Spend]:
    """`column` is `chapter`, `role`, `model` or `batch`. Readings have chapter 0; plans and removed ones, none."""
    where, values = ["1"], list[object]()
    if batch:
        where, values = [*where, "batch = ?"], [batch]
    if chapters is not None:
        where, values = [*where, "chapter BETWEEN ? AND ?"], [*values, chapters.start, chapters.stop - 1]
    rows = _ask(book, f"SELECT {column}, {_SUMS} FROM charges WHERE {' AND '.join(where)} GROUP BY 1", values)
    return {
        name: Spend(calls, int(sent), int(received), int(cached), cost and round(cost, 6), unpriced, ms / 1000)
        for name, calls, sent, received, cached, cost, unpriced, ms in rows
    }


def charges_of(book: Book, target: Target, *, after: str = "") -> list[Call]:
    """The calls of a chapter or a plan, without their words, whether or not their runs are still there."""
    files = _ask(book, "SELECT file FROM files WHERE work = ? AND run > ? ORDER BY run", (paths.work_id(target), after))
    return [charge for (name,) in files for charge in read_charges(book, name)]


def _ask(book: Book, sql: str, values: Sequence[object]) -> list[Any]:
    try:
        return _run(book, sql, values)
    except sqlite3.DatabaseError as error:
        raise_if_disk_refused(error, _FILE)
    discard(book.database(_FILE))
    try:
        return _run(book, sql, values)
    except sqlite3.OperationalError as error:
        raise OSError(f"{_FILE}: {error}") from None


def _run(book: Book, sql: str, values: Sequence[object]) -> list[Any]:
    (file := book.database(_FILE)).parent.mkdir(exist_ok=True)
    try:
        with closing(sqlite3.connect(file, timeout=120)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            # The files are read under the lock, so nobody can store an older count over a newer one.
            database.execute("BEGIN IMMEDIATE")
            if database.execute("PRAGMA user_version").fetchone() != (_VERSION,):
                book.charges.forget()
                for statement in _TABLES:
                    database.execute(statement)
            written = book.charges.changes()
            _count(book, database, _changed(book, database) if written is None else written)
            return database.execute(sql, values).fetchall()
    except BaseException:
        book.charges.forget()
        raise


def _changed(book: Book, database: sqlite3.Connection) -> set[str]:
    counted, folder = dict(database.execute("SELECT file, stamp FROM files")), book.file(paths.SPENDING)
    found = {name: stamp_at(folder / name) for name in book.names(paths.SPENDING, CHARGES_FILE)}
    return {name for name, _ in counted.items() ^ found.items()}


def _count(book: Book, database: sqlite3.Connection, names: Iterable[str]) -> None:
    for name in names:
        for table in ("files", "charges"):
            database.execute(f"DELETE FROM {table} WHERE file = ?", (name,))
        if (whose := re.fullmatch(CHARGES_FILE, name)) and (stamp := stamp_at(book.file(paths.SPENDING) / name)):
            work, run = whose.groups()
            chapter = 0 if work == READING else OF_QUESTIONS if is_question(work) else paths.chapter_of(work)
            database.execute("INSERT INTO files VALUES (?, ?, ?, ?)", (name, work, run, stamp))
            for call in read_charges(book, name):
                if usage := call.usage:
                    tokens = usage.input_tokens, usage.output_tokens, usage.cached_tokens
                    row = name, chapter, call.role, call.model, call.batch, *tokens, usage.cost, call.latency_ms
                    database.execute("INSERT INTO charges VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
