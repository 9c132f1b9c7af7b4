"""How far the graph has got. It is known by a hash of the records that it was made from."""

import platform
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.served_shelf import shelf_around
from novel_store.disk.cache import stamp_at
from novel_store.disk.files import to_json
from novel_store.live_graph import shape
from novel_store.story import index
from novel_store.story.state import State
from schemas.base import Record, digest, sha256
from schemas.errors import InkgateError
from schemas.user_config import Neo4j
from schemas.words import Words

LAST_SEEN = f"{paths.SCRATCH}/graph.json"


class Head(NamedTuple):
    """A moment, and the hash of every record up to it."""

    moment: int
    digest: str


EMPTY = Head(0, "")


def key_of(book: Book) -> str:
    """Two copies of a book are two books. One on a shelf is the same book on every machine."""
    machine = "" if shelf_around(book.root) or sys.platform == "darwin" else platform.node()  # macOS renames itself.
    return sha256(f"{machine}:{book.place}")[:10]


def head_at(state: State, moment: int) -> Head:
    """At the last moment up to this one that has a record."""
    records = "SELECT since, sha256 FROM sources WHERE since <= ? ORDER BY since, name"
    [(last, hashes)] = state.query(f"SELECT max(since), group_concat(sha256) FROM ({records})", (moment,))
    return Head(last, sha256(f"{shape.VERSION} {index.VERSION} {hashes}")) if hashes else EMPTY


class LastSeen(Record):
    """What the graph held when it was last reached, so that `status` need not ask it."""

    database: str
    head: Head = EMPTY
    records: str | None = None
    """The stamp of the book's records, if the graph then had them all."""
    trouble: Words | None = None


@dataclass(frozen=True)
class Lag:
    chapters: int
    """How many the graph lacks."""
    changes: bool
    """Whether it lacks, or has yet to forget, anything else: a card's edit, a rewrite, a rename."""
    trouble: Words | None

    def __bool__(self) -> bool:
        return bool(self.chapters or self.changes)


def last_seen(book: Book, settings: Neo4j) -> LastSeen:
    database = digest([key_of(book), settings.uri, settings.database, shape.VERSION, index.VERSION])
    with suppress(InkgateError):
        if (seen := book.read(LastSeen, LAST_SEEN)).database == database:
            return seen
    return LastSeen(database=database)


def remember(book: Book, settings: Neo4j, **changes: object) -> None:
    if (seen := (before := last_seen(book, settings)).model_copy(update=changes)) != before:
        Writer(book.root, "graph", [LAST_SEEN]).write(LAST_SEEN, to_json(seen.data()))


def records_stamp(book: Book) -> str:
    """A backup that is copied over the book leaves the records' folder as it was, but not the settings."""
    return " ".join(stamp_at(book.file(path)) for path in (paths.SETTLEMENTS, paths.SETTINGS))


def may_be_behind(book: Book, settings: Neo4j) -> bool:
    """Quick enough to ask of every book on a shelf, again and again."""
    return last_seen(book, settings).records != records_stamp(book)


def lag_of(book: Book, settings: Neo4j) -> Lag:
    seen = last_seen(book, settings)
    with index.story(book) as state:
        later = [name for (name,) in state.query("SELECT name FROM sources WHERE since > ?", (seen.head.moment,))]
        chapters = sum(name.startswith("chapter") for name in later)
        return Lag(chapters, chapters < len(later) or head_at(state, seen.head.moment) != seen.head, seen.trouble)
