"""The words with which an outline says what a line is about: 第3-5章, Chapter 7, 第二卷, "4.", Characters."""

import re
from dataclasses import dataclass
from typing import Literal

from manuscripts.lines import width
from manuscripts.numerals import CHINESE, ENGLISH, ROMAN, value_of

_DIGITS = r"\d{1,6}(?!\d)"
_ZH, _EN = rf"(?:{_DIGITS}|{CHINESE})", rf"(?:{_DIGITS}|{ENGLISH}|(?-i:{ROMAN})\b)"
_DASH = r"[-–—－~～〜]{1,2}"
_UNIT = r"[章回话話集]"
_CHAPTER = r"(?:chapters?|chaps?\.?|chs?\.?|episodes?)\s*#?"
_CHAPTERS = (
    rf"(?:第\s*|(?=\d)|(?={_ZH}(?:{_DASH}|[至到])))(?P<first>{_ZH})"
    rf"(?:\s*{_UNIT}?\s*(?:{_DASH}|[至到])\s*第?\s*(?P<last>{_ZH})|(?:[、,，和]{_ZH})*?[、,，和](?P<end>{_ZH}))?\s*{_UNIT}",
    rf"章[节節]?\s*(?P<first>{_DIGITS})(?:\s*{_DASH}\s*(?P<last>{_DIGITS}))?",
    rf"{_CHAPTER}(?P<first>{_EN})(?:(?:{_DASH}| (?:to|through|thru) | {_DASH} (?=(?:{_CHAPTER})?\d+(?! \w)))"
    rf"(?:{_CHAPTER})?(?P<last>{_EN})|(?:, ?\d+)*,? (?:and|&) (?P<end>{_EN}))?",
)
_OPENING = [re.compile(rf"[【\[（(]?(?P<lead>在|到了?|(?:in|by) )?{each}[】\]）)]?", re.I) for each in _CHAPTERS]
_BRACKETED = [
    re.compile(rf"(?:[（(【\[]\s*(?:约|約|about )?|[ ，,](?=\S+(?: \S+)?$)){each}\s*(?:[）)】\]]|$)", re.I)
    for each in (*_CHAPTERS, rf"(?P<first>{_DIGITS})\s*{_DASH}\s*(?P<last>{_DIGITS})(?=[）)])")
]
_VOLUME = re.compile(
    rf"[【\[]?(?:第\s*({_ZH})\s*(?:部分|[卷部幕篇])|卷\s*({_ZH})|(?:volume|vol\.?|book|part|act)\s*({_EN}))[】\]]?",
    re.I,
)
_LENGTH = re.compile(rf"[（(，, ](?:[约約共]|about )*\s*({_ZH})\s*(?:章|chapters)(?:左右)?(?:[）)]|$)", re.I)
_NUMBER = re.compile(
    rf"[（(]?(?P<first>{_DIGITS}|{CHINESE})(?:\s*{_DASH}\s*(?P<last>{_DIGITS}))?(?P<mark>[.．](?!\d)|[、）):：,，]|\s|$)"
)
JOINT = " \u3000:：.．、,，-–—－|｜·"
_BACKGROUND = re.compile(
    r"(?:主要|核心|故事|全书|剧情)?(?:人物|角色|人设|世界观|背景|设定|主题|简介|梗概|总纲|主线|卖点|金手指|备注|附录|大?结局|后续|伏笔"
    r"|时间线|楔子|序章|尾声|番外)(?:设定|介绍|小传|列表|一览|清单|关系|安排|剧情|走向|发展|表)?"
    r"|(?:main |the )?(?:characters|cast|setting|world(?:-?building)?|background|themes?|premise|synopsis|logline"
    r"|notes?|ending|later|timeline|appendix|prologue|epilogue)",
    re.I,
)


@dataclass(frozen=True)
class Label:
    kind: Literal["chapters", "volume", "number", "background"]
    first: int = 0
    last: int = 0
    rest: str = ""
    """The line, less the label."""
    stands_apart: bool = True
    """Otherwise it is the subject of a sentence, which may only be a reference."""
    mark: str = ""
    """What tells one numbered list from another."""


def label_of(text: str) -> Label | None:
    if found := _VOLUME.match(text):
        rest = text[found.end() :]
        if (inner := label_of(rest.lstrip(JOINT))) and inner.kind == "chapters" and inner.first == inner.last:
            return inner
        number = value_of(next(filter(None, found.groups())))
        return Label("volume", number, number, rest.lstrip(JOINT), _stands_apart(found[0], rest))
    if found := next(filter(None, (pattern.match(text) for pattern in _OPENING)), None):
        rest = text[found.end() :]
        apart = _stands_apart(found[0], rest) and not found["lead"]
        return Label("chapters", *_span(found), rest.lstrip(JOINT) if apart else text, apart)
    head, rest = split_title(text)
    if (span := span_in(head)) and span[0] < span[1]:
        return Label("chapters", span[0], span[1], "：".join(filter(None, [span[2], rest])))
    if (found := _NUMBER.match(text)) and (found["first"].isdecimal() or found["mark"].strip(" ,，")):
        rest = text[found.end() :].lstrip(JOINT)
        if (inner := label_of(rest) if rest[:1] and not _NUMBER.match(rest) else None) and inner.stands_apart:
            return inner
        mark = f"{found['first'].isdecimal()}{text[0] in '（('}"
        return Label("number", *_span(found), rest, mark=mark)
    return Label("background", rest=text) if _BACKGROUND.fullmatch(head.strip("【】[]：:")) else None


def _stands_apart(label: str, rest: str) -> bool:
    return not rest or label[-1] in "】])）" or (rest[0] in f"{JOINT}（(《【“「" and not re.match(r",? [a-z]", rest))


def _span(found: re.Match[str]) -> tuple[int, int]:
    last = found["last"] or found.groupdict().get("end") or found["first"]
    return value_of(found["first"]), value_of(last)


def span_in(title: str) -> tuple[int, int, str] | None:
    """The chapters that a title names, as in 风起（第1-30章）, and the title without them."""
    for pattern in _BRACKETED:
        if (found := pattern.search(f" {title}")) and (span := _span(found))[0] < span[1]:
            return *span, f" {title}".replace(found[0], "", 1).strip(JOINT)
    return None


def length_in(title: str) -> int | None:
    found = _LENGTH.search(f" {title}")
    return value_of(found[1]) or None if found else None


def split_title(text: str) -> tuple[str, str]:
    """A title, if it begins with one, and the rest."""
    head, *rest = re.split(r"：|: | [-–—|] |——|｜", text, maxsplit=1)
    if not rest and (spaced := re.match(r"([^\x00-\x7f]{1,12})\s+(?=[^\x00-\x7f].*[。，])", text)):
        head, rest = spaced[1], [text[spaced.end() :]]
    bare = re.sub(r"[（(][^（()）]*[）)]", "", head)
    if width(bare) > (48 if bare.isascii() else 28) or re.search(r"[。；;，]|\.$|[.!?！？] ?\w", bare):
        return "", text
    return head.strip(), "".join(rest).strip()
