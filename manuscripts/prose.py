"""A chapter's text: its one canonical form, its numbered paragraphs, and how its length is counted."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from schemas.base import sha256
from schemas.settings import LengthRule
from schemas.words import Words, _

_HAN_RANGES = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
HAN = re.compile(f"[{_HAN_RANGES}]")
# Compiled on first use: each mention of the Han ranges costs milliseconds, which every command would pay.
_WORD = rf"[{_HAN_RANGES}]|[^\W_{_HAN_RANGES}]+(?:['’.,:-][^\W_{_HAN_RANGES}]+)*"
# Front matter, a heading, and whatever notes stand before CanonLoom's mark for the start of the text.
_PREAMBLE = re.compile(
    r"(?:---\n[\w-]+:.*\n(?:(?:[\w-]+:|[ \t#]|- ).*\n|\n)*?---\n)?\s*(?:(?!## 正文\n)#+[ \t]+(?P<title>.*)(?:\n|$))?"
    r"(?:(?:.*\n){0,200}?## 正文\n)?"
)
_SENTENCE = re.compile(
    # A run of stops is tried from its start only, or a long one would take quadratic time.
    # A ． is a full stop too, but not in 3．5 or J．K, nor after the 1 of a list.
    r"\S.*?(?:(?:[。｡！？]|．(?<!^\d．)(?!(?<=[\dA-ZＡ-Ｚ]．)[\dA-ZＡ-Ｚ]))[。．｡！？]*[”’」』）]*"
    r"|(?<!\bMr)(?<!\bMs)(?<!\bDr)(?<!\bSt)(?<!\bMrs)(?<![.!?]{2})[.!?]+[\"'”’)*_]*(?=\s|$)|$)"
)
_ASIDE = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
MASK = "\u2060"
"""It takes no room on a page, and is no space, so a line of it is still a paragraph."""

UNITS: dict[LengthRule, Words] = {
    "characters": _("characters, not counting spaces"),
    "han": _("Han characters"),
    "words": _("words"),
}


def length(text: str, rule: LengthRule) -> int:
    if rule == "characters":
        return len("".join(text.split()))
    return len(re.findall(HAN if rule == "han" else _WORD, text))


def sentences_in(line: str, *, at_semicolons: bool = False) -> list[str]:
    """A stop inside quotation marks or brackets ends none."""
    spans, is_open = list[tuple[int, int]](), 0
    for match in _SENTENCE.finditer(line):
        goes_on = spans and (is_open > 0 or match[0][0].islower() or not any(map(str.isalnum, match[0])))
        spans.append((spans.pop()[0] if goes_on else match.start(), match.end()))
        is_open = max(0, is_open + sum(map(match[0].count, "“「（(")) - sum(map(match[0].count, "”」）)")))
    whole = [line[start:end] for start, end in spans]
    return [part for each in whole for part in re.split(r"(?<=[;；])\s*", each) if part] if at_semicolons else whole


def mask_asides(text: str) -> str:
    """Hide what the author has noted for themselves in Markdown's comments. Every other character keeps its place."""
    return _ASIDE.sub(lambda aside: re.sub(".", MASK, aside[0]), text)


def estimate_tokens(text: str) -> int:
    wide = (len(text.encode("utf-8", "replace")) - len(text)) // 2
    return round(0.6 * wide + 0.3 * (len(text) - wide))


@dataclass(frozen=True)
class Passage:
    paragraph: int
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Prose:
    """Line endings and trailing space are not part of a text, so saving it in another editor changes no hash."""

    def __init__(self, text: str) -> None:
        lines = text.encode("utf-8", "replace").decode().replace("\r\n", "\n").split("\n")
        self.text = "\n".join(line.rstrip() for line in lines).strip("\n") + "\n"

    @classmethod
    def of(cls, heading: str, paragraphs: list[str]) -> "Prose":
        return cls("\n\n".join([f"# {' '.join(heading.split())}", *paragraphs]))

    @cached_property
    def sha256(self) -> str:
        return sha256(self.text)

    @cached_property
    def masked(self) -> "Prose":
        """As a guest sees it. It goes by this text's hash, and its offsets are this text's."""
        shown = Prose(mask_asides(self.text))
        shown.sha256 = self.sha256
        return shown

    @cached_property
    def _preamble(self) -> re.Match[str]:
        match = _PREAMBLE.match(self.text)
        assert match, "every part of the pattern is optional"
        return match

    @property
    def title(self) -> str:
        return self._preamble["title"] or ""

    @property
    def body(self) -> str:
        return self.text[self._preamble.end() :]

    @cached_property
    def paragraphs(self) -> list[Passage]:
        """Each line of the body that is not blank, numbered from 1."""
        lines = re.compile(r"\S.*").finditer(self.text, self._preamble.end())
        return [Passage(number, line.start(), line[0]) for number, line in enumerate(lines, 1)]

    @cached_property
    def sentences(self) -> list[Passage]:
        return [
            Passage(paragraph.paragraph, paragraph.start + match.start(), match[0])
            for paragraph in self.paragraphs
            for match in _SENTENCE.finditer(paragraph.text)
        ]

    def numbered(self) -> str:
        return "\n".join(f"[{paragraph.paragraph}] {paragraph.text}" for paragraph in self.paragraphs)

    def ending(self, tokens: int) -> str:
        """The last whole sentences that fit in `tokens`, and at least one."""
        start = len(self.text)
        for sentence in reversed(self.sentences):
            if start < len(self.text) and estimate_tokens(self.text[sentence.start :]) > tokens:
                break
            start = sentence.start
        return self.text[start:].strip()

    def changed_since(self, earlier: "Prose") -> set[int]:
        """The paragraphs that are new, and those on either side of a cut."""
        old, new = ([paragraph.text for paragraph in prose.paragraphs] for prose in (earlier, self))
        changed: set[int] = set()
        for action, __, __, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if action == "delete":
                changed |= {first, first + 1}
            elif action != "equal":
                changed |= set(range(first + 1, last + 1))
        return changed & set(range(1, len(new) + 1))
