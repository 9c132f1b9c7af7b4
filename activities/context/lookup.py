"""Looking a question up in the earlier chapters' own sentences, which hold much that no archivist records."""

from dataclasses import dataclass, replace

from manuscripts.prose import Passage, Prose, estimate_tokens
from novel_store.book.folder import Book
from novel_store.story.passages import indexed_text
from novel_store.story.pieces import PIECES, Piece
from novel_store.story.ranking import ranked_pieces
from novel_store.story.rows import start_of
from novel_store.story.search import Text, first_unread, later_extras, read_text, spellings
from novel_store.story.search_terms import search_terms
from novel_store.story.state import State
from novel_store.story.subjects import leaves_unnamed

_NEARLY_AS_GOOD = 0.85
_PIECES_BACK = 16
"""How far back a name is looked for."""
_SHORTEST, _LONGEST = 16, 90
"""The tokens around a quote. A short sentence needs its neighbour, to say who speaks or what "it" is."""


@dataclass(frozen=True)
class Excerpt:
    chapter: int
    """For an extra, the chapter that it follows: 0 for a prologue."""
    paragraph: int
    """The one with the words that were looked for. Short paragraphs on either side may be in the text too."""
    start: int
    text: str
    lead_in: str = ""
    """If the text says only "he", the nearest earlier sentence that names someone. It is a clue, and no more."""
    extra: str = ""
    """The title of the extra that it is from, if it is from no chapter."""
    path: str = ""
    """That extra's file."""

    @property
    def shown(self) -> str:
        """What a model reads. `text` alone is the chapter's own run of words, for quoting."""
        text = f"{self.lead_in} […] {self.text}" if self.lead_in else self.text
        return " ".join((f"[{self.extra}] {text}" if self.extra else text).split())

    def overlaps(self, other: "Excerpt") -> bool:
        ends = self.start + len(self.text), other.start + len(other.text)
        return (self.chapter, self.extra) == (other.chapter, other.extra) and max(self.start, other.start) < min(ends)

    def without(self, other: "Excerpt") -> "Excerpt":
        """Less the beginning or the end that the other has too. No text is left if it has all."""
        if not self.overlaps(other):
            return self
        head, tail = (
            self.text[: max(0, other.start - self.start)],
            self.text[other.start + len(other.text) - self.start :],
        )
        if head and tail:
            return self
        start = self.start if head else self.start + len(self.text) - len(tail.lstrip())
        return replace(self, start=start, text=(head or tail).strip())


def look_up(book: Book, state: State, words: list[str], limit: int, before: int | None = None) -> list[Excerpt]:
    """The passages that have the most, and the rarest, of the words. A name also finds its aliases.

    With `before`, only the chapters before that one are searched.
    """
    before = first_unread(state if before is None else state.at(min(state.moment, start_of(before))))
    sought, unread = [spellings(state, word) for word in words], later_extras(state, before)
    ranked = [scored for scored in ranked_pieces(state, sought, before) if scored[0] // PIECES not in unread]
    names = [name for group in sought if state.resolve(group[0]) for name in group]
    terms = {term for group in sought for spelling in group for term in search_terms(spelling)}
    places = (divmod(piece, PIECES) for piece in _chosen(ranked, limit))
    excerpts = (_excerpt(read_text(book, state, number), place, names, terms) for number, place in places)
    return [excerpt for excerpt in excerpts if excerpt]


def _chosen(ranked: list[tuple[int, float]], limit: int) -> list[int]:
    """The best, none twice. Second comes the earliest that is nearly as good, which later mentions would crowd out."""
    pieces = [piece for piece, __ in ranked]
    if ranked:
        pieces.insert(1, min(piece for piece, score in ranked if score >= _NEARLY_AS_GOOD * ranked[0][1]))
    chosen: list[int] = []
    taken: set[int] = set()
    for piece in pieces:
        if len(chosen) < limit and piece not in taken:
            chosen.append(piece)
            taken.update(range(piece - 2, piece + 3))
    return chosen


def _excerpt(text: Text, place: int, names: list[str], terms: set[str]) -> Excerpt | None:
    """A piece with the one on either side, since the detail may stand next to the words that found it."""
    pieces, whole, first = text.layout.pieces, text.prose.text, max(0, place - 1)
    if place >= len(pieces):
        return None
    start, end = pieces[first].start, pieces[min(place + 1, len(pieces) - 1)].end
    names = names + text.layout.names
    unnamed = leaves_unnamed(whole[start : pieces[place].end], names)
    lead_in = _last_naming(whole, pieces[max(0, first - _PIECES_BACK) : first], names) if unnamed else ""
    paragraph = _paragraph(text.prose, pieces[place], terms)
    return Excerpt(text.chapter, paragraph, start, whole[start:end], lead_in, text.extra, text.path)


def _paragraph(prose: Prose, piece: Piece, terms: set[str]) -> int:
    """Of those that a piece lies in, the one where it has the most terms."""
    if piece.first_paragraph == piece.last_paragraph:
        return piece.first_paragraph
    lines = [line for line in prose.text[piece.start : piece.end].split("\n") if line]
    counts = [len(terms.intersection(search_terms(line))) for line in lines]
    return piece.first_paragraph + counts.index(max(counts))


def _last_naming(whole: str, pieces: list[Piece], names: list[str]) -> str:
    for piece in reversed(pieces):
        if any(name in whole[piece.start : piece.end] for name in names):
            sentences = Prose(whole[piece.start : piece.end]).sentences
            return next((each.text for each in reversed(sentences) if any(name in each.text for name in names)), "")
    return ""


def source_of(book: Book, state: State, chapter: int, paragraph: int, quote: str) -> Excerpt | None:
    """The sentence that a fact's quote is from."""
    prose = indexed_text(book, state, chapter)
    for passage in prose.paragraphs[paragraph - 1 : paragraph] if paragraph else ():
        at = passage.start + max(0, passage.text.find(quote)) + len(quote) // 2
        sentences = [sentence for sentence in prose.sentences if sentence.paragraph == paragraph]
        return excerpt_around(prose, chapter, next((each for each in sentences if each.end > at), sentences[-1]))
    return None


def excerpt_around(prose: Prose, chapter: int, sentence: Passage) -> Excerpt:
    start, end = sentence.start, sentence.end
    others = (each for each in prose.sentences if each.paragraph == sentence.paragraph and each is not sentence)
    for other in sorted(others, key=lambda each: max(each.start - sentence.end, sentence.start - each.end)):
        wider = min(start, other.start), max(end, other.end)
        if estimate_tokens(prose.text[start:end]) < _SHORTEST and estimate_tokens(prose.text[slice(*wider)]) < _LONGEST:
            start, end = wider
    return Excerpt(chapter, sentence.paragraph, start, prose.text[start:end])
