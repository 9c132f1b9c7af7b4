"""The search index. A chapter or an extra is cut into pieces of a sentence or two, and each is found by its terms.

The index holds no chapter's text, only where each piece lies in it. An extra is numbered below zero.
"""

import json
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from manuscripts.prose import HAN, Prose, estimate_tokens
from novel_store.story.search_terms import search_terms
from novel_store.story.state import Query
from novel_store.story.subjects import likely_names

PIECES = 1 << 12
"""A piece's id is its text's number times this, plus its place in the text. Small steps make a small index."""
_LEAST_TOKENS = 24
_CLAUSE = re.compile(r"\S.{0,160}?(?:[，；：,;:]+[”’\"」』]*|$)|\S.{0,160}(?=\s)|\S{1,160}")


class Piece(NamedTuple):
    start: int
    end: int
    first_paragraph: int
    last_paragraph: int


class Layout(NamedTuple):
    pieces: list[Piece]
    names: list[str]
    """The words that the text seems to use as names."""


def cut(prose: Prose) -> list[Piece]:
    """A piece ends with a sentence or, if that is long in coming, with a clause."""
    least = max(_LEAST_TOKENS, 2 * estimate_tokens(prose.text) // PIECES)
    pieces: list[Piece] = []
    start, first = -1, 0
    for sentence in prose.sentences:
        for clause in _CLAUSE.finditer(sentence.text):
            if start < 0:
                start, first = sentence.start + clause.start(), sentence.paragraph
            end, rest = sentence.start + clause.end(), sentence.text[clause.end() : clause.end() + 4 * least]
            if estimate_tokens(prose.text[start:end]) >= least and not 0 < estimate_tokens(rest) < least / 2:
                pieces.append(Piece(start, end, first, sentence.paragraph))
                start = -1
    return pieces if start < 0 else [*pieces, Piece(start, prose.sentences[-1].end, first, len(prose.paragraphs))]


def index_text(query: Query, number: int, prose: Prose) -> None:
    pieces = cut(prose)
    sql = "INSERT INTO pieces (rowid, terms) SELECT ? + key, value FROM json_each(?)"
    query(sql, (number * PIECES, json.dumps(list(_terms(prose, pieces)), ensure_ascii=False)))
    layout = json.dumps([pieces, likely_names(prose.body)], ensure_ascii=False, separators=(",", ":"))
    query("INSERT INTO layouts VALUES (?, ?)", (number, zlib.compress(layout.encode())))


def unindex_text(query: Query, number: int, prose: Prose) -> None:
    """The table can forget only terms that it is told, so this must be the very text that was indexed."""
    sql = "INSERT INTO pieces (pieces, rowid, terms) SELECT 'delete', ? + key, value FROM json_each(?)"
    query(sql, (number * PIECES, json.dumps(list(_terms(prose, layout_of(query, number).pieces)))))
    query("DELETE FROM layouts WHERE number = ?", (number,))


def layout_of(query: Query, number: int) -> Layout:
    stored = query("SELECT layout FROM layouts WHERE number = ?", (number,))
    pieces, names = json.loads(zlib.decompress(stored[0][0])) if stored else ([], [])
    return Layout(list(map(Piece._make, pieces)), names)


def all_of(terms: list[str]) -> str:
    """An expression for `matching`. A term has only letters and digits, so quotes make it plain text."""
    return "(" + " AND ".join(f'"{term}"' for term in terms) + ")"


def matching(query: Query, expression: str, texts: range, most: int = -1) -> list[int]:
    """The ids of the first pieces of these texts that match."""
    first = "SELECT rowid FROM pieces(?) WHERE rowid >= ? AND rowid < ? ORDER BY rowid LIMIT ?"
    values = (expression, texts.start * PIECES, texts.stop * PIECES, most)
    found: list[int] = json.loads(query(f"SELECT json_group_array(rowid) FROM ({first})", values)[0][0])
    return found


def _terms(prose: Prose, pieces: list[Piece]) -> Iterator[str]:
    for start, end, *__ in pieces:
        straddled = HAN.match(prose.text, end - 1)  # In a text with no punctuation, a word may lie across the cut.
        yield " ".join(dict.fromkeys(search_terms(prose.text[start : end + bool(straddled)])))
