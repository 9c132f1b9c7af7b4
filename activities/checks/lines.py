"""The shape of a line of prose, apart from its meaning: its markup, and its words without that markup."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

_MARKUP = re.compile(r"^(?:#+|>+|[-+•] |\d{1,2}[.)] )+|[*_`~]|</?(?:[biup]|em|strong|center|small|h\d)>|<!--|-->")
_UNUSUAL = re.compile(r"[^\w -~。、“”]")
_UNSEEN = ("Cf", "So", "Mn")
_ORNAMENTS = " -‐–—―=·•|/\\()[]{}<>【】〔〕〖〗"
_BRACKETED = re.compile(r"[(\[【〔<].*[)\]】〕>][.。]?")
_EMPHASISED = re.compile(r"[*_`].*[*_`][.。]?|>.*|[-—–=~]{2}.*[-—–=~]{2}|[-—–] .* [-—–]")
_LISTED = re.compile(r"[-+*•] |\d{1,2}[.)、]|\*\*[^*]{1,40}(?::\*\*|\*\*:)|[【\[]?\w[\w ]{0,24}(?::|】)")
_RULE = re.compile(r"(?:[-‐–—―*_=~#·•◆◇※⁂✦❖─━] ?){3,}|[#⁂※]|<hr ?/?>")
ESCAPED_BREAK = re.compile(
    r"""(?:(?:\\r)?\\n){2,}(?!["'][),;])|(?<=[.!?"*。．！？…”」』】：，])(?:\\r)?\\n(?!["'][),;]|`)"""
)
"""A line break written as a backslash and an n, where a paragraph could end: not in a path or a line of code."""


@dataclass(frozen=True)
class Line:
    text: str

    @cached_property
    def plain(self) -> str:
        """With one form of each space, digit and mark, and with no emoji or invisible character."""
        text = unicodedata.normalize("NFKC", self.text).replace("’", "'").replace("&nbsp;", " ")
        kept = _UNUSUAL.sub(lambda found: "" if unicodedata.category(found[0]) in _UNSEEN else found[0], text)
        return " ".join(kept.split())

    @cached_property
    def unmarked(self) -> str:
        return " ".join(_MARKUP.sub("", self.plain).split())

    @cached_property
    def words(self) -> str:
        """Without Markdown, or the brackets and dashes around it."""
        return self.unmarked.strip(_ORNAMENTS)

    @property
    def is_rule(self) -> bool:
        return bool(_RULE.fullmatch(self.plain or self.text))

    @property
    def is_heading(self) -> bool:
        return bool(re.match(r"(?:\*\*)?(?:#+ |#{2,}|<h\d>)", self.plain)) and not self.is_rule

    @property
    def is_bold(self) -> bool:
        return bool(re.fullmatch(r"(\*\*|__)(?:(?!\1).)+\1\*?", self.plain))

    @property
    def is_set_off(self) -> bool:
        """Whether the whole line is a heading, in brackets, in emphasis or between dashes."""
        return self.is_heading or bool(_EMPHASISED.fullmatch(self.plain) or _BRACKETED.fullmatch(self.unmarked))

    @property
    def is_listed(self) -> bool:
        """Whether it begins with a bullet, a number or a label."""
        return bool(_LISTED.match(self.plain))

    @property
    def is_speech(self) -> bool:
        return self.unmarked.startswith(tuple("“\"‘'「『"))

    @property
    def leads_in(self) -> bool:
        """Whether it introduces the next line, as `The sign read:` does."""
        return self.unmarked.endswith(":")
