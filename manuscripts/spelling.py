"""Which words of a text are misspellings of words in another version of it."""

from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

_MOST_CORRECTIONS = 200
"""Two texts that differ in more words than this are not one text, proofread."""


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
