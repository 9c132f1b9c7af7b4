"""Locating a model's quote in a text."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz import fuzz, process

from manuscripts.prose import Passage, Prose, estimate_tokens
from schemas.findings import Span

# What a model may drop or add in a true quote. Similarity scores cannot be used to accept one: a quote with
# the wrong punctuation scores lower than one that has turned left into right.
_PARTICLES = re.compile(r"[的地得了着]|\b(?:a|an|the)\b", re.IGNORECASE)
_ELISION = re.compile(r"…+|\.{3,}")
_LABEL = re.compile(r"^\s*\[\d+\]\s*")


def span_of(prose: Prose, paragraph: int, start: int, end: int) -> Span:
    return Span(text_sha256=prose.sha256, paragraph=paragraph, start=start, end=end, quote=prose.text[start:end])


def whole(prose: Prose, passage: Passage) -> Span:
    return span_of(prose, passage.paragraph, passage.start, passage.end)


def sentences_at(prose: Prose, start: int, end: int) -> Span | None:
    """The whole sentences that a stretch of the text touches."""
    touched = [sentence for sentence in prose.sentences if sentence.start < end and start < sentence.end]
    return span_of(prose, touched[0].paragraph, touched[0].start, touched[-1].end) if touched else None


def in_sentences(prose: Prose, span: Span) -> Span:
    return sentences_at(prose, span.start, span.end) or span


def locate(prose: Prose, paragraph: int, quote: str) -> Span | None:
    """Find the quote, in the cited paragraph if it is there, whatever its punctuation, case and spacing."""
    quote = _LABEL.sub("", quote).strip()
    cited = [passage for passage in prose.paragraphs if passage.paragraph == paragraph]
    if not quote or not prose.paragraphs:
        return None
    for passage in cited:
        if (at := passage.text.find(quote)) >= 0:
            return span_of(prose, paragraph, passage.start + at, passage.start + at + len(quote))
    # A word or two could be anywhere, so it counts only where the model said it was.
    anywhere = [Passage(0, prose.paragraphs[0].start, prose.body.lstrip())] if estimate_tokens(quote) >= 3 else []
    for loosely in (False, True):
        for passage in cited + anywhere:
            if found := _find(passage.text, quote, loosely):
                start, end = passage.start + found[0], passage.start + found[1]
                number = max(other.paragraph for other in prose.paragraphs if other.start <= start)
                return span_of(prose, number, start, end)
    return None


def nearest(prose: Prose, quote: str) -> Passage | None:
    """The sentence that a quote which was not found may have been meant for."""
    best = process.extractOne(quote, [s.text for s in prose.sentences], scorer=fuzz.WRatio, score_cutoff=70)
    return prose.sentences[best[2]] if best else None


def _find(text: str, quote: str, loosely: bool) -> tuple[int, int] | None:
    letters, offsets = _letters(text, loosely)
    pieces = [piece for part in _ELISION.split(quote) if (piece := _letters(part, loosely)[0])]
    match = re.search(".{0,300}?".join(map(re.escape, pieces[:4])), letters) if 0 < len(pieces) <= 4 else None
    return (offsets[match.start()], offsets[match.end() - 1] + 1) if match else None


@lru_cache(maxsize=64)
def _letters(text: str, loosely: bool) -> tuple[str, list[int]]:
    """The letters and digits of a text, folded, and where each one came from."""
    if loosely:
        text = _PARTICLES.sub(lambda match: " " * len(match[0]), text)
    kept = [
        (letter, offset)
        for offset, char in enumerate(text)
        for letter in unicodedata.normalize("NFKC", char).casefold()
        if letter.isalnum()
    ]
    return "".join(letter for letter, _ in kept), [offset for _, offset in kept]
