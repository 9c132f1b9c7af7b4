"""Messages in both languages. Each is written where it is used, so neither can be forgotten."""

import unicodedata
from typing import Literal, NamedTuple

Language = Literal["en", "zh"]


def language_of(tag: str) -> Language:
    """CanonLoom's rule: `en…` is English, and anything else is Chinese."""
    return "en" if unicodedata.normalize("NFKC", tag).strip().lower().startswith("en") else "zh"


class Words(NamedTuple):
    en: str
    zh: str

    def say(self, language: Language) -> str:
        return self.en if language == "en" else self.zh


def next_step(command: str) -> Words:
    return Words(f"Next: {command}", f"下一步：{command}")
