"""Where a text has a name, and where it has only something that looks like it. Pure.

Each place is judged by the few words around it, so that a sentence is judged alike in a chapter and in a quote of it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import rjieba

from manuscripts.prose import HAN

Doubt = Literal["name", "word", "part", "author"]
"""Why a place is left: it is another name, an ordinary word or a part of the name alone, or the author said so."""

_LETTER = r"[^\W_\u3400-\u9fff]"
_IS_LETTER = re.compile(_LETTER)
# Characters that end many a Chinese name, and seldom stand alone after one. The second kind do, now and then.
_ENDS_A_NAME = (
    "丰豐然儿兒轩軒涵宇萱瑶瑤琪婷妍欣怡馨彤晴曦晨辰宸昊浩皓泽澤睿哲杰傑俊豪鹏鵬磊峰锋鋒涛濤波斌彬辉輝伟偉毅翔霖楠桐枫楓柏松竹梅"
    "兰蘭菊莲蓮荷蓉薇菲芳芬芸芷若茵莹瑩萍蕾蕊茜英莉娜娟娥婉媛姗嫣妃姬娘玲珊珍珠琳琴瑛瑜瑾璇璃璐玥珏琛瑞璋霜霞雯露冰凌寒渊淵"
    "澜瀾溪汐沁洁潔鸿鴻羽翎鸾凤鳳麟龙龍虎豹鹤鶴燕莺鹰君卿臣彦彥逸尘塵阳陽旭晖煜炎烨焱岚嵐岳川庭轲昭晗昕熙诗詩韵韻颖穎慧贤賢淑"
)
_MAY_END_A_NAME = (
    "天风風云雲雨雪心飞飛明文清白平安生真山海江河月星玉华華春秋东東成德仁义義言语語音声远遠青红紅武刚剛强強宁寧"
)
_SURNAMES = "李王张張刘劉陈陳杨楊赵趙吴吳徐孙孫胡朱郭罗羅郑鄭梁宋唐韩韓冯馮邓鄧曹彭萧蕭蒋蔣沈苏蘇卢盧姜崔谭譚陆陸秦林"
_FOLLOWS_A_NAME = re.compile("[说說道问問笑的和与與也却卻，。！？、：”」]")
_ALSO_WORDS = frozenset(
    "will may mark rose grace hope faith bill jack pat rob sue grant chase dawn joy ray frank art drew hunter bob "
    "april june august summer autumn ash reed penny lily ivy sky river rich nick cliff miles victor wade lance".split()
)
_MONTHS = ("April", "May", "June", "August", "March")
_SENTENCE_OPENS = re.compile(r"""(?:^|[.!?…:;—–“‘"'(\n])[\s*_#>-]*\Z""")
_OBJECT = re.compile(
    r" (?:I|you|he|she|it|we|they|there|the|an?|this|that|these|those|my|your|his|her|its|our|their|me|him|us|them"
    r"|(?:any|some|every|no)(?:one|body|thing)?|do|not have)\b"
)
_ASKS = re.compile(r" [A-Z][^.!,;\n]*\?")
_DETERMINER = re.compile(r"(?i:\b(?:an?|my|your|his|its|their|last|free|good|ill)) \Z")
_BEFORE_A_MONTH = re.compile(r"(?i:\b(?:in|last|next|early|late|since|until|mid|\d+|\w+(?:th|st|nd|rd) of))[ -]\Z")
_NEXT_WORD, _CAPITALISED = re.compile(rf"[ -]{_LETTER}+"), re.compile(rf" [A-Z]{_LETTER}+")
_IN_SINGLE_QUOTES = re.compile(r"‘|(?:^|\s)'")
_NEAR = 80


class Spelling(NamedTuple):
    old: str
    new: str
    doubt: Doubt | None = None
    """Set for one that is changed only if the author says so."""


class Place(NamedTuple):
    start: int
    end: int
    new: str
    form: str
    """With what stands beside it, as the preview lists it and the author names it."""
    doubt: Doubt | None


@dataclass
class Finder:
    spellings: Sequence[Spelling]
    others: set[str] = field(default_factory=set)
    """Other people's names, and other things'. One that overlaps a spelling is a look-alike."""
    words: set[str] = field(default_factory=set)
    """The spellings that the book also has as ordinary words."""
    also: Sequence[str] = ()
    but: Sequence[str] = ()

    def learn(self, texts: Iterable[str]) -> None:
        """Find the longer names and the ordinary words that no card tells of."""
        short = [each.old for each in self.spellings if len(each.old) < 3 and HAN.match(each.old)]
        capitalised = {each.old: each.old.lower() for each in self.spellings if each.old.istitle()}
        for text in texts:
            self.others.update(name for old in short for name in _longer_names(text, old))
            for old, word in capitalised.items():
                if old not in self.words and word in text and re.search(rf"\b{re.escape(word)}\b", text):
                    self.words.add(old)

    def changes(self, text: str) -> list[Place]:
        return [place for place in self.places(text) if not place.doubt]

    def renamed(self, text: str) -> str:
        pieces, end = [], 0
        for place in self.changes(text) if self.pattern.search(text) else ():
            pieces += [text[end : place.start], place.new]
            end = place.end
        return "".join(pieces) + text[end:] if pieces else text

    def places(self, text: str) -> Iterator[Place]:
        for match in self.pattern.finditer(text):
            spelling, (start, end) = self._variants[match[0]], match.span()
            judge = _in_chinese if HAN.search(spelling.old) else self._in_english
            form, doubt = self._in_another_name(text, start, end) or judge(text, start, end)
            if spelling.doubt == "word" and form != match[0]:
                continue  # Nobody takes "bench" for Ben.
            form, doubt = (match[0], spelling.doubt) if spelling.doubt and not doubt else (form, doubt)
            place = Place(start, end, spelling.new, form, doubt)
            yield _with_possessive(text, self._as_the_author_says(text, place))

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, sorted(self._variants, key=len, reverse=True))))

    @cached_property
    def _variants(self) -> dict[str, Spelling]:
        """In capitals, at the start of a sentence or in a title, and with either apostrophe."""
        found = {spelling.old: spelling for spelling in self.spellings}
        for old, new, doubt in self.spellings:
            for written in (str.upper, _with_capital, str.title, _curly, _straight):
                found.setdefault(written(old), Spelling(written(old), written(new), doubt))
            if old.istitle() and not doubt:
                found.setdefault(old.lower(), Spelling(old.lower(), new, "word"))
        return found

    @cached_property
    def _overlaps(self) -> dict[str, list[tuple[str, int]]]:
        """By spelling, each other name that could lie over it, and how far before it that one would start."""
        return {
            old: [
                (other, before)
                for other in sorted(self.others, key=lambda name: (-len(name), name))
                if other not in old
                for before in range(1 - len(old), len(other))
                if (HAN.search(old) or other[max(before, 0) :].startswith(old))
                and other[max(before, 0) : before + len(old)] == old[max(-before, 0) : len(other) - before]
            ]
            for old in self._variants
        }

    def _in_another_name(self, text: str, start: int, end: int) -> tuple[str, Doubt] | None:
        for other, before in self._overlaps[text[start:end]]:
            if start >= before and text.startswith(other, start - before):
                first, last = min(start, start - before), max(end, start - before + len(other))
                # In 林默然后, the name may be either. So it is listed apart, for the author to say.
                word = _first_word(text[last - 1 : last + 3]) if last > end and HAN.match(other) else ""
                return text[first:last] + word[1:], "name"
        return None

    def _in_english(self, text: str, start: int, end: int) -> tuple[str, Doubt | None]:
        name, before, after = text[start:end], text[max(0, start - _NEAR) : start], text[end : end + _NEAR]
        if _IS_LETTER.match(before[-1:]) or re.match(rf"{_LETTER}|['’]t\b", after):
            head, tail = re.search(rf"{_LETTER}*\Z", before), re.match(rf"(?:{_LETTER}|['’]t\b)*", after)
            assert head and tail, "either may be empty"
            return f"{head[0]}{name}{tail[0]}", "word" if (head[0] + name).islower() else "name"
        if name.title() in self.words or name.lower() in _ALSO_WORDS:
            following = match[0] if (match := _NEXT_WORD.match(after)) else ""
            if lead := _DETERMINER.search(before) or (name in _MONTHS and _BEFORE_A_MONTH.search(before)):
                return lead[0] + name, "word" if name.istitle() else None
            dated = name in _MONTHS and following[1:2].isdecimal()
            opens = _SENTENCE_OPENS.search(before) and name[0].isupper()
            asks = name in ("Will", "May") and _ASKS.match(after)
            shouted = name.isupper() and (following[1:].isupper() or before[-3:].strip().isupper())
            if dated or shouted or after[:2] == "-o" or (opens and (asks or _OBJECT.match(after))):
                return name + following, "word"
        return name + (surname[0] if (surname := _CAPITALISED.match(after)) else ""), None

    def _as_the_author_says(self, text: str, place: Place) -> Place:
        """They name a form, or give a longer phrase. The longest that fits decides."""
        start, end = place.start, place.end
        fitting = [
            (len(phrase), phrase in self.but)
            for phrase in (*self.also, *self.but)
            if phrase == place.form
            or (len(phrase) > end - start and phrase in text[max(0, end - len(phrase)) : start + len(phrase)])
        ]
        return place._replace(doubt="author" if max(fitting)[1] else None) if fitting else place


