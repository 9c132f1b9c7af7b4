"""The settled text, indexed: for search, for recall, and for noticing a sentence that has been used before."""

import json
import re
import sqlite3
from contextlib import suppress

from manuscripts.prose import HAN, Passage, Prose, estimate_tokens
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.story.habits import measure_habits
from novel_store.story.rows import end_of
from novel_store.story.state import Query, State
from schemas.base import sha256
from schemas.delta import Delta
from schemas.errors import InkgateError

_PARAGRAPHS = 1 << 20
_WORTH_NOTICING = 8
"""In tokens. Shorter sentences are bound to recur."""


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
    for paragraph in prose.paragraphs[: _PARAGRAPHS - 1]:
        values = (chapter * _PARAGRAPHS + paragraph.paragraph, _spaced(paragraph.text))
        query("INSERT INTO passages (passages, rowid, spaced) VALUES ('delete', ?, ?)", values)
    for table in ("chapters", "sentences"):
        query(f"DELETE FROM {table} WHERE since = ?", (end_of(chapter),))


def index_chapter(query: Query, chapter: int, prose: Prose, delta: Delta) -> None:
    moment, habits = end_of(chapter), json.dumps(measure_habits(prose), ensure_ascii=False)
    values = (moment, prose.title, delta.summary or _stand_in(prose, delta), habits, prose.sha256)
    query("INSERT INTO chapters VALUES (?, ?, ?, ?, ?)", values)
    for paragraph in prose.paragraphs[: _PARAGRAPHS - 1]:
        number = chapter * _PARAGRAPHS + paragraph.paragraph
        query("INSERT INTO passages (rowid, spaced) VALUES (?, ?)", (number, _spaced(paragraph.text)))
    keep_first = (
        "ON CONFLICT DO UPDATE SET since = excluded.since, paragraph = excluded.paragraph WHERE excluded.since < since"
    )
    if rows := ", ".join(f"({_hash(sentence)}, {moment}, {sentence.paragraph})" for sentence in _notable(prose)):
        query(f"INSERT INTO sentences VALUES {rows} {keep_first}", ())


def _stand_in(prose: Prose, delta: Delta) -> str:
    """For a summary that is missing: the approved events or, with none, how the chapter opens and ends."""
    events = [f"{item.subject} {item.action} {item.object}".strip() for item in delta.items if item.kind == "event"]
    return "; ".join(events) or " … ".join(passage.text for passage in prose.sentences[:2] + prose.sentences[2:][-2:])


def indexed_text(book: Book, state: State, chapter: int) -> Prose:
    known = state.query("SELECT sha256 FROM chapters WHERE since = ?", (end_of(chapter),))
    return settled_text(book, chapter, known[0][0]) if known else Prose("")


def paragraph_text(book: Book, state: State, chapter: int, paragraph: int) -> str:
    return next((p.text for p in indexed_text(book, state, chapter).paragraphs if p.paragraph == paragraph), "")


def find_passages(state: State, phrases: list[list[str]], limit: int, *, stems: bool = False) -> list[tuple[int, int]]:
    """The chapter and paragraph of the latest passages that have one phrase from each group."""
    end = '"*' if stems else '"'
    groups = [" OR ".join('"' + _spaced(phrase).replace('"', '""') + end for phrase in group) for group in phrases]
    sql = "SELECT rowid FROM passages WHERE passages MATCH ? AND rowid < ? ORDER BY rowid DESC LIMIT ?"
    found = state.query(
        sql, (" AND ".join(f"({group})" for group in groups), (state.moment + 1) // 2 * _PARAGRAPHS, limit)
    )
    return [divmod(number, _PARAGRAPHS) for (number,) in found]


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


def _spaced(text: str) -> str:
    return " ".join(" ".join(re.split(f"({HAN.pattern})", text.replace("\0", " "))).split())
