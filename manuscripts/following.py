"""Following a passage from one version of a text to the next, where it may have been moved or lightly edited.

A place in the new text is taken only if its surroundings vouch for it, no other place fits as well, and looking back
from it leads to the passage again. The last keeps a phrase that was cut from passing for its twin, which stayed.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from rapidfuzz import process
from rapidfuzz.distance import Indel, LCSseq, Postfix, Prefix

from manuscripts.prose import Prose
from schemas.selection import Extent

_TOKEN = re.compile(r"[0-9A-Za-zÀ-ɏЀ-ӿ]+|\S")
"""A word of an alphabet, or one character of any other script."""
_BREAK = "\n"
_NEAR = 30
"""How many tokens on either side tell one occurrence from another."""
_EVIDENCE = 14
"""A shorter passage must bring some of its surroundings with it, to make up so many tokens."""
_OWN_SENTENCE = 28
"""In bytes. An unchanged sentence of this length vouches for the words in it, wherever it has gone."""
_SAME_SENTENCE = 0.6
"""The share of the shorter that two sentences must have in common, since one may have been joined to another."""
_ALIKE = 0.7
_PLACES_TRIED = 5

T = TypeVar("T")


class _Span(NamedTuple):
    """Of tokens."""

    start: int
    end: int


class _Text:
    def __init__(self, prose: Prose) -> None:
        self.prose = prose
        self.tokens, self.starts, self.breaks = [_BREAK], [-1], [0]
        for paragraph in prose.paragraphs:
            found = list(_TOKEN.finditer(paragraph.text))
            self.tokens += [*(token[0].lower() for token in found), _BREAK]
            self.starts += [*(paragraph.start + token.start() for token in found), paragraph.end]
            self.breaks.append(len(self.tokens) - 1)
        self.paragraphs = [_Span(start + 1, end) for start, end in zip(self.breaks, self.breaks[1:], strict=False)]
        self.paragraph_tokens = [tuple(self.of(span)) for span in self.paragraphs]
        self.places_of, self.numbers_of = _positions(self.tokens), _positions(self.paragraph_tokens)
        """Where each token stands, and each paragraph."""

    def of(self, span: _Span) -> list[str]:
        return self.tokens[max(0, span.start) : span.end]

    def span(self, extent: Extent) -> _Span:
        return _Span(bisect_right(self.starts, extent.start) - 1, bisect_left(self.starts, extent.end))

    def extent(self, span: _Span) -> Extent:
        last = _TOKEN.match(self.prose.text, self.starts[span.end - 1])
        assert last, "no span ends with a break"
        return Extent(start=self.starts[span.start], end=last.end())

    def paragraphs_of(self, span: _Span) -> range:
        return range(bisect_left(self.breaks, span.start) - 1, bisect_left(self.breaks, span.end))

    def sides(self, span: _Span) -> tuple[list[str], list[str]]:
        """What is near it in its own paragraphs."""
        own = self.paragraphs_of(span)
        first, last = max(self.breaks[own.start], span.start - _NEAR), min(self.breaks[own.stop] + 1, span.end + _NEAR)
        return self.tokens[first : span.start], self.tokens[span.end : last]

    def sentences(self, span: _Span) -> list[str]:
        """The tokens of those that it touches."""
        own, sentences = self.extent(span), self.prose.sentences
        first = sentences[bisect_right(sentences, own.start, key=lambda each: each.end)]
        last = sentences[bisect_left(sentences, own.end, key=lambda each: each.start) - 1]
        return self.of(self.span(Extent(start=first.start, end=last.end)))


def _positions(items: Sequence[T]) -> dict[T, list[int]]:
    found = defaultdict[T, list[int]](list)
    for at, item in enumerate(items):
        found[item].append(at)
    return dict(found)


def follow(before: Prose, passage: Extent, after: Prose) -> Extent | None:
    """Where the passage is now. None if it is gone, or if there is no telling."""
    if before.sha256 == after.sha256:
        return passage
    old, new = _text(before.text), _text(after.text)
    span = old.span(passage)
    if not (old.of(span) and _BREAK not in (old.tokens[span.start], old.tokens[span.end - 1])):
        return None
    if not (found := _counterpart(old, span, new)):
        return None
    was, now = old.extent(span), new.extent(found)
    if before.text[was.start : was.end] != after.text[now.start : now.end]:
        return now
    # Only a part of a word may have been selected.
    return Extent(start=now.start + passage.start - was.start, end=now.end + passage.end - was.end)


@lru_cache(maxsize=16)
def _text(text: str) -> _Text:
    return _Text(Prose(text))


@lru_cache(maxsize=2048)
def _counterpart(old: _Text, span: _Span, new: _Text) -> _Span | None:
    if place := _in_unchanged_paragraph(old, span, new):
        return place
    places = _ranked(old, span, new)
    for fit, place in places[:_PLACES_TRIED]:
        leads_back = _is_alone(back := _ranked(new, place, old)) and _overlap(back[0][1], span)
        if leads_back and _is_vouched_for(old, span, new, place):
            twins = any(other_fit == fit and not _overlap(other, place) for other_fit, other in places)
            return None if twins else place
    return None


def _in_unchanged_paragraph(old: _Text, span: _Span, new: _Text) -> _Span | None:
    """Most passages are: in one that each text has once, and that is long enough to vouch for them."""
    number, *more = old.paragraphs_of(span)
    tokens = old.paragraph_tokens[number]
    if more or len(tokens) < _EVIDENCE or not len(old.numbers_of[tokens]) == len(new.numbers_of.get(tokens, ())) == 1:
        return None
    shift = new.paragraphs[new.numbers_of[tokens][0]].start - old.paragraphs[number].start
    return _Span(span.start + shift, span.end + shift)


Fit = tuple[int, int]
"""How much of a passage and of its paragraph a place has; and then how many of the paragraphs around it."""


def _ranked(old: _Text, span: _Span, new: _Text) -> list[tuple[Fit, _Span]]:
    words, (left, right), own = old.of(span), old.sides(span), old.paragraphs_of(span)

    def fit(place: _Span) -> Fit:
        (behind, ahead), others = new.sides(place), new.paragraphs_of(place)
        unbroken = Postfix.similarity(left, behind) + Prefix.similarity(right, ahead)
        shared = LCSseq.similarity(left, behind) + LCSseq.similarity(right, ahead)
        beside = _same_paragraphs(old, own[0], new, others[0], -1) + _same_paragraphs(old, own[-1], new, others[-1], 1)
        return 2 * LCSseq.similarity(words, new.of(place)) + unbroken + shared, beside

    exact = list(_occurrences(words, new))
    places = {*exact, *(place for place in _edited(old, span, new) if not any(_overlap(place, at) for at in exact))}
    return sorted(((fit(place), place) for place in places), reverse=True)


@lru_cache(maxsize=2**16)
def _same_paragraphs(old: _Text, number: int, new: _Text, other: int, step: int) -> int:
    """Of the two next to each on one side, so that one of several like lines of dialogue is known by its place."""
    pairs = ((number + step * far, other + step * far) for far in (1, 2))
    inside = ((a, b) for a, b in pairs if 0 <= a < len(old.paragraphs) and 0 <= b < len(new.paragraphs))
    return sum(_are_alike(old.paragraph_tokens[a], new.paragraph_tokens[b]) for a, b in inside)


def _occurrences(words: list[str], text: _Text) -> Iterator[_Span]:
    starts = text.places_of.get(words[0], ())
    return (span for at in starts if text.of(span := _Span(at, at + len(words))) == words)


@lru_cache(maxsize=64)
def _runs(text: _Text, more: int) -> dict[_Span, list[str]]:
    """The tokens of each paragraph, with so many more that come after it."""
    spans = (_Span(a.start, b.end) for a, b in zip(text.paragraphs, text.paragraphs[more:], strict=False))
    return {span: text.of(span) for span in spans}


@lru_cache(maxsize=1024)
def _alignments(old: _Text, own: range, new: _Text) -> list[tuple[_Span, list[int], list[int]]]:
    """The runs of paragraphs that are most like these; and of the tokens that each kept, the old and the new places."""
    whole = _Span(old.paragraphs[own[0]].start, old.paragraphs[own[-1]].end)
    more = range(max(0, len(own) - 2), len(own) + 1)  # A paragraph may have been split, added or cut.
    tokens, runs, found = old.of(whole), {run: each for n in more for run, each in _runs(new, n).items()}, []
    for *__, run in process.extract(tokens, runs, scorer=Indel.normalized_similarity, limit=_PLACES_TRIED):
        blocks = Indel.opcodes(tokens, new.of(run)).as_matching_blocks()
        kept = {whole.start + block.a + at: run.start + block.b + at for block in blocks for at in range(block.size)}
        found.append((run, list(kept), list(kept.values())))
    return found


def _edited(old: _Text, span: _Span, new: _Text) -> Iterator[_Span]:
    """What stands in its place in the paragraphs that are most like its own, if it is still much the same words."""
    for run, was, now in _alignments(old, old.paragraphs_of(span), new):
        first, last = bisect_left(was, span.start), bisect_left(was, span.end)
        starts, ends = set(now[first:last][:1]), set(now[first:last][-1:])
        # A word at its edge may be the very one that was changed.
        if span.start not in was[first:last]:
            starts.add(now[first - 1] + 1 if first else run.start)
        if span.end - 1 not in was[first:last]:
            ends.add((now[last] if last < len(now) else run.end) - 1)
        places = (
            _Span(a, b + 1) for a in starts for b in ends if a <= b and _BREAK not in (new.tokens[a], new.tokens[b])
        )
        alike = [place for place in places if _are_alike(" ".join(old.of(span)), " ".join(new.of(place)))]
        yield from sorted(alike, key=lambda place: abs(len(new.of(place)) - len(old.of(span))))[:1]


def _is_vouched_for(old: _Text, span: _Span, new: _Text, place: _Span) -> bool:
    was, now = old.sentences(span), new.sentences(place)
    if was == now and len(" ".join(was).encode()) >= _OWN_SENTENCE:
        return True
    if LCSseq.similarity(was, now) < _SAME_SENTENCE * min(len(was), len(now)):
        return False
    lacking = max(0, _EVIDENCE - (span.end - span.start))
    for left, right in {(lacking, 0), (lacking // 2, lacking - lacking // 2), (0, lacking)}:
        was, now = (text.of(_Span(at.start - left, at.end + right)) for text, at in ((old, span), (new, place)))
        if len(was) >= min(_EVIDENCE, len(old.tokens)) and _are_alike(was, now):
            return True
    return False


def _are_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    return Indel.normalized_similarity(one, other) >= _ALIKE


def _is_alone(places: list[tuple[Fit, _Span]]) -> bool:
    """Whether the best is better than any that lies elsewhere."""
    return bool(places) and not any(fit == places[0][0] and not _overlap(at, places[0][1]) for fit, at in places)


def _overlap(one: _Span, other: _Span) -> bool:
    return one.start < other.end and other.start < one.end
