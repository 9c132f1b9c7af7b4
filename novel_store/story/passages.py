"""The settled text, indexed: for search, for recall, and for noticing a sentence that has been used before."""

import json
import sqlite3
from contextlib import suppress
from typing import TYPE_CHECKING

from manuscripts.prose import Passage, Prose, estimate_tokens
from novel_store.book.extras import slots
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.disk.cache import stamp_at
from novel_store.story.rows import end_of
from novel_store.story.state import Query, State
from schemas.base import sha256
from schemas.delta import Delta
from schemas.errors import InkgateError
from schemas.lazy import lazy_import

if TYPE_CHECKING:
    from novel_store.story import habits, pieces
else:
    habits = lazy_import("novel_store.story.habits")
    pieces = lazy_import("novel_store.story.pieces")

_WORTH_NOTICING = 8
"""In tokens. Shorter sentences are bound to recur."""


def is_blank(book: Book, chapter: int) -> bool:
    """Whether it is settled as a bare heading, as `insert` leaves it until it is written."""
    return book.is_settled(chapter) and book.has(book.archived(chapter)) and not settled_text(book, chapter).paragraphs


def blank_chapters(book: Book, state: State) -> list[int]:
    unsummed = state.query("SELECT since / 2 FROM chapters WHERE summary = ''", ())
    return [number for (number,) in unsummed if is_blank(book, number)]


def settled_text(book: Book, chapter: int, digest: str | None = None) -> Prose:
    """The text that is settled now, or the version with this hash. If that record is lost, the manuscript."""
    own, digest = chapter_paths(chapter), digest or book.settlement(chapter).text_sha256
    for path in (own.text(digest), own.manuscript):
        with suppress(InkgateError):
            return book.prose(path)
    return Prose("")


def unindex_chapter(query: Query, chapter: int, prose: Prose, digest: str) -> None:
    if prose.sha256 != digest:  # The search table can forget only words that it is told, so it is made afresh.
        raise sqlite3.DatabaseError("the text that was indexed is gone")
    pieces.unindex_text(query, chapter, prose)
    for table in ("chapters", "sentences"):
        query(f"DELETE FROM {table} WHERE since = ?", (end_of(chapter),))


def index_chapter(query: Query, chapter: int, prose: Prose, delta: Delta) -> None:
    moment, measured = end_of(chapter), json.dumps(habits.measure_habits(prose), ensure_ascii=False)
    values = (moment, prose.title, delta.summary or _stand_in(prose, delta), measured, prose.sha256)
    query("INSERT INTO chapters VALUES (?, ?, ?, ?, ?)", values)
    pieces.index_text(query, chapter, prose)
    keep_first = (
        "ON CONFLICT DO UPDATE SET since = excluded.since, paragraph = excluded.paragraph WHERE excluded.since < since"
    )
    if rows := ", ".join(f"({_hash(sentence)}, {moment}, {sentence.paragraph})" for sentence in _notable(prose)):
        query(f"INSERT INTO sentences VALUES {rows} {keep_first}", ())


def index_extras(book: Book, query: Query, changed: set[str]) -> None:
    """Forget those with these paths, and take in those of them that are there."""
    sql = "SELECT number, text FROM extras WHERE path IN (SELECT value FROM json_each(?))"
    for number, text in query(sql, (json.dumps(list(changed)),)):
        pieces.unindex_text(query, number, Prose(text))
        query("DELETE FROM extras WHERE number = ?", (number,))
    for slot in reversed(slots(book)):
        if slot.path in changed:
            stamp, prose = stamp_at(book.file(slot.path)), Prose("")
            with suppress(InkgateError, OSError):  # `diagnose` reports a file that cannot be read.
                prose = book.prose(slot.path)
            [(number,)] = query("SELECT coalesce(min(number), 0) - 1 FROM extras", ())
            query("INSERT INTO extras VALUES (?, ?, ?, ?, ?)", (number, slot.path, stamp, slot.after, prose.text))
            pieces.index_text(query, number, prose)


def _stand_in(prose: Prose, delta: Delta) -> str:
    """For a summary that is missing: the approved events or, with none, how the chapter opens and ends."""
    events = [f"{item.subject} {item.action} {item.object}".strip() for item in delta.items if item.kind == "event"]
    return "; ".join(events) or " … ".join(passage.text for passage in prose.sentences[:2] + prose.sentences[2:][-2:])


def indexed_text(book: Book, state: State, chapter: int) -> Prose:
    known = state.query("SELECT sha256 FROM chapters WHERE since = ?", (end_of(chapter),))
    return settled_text(book, chapter, known[0][0]) if known else Prose("")


def paragraph_text(book: Book, state: State, chapter: int, paragraph: int) -> str:
    return next((p.text for p in indexed_text(book, state, chapter).paragraphs if p.paragraph == paragraph), "")


def reused_sentences(state: State, prose: Prose) -> list[tuple[Passage, int, int]]:
    """Each sentence that an earlier chapter has word for word, with that chapter and paragraph."""
    hashed = [(sentence, _hash(sentence)) for sentence in _notable(prose)]
    sql = f"SELECT hash, since / 2, paragraph FROM sentences WHERE hash IN ({', '.join(str(h) for _, h in hashed)})"
    first = {digest: place for digest, *place in state.query(f"{sql} AND since <= ?", (state.moment,))}
    return [(sentence, first[digest][0], first[digest][1]) for sentence, digest in hashed if digest in first]


def _notable(prose: Prose) -> list[Passage]:
    return [sentence for sentence in prose.sentences if estimate_tokens(sentence.text) >= _WORTH_NOTICING]


def _hash(sentence: Passage) -> int:
    return int(sha256(sentence.text)[:15], 16)
