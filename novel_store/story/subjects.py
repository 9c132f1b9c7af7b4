"""Whom a passage is about, as far as its own chapter's words show. Nothing here needs a card."""

import re

from manuscripts.prose import HAN

_CAPITALISED = r"\b[A-ZÀ-Þ][a-zß-ÿ]{2,}\b"
_MID_SENTENCE = rf"(?<=[a-z,;] ){_CAPITALISED}"
_OPENS_SENTENCE = rf"({_CAPITALISED})(?:['’]s| (?:[a-z]+ed|was|had|said|took|sat|stood|came|went))\b"
_NOT_NAMES = frozenset(
    "She They You There That This What Who Which Then And But The Her His Its Our Their Nothing Something Everything "
    "Someone Somebody Nobody Everyone One None All Here How Why When Where Let God Heaven Monday Tuesday Wednesday "
    "Thursday Friday Saturday Sunday January February September October November December English French "
    "马上 高兴 白天 许多 周围 许久 高声 连忙 于是 小心 小声 老是 老实 常常 万一 任何 左右 "
    "夜里 忽然 突然 然后 低声 轻声 大声 冷笑 大笑 大怒 大喜 大惊 大叫 次日 后人 原来 如今 今日 此时 当下".split()
)
_SURNAMES = (
    "老小阿王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭林罗羅高郑鄭梁谢謝宋唐许許韩韓冯馮邓鄧曹彭曾肖萧蕭田董袁潘"
    "蒋蔣蔡余杜叶葉程苏蘇魏吕呂丁任沈姚卢盧姜崔钟鍾谭譚陆陸汪范金石廖贾賈夏韦韋傅白邹孟熊秦邱江尹薛阎段雷侯龙史陶黎贺"
    "顾顧毛郝龚邵万钱严武戴孔汤温柳楚云凌慕洛纪乔裴宁齐鲁关祝霍岳"
)
_GRAMMAR = (
    "的了着著是在他她它我你们們这這那之也而不就都又与與和得"
    "曰道说說問问个個有一便却卻只把被没沒还還已将將乃遂即皆其听聽见見笑"
)
_CLAUSE_START = rf"(?<!\w)((?![{_GRAMMAR}]){HAN.pattern}(?![{_GRAMMAR}]){HAN.pattern})(?=(\w?[曰道说說问問][：:，])?)"
_PRONOUN = re.compile(r"(?i:\b(?:he|him|his|she|her|they|their|them)\b)|(?<!其)[他她]|其(?![他实實中余餘])")


def likely_names(text: str) -> list[str]:
    """Words that a text uses as it would people's names. Some will be places, and some people will be missed."""
    words = {*re.findall(_MID_SENTENCE, text), *re.findall(_OPENS_SENTENCE, text)}
    common = set(re.findall(r"\b[a-z]+", text))
    names = {word for word in words if word.lower() not in common}
    openings = set(re.findall(_CLAUSE_START, text))
    likely = {name for name, speaks in openings if speaks or name[0] in _SURNAMES}
    names |= {name for name in likely if text.count(name) > 1 or (name[0] in _SURNAMES and f"\n{name}" in f"\n{text}")}
    return sorted(names - _NOT_NAMES)


def looks_like_a_name(word: str) -> bool:
    """Of a word that stands alone, as in a search."""
    if HAN.match(word):
        return 2 <= len(word) <= 3 and word[0] in _SURNAMES and word not in _NOT_NAMES
    return word.istitle()


def leaves_unnamed(text: str, names: list[str]) -> bool:
    """Whether it says "he" before it names anyone. Chinese may leave even that out."""
    pronoun = _PRONOUN.search(text)
    opening = text[: pronoun.start()] if pronoun else text
    return bool(pronoun or HAN.search(text)) and not any(name in opening for name in names)
