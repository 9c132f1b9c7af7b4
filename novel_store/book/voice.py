"""`intent/voice/`: the description of the author's voice, their sample, and its names. They may edit all three."""

import re
from dataclasses import dataclass
from itertools import count
from string import ascii_uppercase

from manuscripts.prose import HAN, Prose
from novel_store.book import paths
from novel_store.book.folder import Book
from schemas.words import Language

BREAK = "* * *"
"""The line between two stretches of the sample."""
OF_THE_BOOK = "<!-- source: manuscript -->"
"""It heads a sample that was taken from the book's own chapters."""
STAND_IN = re.compile(r"〔[甲乙丙丁戊己庚辛壬癸]\d*〕|⟨[A-Z]\d*⟩")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


@dataclass(frozen=True)
class KeptVoice:
    description: str
    stretches: list[list[str]]
    names: list[str] | None
    """None for a sample of the book's own chapters."""

    @property
    def prose(self) -> Prose:
        return joined(self.stretches)


def joined(stretches: list[list[str]]) -> Prose:
    return Prose.of("-", [paragraph for stretch in stretches for paragraph in stretch])


def has_voice(book: Book) -> bool:
    return book.has(paths.VOICE_SAMPLE)


def kept_voice(book: Book) -> KeptVoice | None:
    if not has_voice(book):
        return None
    runs = (run.split("\n") for run in _text(book, paths.VOICE_SAMPLE).split(BREAK))
    stretches = [stretch for run in runs if (stretch := [line.strip() for line in run if line.strip()])]
    names = [name.strip() for name in re.split(r"[\n,，、;；]", _text(book, paths.VOICE_NAMES)) if name.strip()]
    own = OF_THE_BOOK in book.text(paths.VOICE_SAMPLE)
    return KeptVoice(_text(book, paths.VOICE_DESCRIPTION), stretches, None if own else names) if stretches else None


def _text(book: Book, path: str) -> str:
    return _COMMENT.sub("", book.text(path)).strip() if book.has(path) else ""


def pattern_of(names: list[str]) -> re.Pattern[str]:
    """The longest first. A Latin name is a whole word with its capital, so that Will is not in "will"."""
    longest_first = sorted(names, key=len, reverse=True)
    each = (
        re.escape(name) if HAN.search(name) else rf"(?<![A-Za-z]){re.escape(name)}(?![a-z])" for name in longest_first
    )
    return re.compile("|".join(each) or "(?!)")


def masked(text: str, names: list[str], language: Language) -> str:
    """Each name gives way to a stand-in, such as 〔甲〕 or ⟨A⟩."""
    shape, letters = ("〔{}{}〕", "甲乙丙丁戊己庚辛壬癸") if language == "zh" else ("⟨{}{}⟩", ascii_uppercase)
    unused = (shape.format(letter, turn or "") for turn in count() for letter in letters)
    stand_ins = dict(zip(names, unused, strict=False))
    return pattern_of(names).sub(lambda found: stand_ins[found[0]], text)