def _in_chinese(text: str, start: int, end: int) -> tuple[str, Doubt | None]:
    """森林默默 has no 林默, since each character belongs to another word. 林默认为 has, or 林 would be left over."""
    at, covering = max(0, start - 3), []
    for word, kind in rjieba.tag(text[at : end + 3], False):
        # The dictionary's personal names include a great many such as 赵云引, which are a name and a verb.
        is_named = kind.startswith("nr") and text[start:end] in word and end - start > 1
        covering += [word] if at < end and at + len(word) > start and not is_named else []
        at += len(word)
    if (form := "".join(covering)) not in ("", text[start:end]) and all(len(word) > 1 for word in covering):
        return form, "word"
    return text[start : end + bool(HAN.match(text, end))], None


def _longer_names(text: str, old: str) -> Iterator[str]:
    for match in re.finditer(f"{re.escape(old)}([{_ENDS_A_NAME}{_MAY_END_A_NAME}])", text):
        last, end = match[1], match.end()
        is_likely = last in _ENDS_A_NAME or _FOLLOWS_A_NAME.match(text, end)
        if (
            is_likely
            and _first_word(text[end - 1 : end + 3]) == last
            and not _in_chinese(text, match.start(), end - 1)[1]
        ):
            yield match[0]


def is_a_word(text: str) -> bool:
    return _first_word(text) == text


def with_any_surname(given: str) -> set[str]:
    return {surname + given for surname in _SURNAMES}


def _first_word(text: str) -> str:
    return rjieba.cut(text, False)[0]


def _with_possessive(text: str, place: Place) -> Place:
    """James' hat becomes Tom's hat."""
    start, end = place.start, place.end
    if text[end - 1] != "s" or place.new.endswith("s") or text[end : end + 2] not in ("' ", "’ "):
        return place
    if _IN_SINGLE_QUOTES.search(text[text.rfind("\n", 0, start) + 1 : start]):
        return place
    return place._replace(end=end + 1, new=f"{place.new}{text[end]}s")


def _with_capital(name: str) -> str:
    return name[0].upper() + name[1:]


def _curly(name: str) -> str:
    return name.replace("'", "’")


def _straight(name: str) -> str:
    return name.replace("’", "'")
