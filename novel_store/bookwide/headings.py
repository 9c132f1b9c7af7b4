"""The number in a chapter's heading, however it is written. Pure."""

import re
from typing import NamedTuple

from cn2an import an2cn
from roman import toRoman

from manuscripts.headings import Trust, label_of, numbered
from manuscripts.numerals import CHINESE, ENGLISH, ROMAN, in_english, value_of
from manuscripts.prose import Prose
from schemas.words import Language

_NUMERAL = re.compile(rf"\d{{1,9}}|{CHINESE}|\b(?i:{ENGLISH})|\b(?i:{ROMAN})\b")
_NAMED = re.compile(rf"第 ?(\d{{1,9}}|{CHINESE}) ?[章回]|(?i:\bch(?:apters?|\.)) ?(\d{{1,9}})")
_WIDE = str.maketrans("0123456789", "０１２３４５６７８９")
_PLACES = str.maketrans("0123456789", "〇一二三四五六七八九")


class Numeral(NamedTuple):
    start: int
    written: str
    value: int

    def respelled(self, number: int) -> str:
        """Another number, in the same manner."""
        old = self.written
        if old.isdecimal():
            digits = str(number).zfill(len(old) if not int(old[0]) else 0)
            return digits if old.isascii() else digits.translate(_WIDE)
        if not old.isascii():
            if len(old) > 1 and not re.search("[十百千万拾佰仟萬廿卅卌]", old):
                return str(number).translate(_PLACES).replace("〇", "零" if "零" in old else "〇")
            return str(an2cn(number, "up" if re.search("[壹贰叁肆伍陆柒捌玖拾]", old) else "low"))
        if re.fullmatch(ROMAN, old.upper()) and number < 4000:
            new = str(toRoman(number)).lower()
        else:
            new = in_english(number, ordinal=old.lower().endswith(("st", "nd", "rd", "th"))) if number < 1000 else ""
        cased = str.upper if old.isupper() else str.title if old.istitle() else str.capitalize
        return (new if old.islower() else cased(new)) or str(number)


def numeral_in(text: str) -> Numeral | None:
    """Of the heading with which a chapter's text begins."""
    title = Prose(text).title
    label = label_of(title) if title else None
    if not (label and label.kind == "chapter" and label.number and label.trust > Trust.DOUBTFUL):
        return None
    start = text.index(title, text.index("#")) + max(0, title.find(label.heading))
    found = (m for m in _NUMERAL.finditer(text, start, start + len(label.heading)) if value_of(m[0]) == label.number)
    return next((Numeral(match.start(), match[0], label.number) for match in found), None)


def headed(prose: Prose, number: int, language: Language) -> Prose:
    """Under a heading with this number, whether it had none, one with no number, or one with another."""
    if not (numeral := numeral_in(text := prose.text)):
        return Prose.of(numbered(prose.title, "chapter", number, language), [prose.body.strip("\n")])
    return Prose(text[: numeral.start] + numeral.respelled(number) + text[numeral.start + len(numeral.written) :])


def numbers_named(text: str) -> list[int]:
    """Of the chapters that a note speaks of."""
    return [value_of(chinese or english) for chinese, english in _NAMED.findall(text)]
