"""Comparing two versions of a text by what they say. Spacing, punctuation and misspellings say nothing."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from manuscripts.prose import HAN, Passage, Prose
from schemas.findings import Span

_LETTER = rf"(?:(?!{HAN.pattern})[^\W_][\u0300-\u036f]*)"
_WORD = rf"""
      (?P<speech>[“‘「『]|(?<![^\s(:：—])["'](?=\w))          # where narration turns into speech
    | (?:(?<!\S)[-.](?=\d))?\d+(?:[.,:/-]\d+)+ | (?<!\S)[-.]\d+  # 3.4 is not 34
    | {_LETTER}+(?:['’]{_LETTER}+)*                            # we're is not were
    | (?P<pause>(?:(?<=\b[Nn]o)|(?<=\bnot)|(?<=[不没别]))\s*[,.!;，。！；、…—])  # 不，是他 is not 不是他
    | [?？]+ | \S
"""
_SPOKEN_SIGNS = "?？%％‰&#@"

_MOST_CORRECTIONS = 200
"""Two texts that differ in more words than this are not one text, proofread."""

_PIECE = 12


class Word(NamedTuple):
    text: str
    start: int
    end: int
    paragraph: int


def words_of(prose: Prose) -> list[Word]:
    """The words, the figures, and the few marks that change the sense."""
    return [word for paragraph in prose.paragraphs for word in _words(paragraph)]


def _words(paragraph: Passage) -> Iterator[Word]:
    for found in re.finditer(_WORD, paragraph.text, re.VERBOSE):
        text = {"speech": '"', "pause": ","}.get(found.lastgroup or "", found[0])
        if found.lastgroup or text[0] in _SPOKEN_SIGNS or unicodedata.category(text[-1])[0] != "P":
            plain = "?" if text[0] in "?？" else unicodedata.normalize("NFKC", text).replace("’", "'")
            yield Word(plain, paragraph.start + found.start(), paragraph.start + found.end(), paragraph.paragraph)


class TextChange:
    """`recorded` is what has been written down of the earlier text. A word in it is never taken for a misspelling."""

    def __init__(self, before: Prose, after: Prose, recorded: str = "") -> None:
        self.before, self.after = before, after
        old, new = words_of(before), words_of(after)
        spelt, respelt = ({word.text for word in words} for words in (old, new))
        meant = corrections(spelt - set(re.findall(r"\w+", recorded.casefold())), respelt) | corrections(respelt, spelt)
        self._old, self._new = (
            [word._replace(text=right) for word in words for right in meant.get(word.text) or [word.text.casefold()]]
            for words in (old, new)
        )

    @cached_property
    def says_the_same(self) -> bool:
        return _said(self._old) == _said(self._new)

    @cached_property
    def kept_paragraphs(self) -> dict[int, int]:
        """For each paragraph of the new text that says what an old one did, the number of that one."""
        if self.says_the_same:
            return {new.paragraph: old.paragraph for old, new in zip(self._old, self._new, strict=True)}
        pairs = self._paired(self.before.paragraphs, self.after.paragraphs, {})
        return {self._new[new].paragraph: self._old[old].paragraph for old, new in pairs.items()}

    @cached_property
    def _moved(self) -> dict[int, int]:
        """Where each word went, if its whole sentence stands."""
        if self.says_the_same:
            return {place: place for place in range(len(self._old))}
        whole = self._paired(self.before.paragraphs, self.after.paragraphs, {})
        return whole | self._paired(self.before.sentences, self.after.sentences, whole)

    def _paired(self, olds: list[Passage], news: list[Passage], taken: dict[int, int]) -> dict[int, int]:
        free, arrived = defaultdict[tuple[str, ...], deque[range]](deque), set(taken.values())
        for passage in news:
            if (places := _within(self._new, passage.start, passage.end)) and places.start not in arrived:
                free[_said(self._new[places.start : places.stop])].append(places)
        pairs: dict[int, int] = {}
        for passage in olds:
            places = _within(self._old, passage.start, passage.end)
            if places.start not in taken and (twins := free.get(_said(self._old[places.start : places.stop]))):
                pairs.update(zip(places, twins.popleft(), strict=True))
        return pairs

    def follow(self, span: Span) -> Span | None:
        """Where a quote stands in the new text. None if a sentence that it touches was cut, or says something else."""
        start = span.start if span.text_sha256 == self.before.sha256 else self.before.text.find(span.quote)
        places = _within(self._old, start, start + len(span.quote)) if start >= 0 else range(0)
        moved = [self._moved.get(place, -1) for place in places]
        if not moved or moved[0] < 0 or moved != list(range(moved[0], moved[0] + len(moved))):
            return None
        first, last, text = self._new[moved[0]], self._new[moved[-1]], self.after.text
        begin = first.start - (self._old[places[0]].start - start)
        end = begin + len(span.quote)
        if begin < 0 or text[begin:end] != span.quote:
            begin, end = first.start, last.end
        quote = text[begin:end]
        return Span(text_sha256=self.after.sha256, paragraph=first.paragraph, start=begin, end=end, quote=quote)

    def follow_quote(self, quote: str) -> Span | None:
        return self.follow(Span(text_sha256="", paragraph=0, start=0, end=0, quote=quote))


def ends_with(prose: Prose, ending: str) -> bool:
    """Whether a text ends as it did, when `ending` was its last sentences."""
    if prose.text.rstrip().endswith(ending):
        return True
    then, now = words_of(Prose(ending)), words_of(prose)
    # Words that had been run together make the same ending a little longer.
    starts = (word.start for word in now[max(0, len(now) - len(then) - 3) :][:7])
    return any(TextChange(Prose(ending), Prose(prose.text[start:])).says_the_same for start in starts)


def _said(words: list[Word]) -> tuple[str, ...]:
    return tuple(word.text for word in words)


def _within(words: list[Word], start: int, end: int) -> range:
    first = bisect_left(words, start + 1, key=lambda word: word.end)
    return range(first, bisect_left(words, end, key=lambda word: word.start))


def corrections(words: set[str], others: set[str]) -> dict[str, list[str]]:
    """For each of `words` that is in no dictionary, what it plainly stands for among `others`.

    A capital may be a name's, and one Chinese character for another is always a word for a word, so neither is tried.
    """
    known = {word.casefold() for word in others}
    suspects = [word for word in words - known if word.isascii() and word.islower() and len(word) < 30]
    if len(suspects) > _MOST_CORRECTIONS:
        return {}
    return {word: meant for word in suspects if (meant := _meant_by(word, known))}


def _meant_by(word: str, known: set[str]) -> list[str]:
    near = [found for found, *_ in process.extract(word, list(known), scorer=OSA.distance, score_cutoff=1, limit=None)]
    halves = [[word[:at], word[at:]] for at in range(2, len(word) - 1) if {word[:at], word[at:]} <= known]
    if not (near or halves) or not word.replace("'", "").isalpha() or word in _dictionary():
        return []
    # The same letters in another order, or with their apostrophe, are the likeliest; then the commonest word.
    shuffled = [found for found in near if sorted(found.replace("'", "")) == sorted(word) and found in _dictionary()]
    if len(shuffled) == 1:
        return shuffled
    if (likeliest := _dictionary().correction(word)) in near:
        return [likeliest]
    return halves[0] if len(halves) == 1 else []


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker(language="en", distance=1)


def alike(first: list[str], second: list[str], share: float) -> bool:
    """Whether that share of the shorter text is in the longer, however either is spaced or broken into lines."""
    shorter, longer = sorted(("".join("".join(lines).split()) for lines in (first, second)), key=len)
    step = max(_PIECE, len(shorter) // 100)
    pieces = [shorter[start : start + _PIECE] for start in range(0, len(shorter), step)]
    return bool(pieces) and sum(piece in longer for piece in pieces) >= share * len(pieces)
