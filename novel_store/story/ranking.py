"""Which pieces of the book are nearest to some words: those with the most, and the rarest, of them close together.

Only so many of a term's pieces are ever read, so that a long book takes little longer than a short one.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from novel_store.story.pieces import PIECES, all_of, matching
from novel_store.story.rows import FOREVER
from novel_store.story.search import FIRST_PIECES, first_pieces
from novel_store.story.search_terms import characters, pairs, plain_form, runs, telling_terms
from novel_store.story.state import State
from novel_store.story.subjects import looks_like_a_name

_MOST_TERMS = 48
_MOST_PIECES = FIRST_PIECES
"""A term with so many is common."""
_MOST_COMMON = 3
_MOST_MEETINGS = 60
_CANDIDATES = 150
_PIECES_A_CHAPTER = 80
_CHARACTER_SHARE, _PAIR_SHARE = 0.5, 0.7
"""What one character of a Chinese word counts for, and one pair of a longer word."""
_NEARBY = {0: 1.0, -1: 0.8, 1: 0.7, -2: 0.4, 2: 0.3}
"""What a term counts for, by how many pieces away it stands."""
_SCENE, _IN_SCENE, _IN_CHAPTER = 3, 0.65, 0.4
"""A name counts from further off, since after it the text says "he": a scene is about 2**3 pieces."""


@dataclass
class Term:
    expression: str
    word: int
    """Which of the words it is from."""
    share: float
    is_name: bool
    pieces: set[int]
    count: float
    """How many pieces have it: for a common term, more than were read."""


def ranked_pieces(state: State, words: list[list[str]], before: int) -> list[tuple[int, float]]:
    """Ids with their scores, the best first and of equals the earliest. Each word comes with its other spellings."""
    terms = sorted(_terms(state, words, before), key=lambda term: term.count / term.share**2)
    candidates: set[int] = set()
    for term in terms:
        if len(candidates) + term.count <= _CANDIDATES or not candidates:
            candidates |= term.pieces
    candidates |= _meetings(state, [term for term in terms if term.share >= _PAIR_SHARE], before)
    size = max(before * _PIECES_A_CHAPTER, 2 * max((term.count for term in terms), default=0))
    around = [(step, worth, {piece + step for piece in candidates}) for step, worth in _NEARBY.items()]
    scores: dict[int, float] = defaultdict(float)
    for term in terms:
        worths = _in_scene(term, candidates) if term.is_name else {}
        for step, worth, places in reversed(around):
            if worth > _IN_SCENE or not term.is_name:
                worths |= {piece - step: worth for piece in places & term.pieces}
        weight = term.share * math.log(1 + size / term.count)
        for piece, worth in worths.items():
            scores[piece] += weight * worth
    return sorted(scores.items(), key=lambda scored: (-scored[1], scored[0]))


def _in_scene(term: Term, candidates: set[int]) -> dict[int, float]:
    scenes = {piece >> _SCENE for piece in term.pieces}
    texts = {piece // PIECES for piece in term.pieces}
    return {
        piece: _IN_SCENE if piece >> _SCENE in scenes or (piece >> _SCENE) - 1 in scenes else _IN_CHAPTER
        for piece in candidates
        if piece // PIECES in texts
    }


def _terms(state: State, words: list[list[str]], before: int) -> list[Term]:
    terms: dict[str, Term] = {}
    for number, spellings in enumerate(words):
        is_name = len(spellings) > 1 or looks_like_a_name(spellings[0])
        for expression, share in _expressions(spellings, is_name=is_name):
            if expression not in terms or terms[expression].share < share:
                terms[expression] = Term(expression, number, share, is_name, set(), 0)
    wanted = sorted(terms.values(), key=lambda term: -term.share)[:_MOST_TERMS]
    for term in wanted:
        pieces = first_pieces(state, term.expression)
        pieces = pieces[: bisect_left(pieces, before * PIECES)]
        reached = max(1, pieces[-1] // PIECES) if len(pieces) == _MOST_PIECES else before
        term.pieces, term.count = set(pieces), len(pieces) * before / reached
    return [term for term in wanted if term.pieces]


def _expressions(spellings: list[str], *, is_name: bool) -> list[tuple[str, float]]:
    """What to look for, and for what share of a word each counts. Part of a Chinese word is often the word itself."""
    if len(spellings) > 1 and (names := [all_of(terms) for terms in map(telling_terms, spellings) if terms]):
        return [(f"({' OR '.join(names)})", 1.0)]
    shares: list[tuple[str, float]] = []
    for han, word in runs(spellings[0]):
        share = 1.0 if len(han) <= 2 else _PAIR_SHARE
        shares += [(term, share) for term in plain_form(word) + pairs(han)]
        parts = characters(han[1:] if is_name else han)  # Many people share a surname.
        shares += [(one, share * _CHARACTER_SHARE if han[1:] else 1.0) for one in parts]
    return [(all_of([term]), share) for term, share in shares]


def _meetings(state: State, terms: list[Term], before: int) -> set[int]:
    """The pieces in which two terms meet, the rarest first. A common term gains those of them that were not read."""

    def together(term: Term, others: str) -> list[int]:
        return matching(state.query, f"{term.expression} AND ({others})", range(-FOREVER, before), _MOST_MEETINGS)

    common = [term for term in terms if term.count >= _MOST_PIECES][:_MOST_COMMON]
    for term in common:
        if rarer := [other.expression for other in terms if other.count < _MOST_PIECES and other.word != term.word]:
            term.pieces.update(together(term, " OR ".join(rarer)))
    for one, other in combinations(common, 2):
        one.pieces.update(found := together(one, other.expression))
        other.pieces.update(found)
    met: set[int] = set()
    for one, other in combinations(terms, 2):
        if len(met) < _CANDIDATES:
            met.update(sorted(one.pieces & other.pieces)[:_MOST_MEETINGS])
    return met
