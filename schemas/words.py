"""Messages in both languages. Each is written where it is used, so neither can be forgotten."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Language = Literal["en", "zh"]


def language_of(tag: str) -> Language:
    """CanonLoom's rule: `en…` is English, and anything else is Chinese."""
    return "en" if tag.lower().startswith("en") else "zh"


class Words(NamedTuple):
    en: str
    zh: str

    def say(self, language: Language) -> str:
        return self.en if language == "en" else self.zh


def joined(parts: Iterable[Words], separator: str = " ") -> Words:
    listed = list(parts)
    return Words(separator.join(part.en for part in listed), separator.join(part.zh for part in listed))
