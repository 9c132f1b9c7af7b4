"""Numbers as headings write them: in digits, in Chinese, in Roman numerals and in English words.

The libraries for these write well, but do not read what old books print: cn2an takes 一百一 for 110 and refuses 卅 and
貳拾參, roman refuses XXXX, and no parser of English numbers gives a pattern with which to find one in a line.
"""

import re

_DIGITS = {
    char: value
    for value, chars in enumerate(
        ["零〇○", "一壹", "二两兩贰貳", "三叁參叄", "四肆", "五伍", "六陆陸", "七柒", "八捌", "九玖"]
    )
    for char in chars
}
_UNITS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_SHORT_TENS = {"廿": "二十", "卅": "三十", "卌": "四十"}
_AS_TYPED = _SHORT_TENS | {" ": "", "O": "零", "o": "零", "0": "零"}
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
_SMALL = (
    "one/first two/second three/third four/fourth five/fifth six/sixth seven/seventh eight/eighth nine/ninth "
    "ten/tenth eleven/eleventh twelve/twelfth thirteen/thirteenth fourteen/fourteenth fifteen/fifteenth "
    "sixteen/sixteenth seventeen/seventeenth eighteen/eighteenth nineteen/nineteenth"
)
_TENS = "twent thirt fort fift sixt sevent eight ninet"
_SMALL_WORDS = {word: value for value, pair in enumerate(_SMALL.split(), 1) for word in pair.split("/")}
_TEN_WORDS = {stem + end: 10 * value for value, stem in enumerate(_TENS.split(), 2) for end in ("y", "ieth")}
_WORDS = _SMALL_WORDS | _TEN_WORDS | {"zero": 0}

CHINESE = f"[{''.join([*_DIGITS, *_UNITS, *_SHORT_TENS])}万萬]{{1,12}}"
CHINESE_AS_TYPED = f"{CHINESE}(?:[ Oo0]{{1,2}}(?:{CHINESE})?){{0,5}}"
"""Spaced out, or with a letter or a digit for 〇."""
ROMAN = r"(?=[IVXLCDM])M{0,3}(?:CM|CD|D?C{0,4})(?:XC|XL|L?X{0,4})(?:IX|IV|V?I{0,4})(?<=[IVXLCDM])"
_ONES = "|".join(word for word, value in _SMALL_WORDS.items() if value < 10)
_BELOW_100 = rf"(?:(?:{'|'.join(_TEN_WORDS)})(?:[- ]?(?:{_ONES})\b)?|{'|'.join(_SMALL_WORDS)}|zero)\b"
ENGLISH = rf"(?:(?:(?:{_ONES})[- ])?hundred(?:th)?\b(?:[- ](?:and[- ])?{_BELOW_100})?|{_BELOW_100})"
_ANY_WORD = re.compile("|".join(sorted([*_WORDS, "hundred"], key=len, reverse=True)))


def value_of(numeral: str) -> int:
    """Of digits, or of what one of the patterns above has matched."""
    if numeral.isdecimal():
        return int(numeral)
    if not numeral[0].isascii():
        return _chinese(numeral)
    if set(numeral.upper()) <= _ROMAN_VALUES.keys():
        values = [_ROMAN_VALUES[char] for char in numeral.upper()]
        return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))
    total = 0
    for word in _ANY_WORD.findall(numeral.lower()):
        total = (total or 1) * 100 if word == "hundred" else total + _WORDS[word]
    return total


def _chinese(numeral: str) -> int:
    """A last digit is always ones, as the classics have it: 一百一 is 101. With no unit, each digit is a place."""
    total = digits = 0
    for char in "".join(_AS_TYPED.get(char, char) for char in numeral):
        if char in _DIGITS:
            digits = 10 * digits + _DIGITS[char]
        elif char in _UNITS:
            total, digits = total + (digits or 1) * _UNITS[char], 0
        else:
            total, digits = (total + digits or 1) * 10_000, 0
    return total + digits


def in_english(number: int, *, ordinal: bool = False) -> str:
    """From 1 to 999."""
    if number >= 100:
        rest = f" {in_english(number % 100, ordinal=ordinal)}" if number % 100 else "th" * ordinal
        return f"{in_english(number // 100)} hundred{rest}"
    if words := [word for word, value in _WORDS.items() if value == number]:
        return words[ordinal]
    return f"{in_english(number - number % 10)}-{in_english(number % 10, ordinal=ordinal)}"
