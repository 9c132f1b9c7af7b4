"""Habits that creep into a long book: punctuation that thickens, and turns of phrase that keep coming back."""

import re
from collections import Counter
from collections.abc import Iterator

from novel_store.book import Book
from novel_store.context.sources import source
from novel_store.paths import chapter_paths
from novel_store.prose import Prose
from schemas.context import Source
from schemas.words import Language, Words

WINDOW = 8
"""The latest chapters are compared with this many at the start of the book."""

_MARKS = {
    Words("dashes", "破折号"): re.compile(r"—+|--"),
    Words("ellipses", "省略号"): re.compile(r"…+|\.{3,}"),
    Words("exclamation marks", "感叹号"): re.compile(r"[!！]+"),
}
# The end of a clause, since its start is usually a name.
_TAILS: dict[Language, re.Pattern[str]] = {
    "en": re.compile(r"\b((?:[a-z’']+ ){3}[a-z’']+)(?=[.,;!?])"),
    "zh": re.compile(r"([\u4e00-\u9fff]{5})(?=[，。！？；])"),
}


def habits(book: Book, chapter: int, language: Language) -> Iterator[Source]:
    recent = _bodies(book, range(max(1, chapter - WINDOW), chapter))
    early = _bodies(book, range(1, min(WINDOW + 1, chapter - WINDOW)))
    warnings = [*thickening_marks(early, recent), *pet_phrases(recent, language)]
    if warnings:
        text = "\n".join(f"- {warning.say(language)}" for warning in warnings)
        piece = source(
            book, "habits", "habits", chapter_paths(chapter - 1).manuscript, text, "measured across the book"
        )
        piece.audiences = ["writer"]
        yield piece


def thickening_marks(early: list[str], recent: list[str]) -> Iterator[Words]:
    for name, pattern in _MARKS.items():
        before, lately = _rate(pattern, early), _rate(pattern, recent)
        if lately > 8 or (early and lately > 2 and lately > 1.5 * before):
            yield Words(
                f"Use far fewer {name.en}: {lately:.1f} per 1,000 characters lately.",
                f"少用{name.zh}：近几章每千字 {lately:.1f} 处。",
            )


def pet_phrases(recent: list[str], language: Language) -> Iterator[Words]:
    chapters = Counter(phrase for body in recent for phrase in set(_TAILS[language].findall(body)))
    for phrase, count in sorted(chapters.items(), key=lambda pair: (-pair[1], pair[0]))[:8]:
        if count >= max(3, len(recent) // 2):
            yield Words(
                f"“{phrase}” is in {count} of the last {len(recent)} chapters.",
                f"“{phrase}”在最近 {len(recent)} 章里有 {count} 章出现。",
            )


def _rate(pattern: re.Pattern[str], bodies: list[str]) -> float:
    return 1000 * sum(len(pattern.findall(body)) for body in bodies) / max(1, sum(map(len, bodies)))


def _bodies(book: Book, chapters: range) -> list[str]:
    files = (chapter_paths(number).manuscript for number in chapters)
    return [Prose(book.text(path)).body for path in files if book.has(path)]
