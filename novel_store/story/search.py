"""Reading what the search index finds, and finding the paragraphs that have some very words."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from manuscripts.prose import Passage, Prose
from novel_store.book.folder import Book
from novel_store.disk.cache import Cache
from novel_store.story.passages import indexed_text
from novel_store.story.pieces import PIECES, Layout, Piece, all_of, cut, layout_of, matching
from novel_store.story.rows import FOREVER, end_of
from novel_store.story.search_terms import spaced, telling_terms
from novel_store.story.state import State

_MOST_TERMS = 4
"""Of a phrase. So many leave few paragraphs to be read."""
_WIDE_GAP = 16
"""In chapters. Reading a common term's pieces across so many costs as much as another query."""
FIRST_PIECES = 300


class Text(NamedTuple):
    chapter: int
    """For an extra, the chapter that it follows."""
    extra: str
    """An extra's title."""
    prose: Prose
    layout: Layout
    path: str = ""
    """An extra's file."""


def read_text(book: Book, state: State, number: int) -> Text:
    def read() -> Text:
        layout = _layout(state, number)
        for follows, path, text in state.query("SELECT follows, path, text FROM extras WHERE number = ?", (number,)):
            return Text(follows, Prose(text).title or path, Prose(text), layout, path)
        prose = indexed_text(book, state, number)
        intact = state.query("SELECT sha256 FROM chapters WHERE since = ?", (end_of(number),)) == [(prose.sha256,)]
        return Text(number, "", prose, layout if intact else Layout(cut(prose), layout.names))

    return state.cache.get("texts", lambda: Cache(64)).get(number, read)


def _layout(state: State, number: int) -> Layout:
    return state.cache.get("layouts", lambda: Cache(256)).get(number, lambda: layout_of(state.query, number))


def first_pieces(state: State, expression: str) -> list[int]:
    """The first few in the whole index that match. One chapter's searches ask for much the same terms."""
    known = state.cache.get("first pieces", lambda: Cache(1024))
    return known.get(expression, lambda: matching(state.query, expression, range(-FOREVER, FOREVER), FIRST_PIECES))


def first_unread(state: State) -> int:
    """The chapter after the last that the story has reached."""
    [(last,)] = state.query("SELECT coalesce(max(since) / 2, 0) FROM chapters WHERE since <= ?", (state.moment,))
    return int(last) + 1


def later_extras(state: State, before: int) -> set[int]:
    """The numbers of those that a reader has not reached when this chapter begins."""
    return {number for (number,) in state.query("SELECT number FROM extras WHERE follows >= ?", (before,))}


def spellings(state: State, word: str) -> list[str]:
    """A word and, if it is a name, its aliases."""
    entity = state.resolve(word)
    return [word, *(name for name, owner in state.names if owner == entity and name != word)] if entity else [word]


def find_passages(
    book: Book, state: State, phrases: list[list[str]], *, after: int | None = None
) -> Iterator[tuple[Text, Passage]]:
    """The paragraphs that have one phrase from each group: the latest first, and those of extras last.

    With `after`, only later chapters are searched.
    """
    before, sought = first_unread(state), [[spaced(phrase) for phrase in group] for group in phrases]
    conditions = _worth_asking(state, [condition for group in phrases for condition in sorted(_conditions(group))])
    stretches = _going_back((after or 0) + 1, before)
    if after is None:
        stretches.append(range(state.query("SELECT coalesce(min(number), 0) FROM extras", ())[0][0], 0))
    unread = later_extras(state, before)
    for numbers in stretches:
        for number, likely in _likely_paragraphs(state, conditions, numbers):
            if likely and number not in unread:
                text = read_text(book, state, number)
                for paragraph in reversed(text.prose.paragraphs):
                    if paragraph.paragraph in likely and _has(spaced(paragraph.text), sought):
                        yield text, paragraph


def paragraphs_having(prose: Prose, phrases: list[list[str]]) -> list[Passage]:
    """The same for one text that is not in the index."""
    sought = [[spaced(phrase) for phrase in group] for group in phrases]
    return [paragraph for paragraph in reversed(prose.paragraphs) if _has(spaced(paragraph.text), sought)]


def _conditions(phrases: list[str]) -> set[str]:
    """Expressions that a paragraph with any of these phrases matches. There are none for a word such as "the"."""
    terms = [telling_terms(phrase) for phrase in phrases]
    places = range(_MOST_TERMS if all(terms) else 0)
    return {" OR ".join(all_of([each[place % len(each)]]) for each in terms) for place in places}


def _worth_asking(state: State, conditions: list[str]) -> list[str]:
    """The rarest first, so that a hero's name is looked for only in the few chapters that have the other's.

    Of those that begin with the same pieces, as the halves of one name do, a second would rule out little more.
    """
    distinct = {tuple(first_pieces(state, condition)): condition for condition in conditions}
    return [distinct[first] for first in sorted(distinct, key=lambda first: (len(first), -max(first, default=0)))]


def _going_back(first: int, before: int) -> list[range]:
    """The chapters in ever longer stretches, so that one who wants only the latest does not pay for the whole book."""
    stretches, length = [], 4
    while before > first:
        stretches.append(range(max(first, before - length), before))
        before, length = before - length, 4 * length
    return stretches


def _likely_paragraphs(state: State, conditions: list[str], numbers: range) -> Iterator[tuple[int, set[int]]]:
    """Each text, the last first, with those of its paragraphs that lie in a piece for every condition."""
    texts, found = list(numbers), list[list[int]]()
    for condition in conditions:
        if len(ids := first_pieces(state, condition)) == FIRST_PIECES:  # Otherwise those are all that there are.
            ids = [piece for run in _runs(texts) for piece in matching(state.query, condition, run)]
        found.append(ids)
        texts = sorted({piece // PIECES for piece in ids}.intersection(texts))
    for number in reversed(texts):
        pieces, first = _layout(state, number).pieces, number * PIECES
        within = (ids[bisect_left(ids, first) : bisect_left(ids, first + len(pieces))] for ids in found)
        having = (_paragraphs(pieces[piece - first] for piece in ids) for ids in within)
        yield number, set.intersection(*having) if found else _paragraphs(pieces)


def _runs(numbers: list[int]) -> list[range]:
    """Ranges that cover these numbers, which are in order, and leave out the wide gaps between them."""
    runs: list[range] = []
    for number in numbers:
        is_near = runs and number - runs[-1].stop < _WIDE_GAP
        runs.append(range(runs.pop().start if is_near else number, number + 1))
    return runs


def _paragraphs(pieces: Iterable[Piece]) -> set[int]:
    return {number for piece in pieces for number in range(piece.first_paragraph, piece.last_paragraph + 1)}


def _has(text: str, phrases: list[list[str]]) -> bool:
    return all(any(phrase in text for phrase in group) for group in phrases)
