"""What one line says, if it is worded like a heading. Whether it is one is for the splitter to judge."""

import re
import unicodedata
from enum import IntEnum
from typing import Literal, NamedTuple

from manuscripts.numerals import CHINESE, CHINESE_AS_TYPED, ENGLISH, ROMAN, value_of
from manuscripts.prose import HAN
from schemas.words import Language, _, pgettext

Kind = Literal["chapter", "extra", "volume"]


class Trust(IntEnum):
    DOUBTFUL = 0
    """It reads like prose, and is a heading only where it fills a gap in the numbers."""
    FAIR = 1
    """It is a heading where its number comes next."""
    FIRM = 2


class Label(NamedTuple):
    kind: Kind
    family: str
    """The headings of a family are worded alike: `章`, `chapter`, `arabic`, `roman-titled`."""
    number: int | None
    title: str
    trust: Trust
    heading: str
    """The line, less any ornament, and any prefix that a site has put before it."""
    volume: str = ""
    """The volume that such a prefix names."""


CHAPTER_WORDS = ("章", "回", "chapter")
LESSER_WORDS = ("话", "节", "折", "幕", "episode", "stave", "canto", "adventure", "section")
BARE = tuple(f"{numerals}{form}" for form in ("", "-titled") for numerals in ("roman", "chinese", "english", "arabic"))
LONGEST = 200

_SAME_WORD = {"話": "话", "節": "节", "chap": "chapter", "ch": "chapter", "ep": "episode", "vol": "volume"}
_ORNAMENT = " #*_=~☆★◆◇●○■□※§·•、-—"
_BREAK = r"[\s:.、,·•|_\-—–―】\]〗〕》>)]"
_AFTER = rf"(?P<break>{_BREAK}*)(?P<title>.*)"
_OPEN = r"[【\[〖〔《<(]?\s*"
_ZH = rf"(?P<number>\d{{1,6}}|{CHINESE})"
_EN = rf"(?:the\s+)?(?P<number>\d{{1,6}}(?!\d|[.,]\d)|(?:{ROMAN})\b|{ENGLISH})"
_ZH_VOLUME = (
    rf"(?:第\s*(?:\d{{1,3}}|{CHINESE})\s*[卷部集篇册冊季]|卷之?\s*(?:\d{{1,3}}|{CHINESE})|[上中下终終][卷部册冊篇])"
)
_EN_VOLUME = rf"(?:volume|vol\.?|book|part|arc|act)\s+(?:the\s+)?(?:\d{{1,3}}\b|(?:{ROMAN})\b|{ENGLISH})"
_ZH_EXTRA = (
    "楔子|序章|序幕|序言|序曲|序篇|自序|代序|原序|前言|引子|引言|尾声|尾聲|终章|終章|终曲|后记|後記|后序|跋|序|附录|附錄|番外篇?|"
    "外传|外傳|间章|間章|幕间|幕間|特别篇|特別篇|大结局|大結局|作品相关|(?:上架|完本|完结|完結|新书|三江|卷末)感言|"
    "请假(?:条|一天|通知)|(?:更新|停更)通知|新书预告|写在[前后]面的?话?"
)
_EN_EXTRA = (
    "prologue|(?:first |second )?epilogue|"
    "preface|foreword|afterword|introduction|prelude|interlude|coda|conclusion|"
    "appendix|acknowledge?ments?|(?:author|translator)['’]?s? (?:note|preface)|about the author|extra|side story|"
    "bonus chapter|glossary"
)
_FLAGS = re.IGNORECASE | re.ASCII
_ZH_CHAPTER = re.compile(
    rf"(?P<prefix>.{{0,40}}?)(?P<heading>{_OPEN}第\s*(?P<number>\d{{1,6}}|{CHINESE_AS_TYPED})"
    rf"(?:[、~至-](?:\d{{1,6}}|{CHINESE}))?\s*(?P<word>[章回话話节節折幕]){_AFTER})"
)
_DIGIT = "[一二三四五六七八九]"
_ZH_MISTYPED = re.compile(rf"(?P<opening>[第弟]?){_ZH}(?P<word>[章张掌回]?)(?=[\s:]){_AFTER}")
_ZH_UNSPACED = re.compile(rf"(?P<number>{_DIGIT}?十{_DIGIT}?|{_DIGIT})(?P<title>[\w\s]{{2,20}})")
_HALF = re.compile(r"[上中下](?:\s|$)|\((?:[上中下]|\d\d?|[一二三四五])\)")
_AFTER_CAPTION = re.compile(rf"(?<=[^\w\s])\s*(?:CHAPTER|Chapter) ?(?:{ROMAN}|\d+)\.?$|CHAPTER ?{ROMAN}\.?$")
_CAPTION = re.compile(r"\[Illustration:\s*(.+)\]|([^\[]+)\]")
_ZH_CHAPTER_FIRST = re.compile(rf"(?P<word>章){_ZH}(?={_BREAK}|$){_AFTER}")
_EN_CHAPTER = re.compile(
    rf"(?P<prefix>{_EN_VOLUME}.{{0,40}}?)?(?P<heading>{_OPEN}"
    rf"(?P<word>chapter|chap|ch|episode|ep|stave|canto|adventure|section)"
    rf"(?:\.\s*|[\s_-]+|(?=\d)|(?<=chapter)(?=(?-i:[IVXLC]))){_EN}{_AFTER})",
    _FLAGS,
)
_VOLUME = re.compile(rf"{_OPEN}(?P<label>{_ZH_VOLUME}|{_EN_VOLUME}){_AFTER}", _FLAGS)
_VOLUME_NUMBER = re.compile(rf"\d+|{CHINESE}|(?<=\s)(?:{ENGLISH}|(?:{ROMAN})$)", _FLAGS)
_EXTRA = re.compile(
    rf"{_OPEN}(?:(?:{_ZH_EXTRA})(?:\s*(?:\d{{1,3}}|{CHINESE}))?|(?:{_EN_EXTRA})\b(?:\s+(?:\d{{1,3}}|{ROMAN}|{ENGLISH})\b)?"
    rf"|(?P<letter>letter)\s+{_EN}|(?P<last>chapter the last|最[终終]章)){_AFTER}",
    _FLAGS,
)
_BARE = re.compile(
    rf"{_OPEN}(?:(?P<arabic>\d{{1,4}})(?![\d%]|[.,:]\d)|(?P<chinese>{CHINESE})(?={_BREAK}|$)"
    rf"|(?P<english>{ENGLISH})(?=\s*[:.—–]|$)|(?P<roman>(?-i:{ROMAN}))(?=\s*[.:—–)\]]|\s+-|\s\s|$)){_AFTER}",
    _FLAGS,
)
_MAY_BE_LABEL = re.compile(
    rf"[^A-Za-z\u4e00-\u9fff]*(?:[\dⅠ-Ⅻ]|[IVXLCDM]+\b|{CHINESE}|[章卷上中下终終最弟正]|{_ZH_EXTRA}|[Ａ-Ｚ]"
    rf"|(?i:illus|vip|ch|ep|stave|canto|adventure|section|letter|vol|book|part|arc|act|{_EN_EXTRA}|{ENGLISH}))"
)
"""Most lines are prose, and are let go by this one quick look."""
_SITE = "正文卷?|(?:vip)?章节目录|vip[章卷]?节?|最新章节"
_SITE_PREFIX = re.compile(rf"(?:{_SITE}|\d{{1,5}})?", re.IGNORECASE)
_AFTER_SITE_PREFIX = re.compile(rf"(?:{_SITE})[\s_]+(.+)", re.IGNORECASE)
_WORD_GOES_ON = re.compile("回合|回[到头去来事]|节[课车]|章程|部[分队门]|集[团合]|季度")
_NOTE_BEGINS = re.compile(r"^\W*\S+ note\W*[:—–]|^\W*番外[的是里也还就都]", re.IGNORECASE)
"""The label of a note inside a chapter, or a sentence about a side story."""
_THE_END = re.compile(r"\(?(?:完|终|終|完结|结束|end|ends)\)?\.?", re.IGNORECASE)
_SMALL_WORDS = frozenset("a an and as at but by for from in into is of on or the to upon with".split())


def label_of(text: str) -> Label | None:
    if len(text) > LONGEST or not ("第" in text or _MAY_BE_LABEL.match(text)):
        return None
    text = _without_ornament(text)
    # An illustrated edition may have a heading only in a picture's caption, or as the caption's last line.
    caption = _CAPTION.fullmatch(text)
    if caption and (label := label_of(caption[1] or caption[2])) and label.family == "chapter":
        return label._replace(trust=min(label.trust, Trust.FAIR)) if caption[1] else label
    # Full-width digits and letters are matched as plain ones. Places must stay the same, to cut the line by them.
    plain = text if text.isascii() else text.translate(_NARROW)
    label = _chapter(text, plain) or _volume(text, plain) or _extra(text, plain) or _bare(text, plain)
    if not label and (rest := _AFTER_SITE_PREFIX.fullmatch(text)):
        return label_of(rest[1])
    return label or _mistyped(text, plain)


def unspaced_label(text: str) -> Label | None:
    """A Chinese numeral that runs into its title. So many lines begin that way that only a sequence makes it one."""
    match = _ZH_UNSPACED.fullmatch(text)
    return match and Label("chapter", "chinese-titled", value_of(match["number"]), match["title"], Trust.FAIR, text)


def captioned_label(text: str) -> Label | None:
    """Of a marked heading that holds a picture, whose caption comes before the chapter's number."""
    match = _AFTER_CAPTION.search(text)
    return match and label_of(match[0].strip())


def closes(label: Label, before: Label) -> bool:
    """Whether it says that the chapter before has ended, as `第三回 完` does."""
    return label.number == before.number and bool(_THE_END.fullmatch(label.title))


_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20, 0xA0: 0x20, 0x2003: 0x20}
_ROMAN_SIGNS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2160, 0x216C)}


def _without_ornament(text: str) -> str:
    bare = text.lstrip(_ORNAMENT + "＃\u3000")
    opening = text[: len(text) - len(bare)]
    return bare.rstrip(opening).strip() if opening else bare


def _chapter(text: str, plain: str) -> Label | None:
    match = _ZH_CHAPTER.fullmatch(plain) if "第" in plain else None
    match = match or _EN_CHAPTER.fullmatch(
        plain.translate(_ROMAN_SIGNS) if "Ⅰ" <= max(plain, default="") <= "Ⅻ" else plain
    )
    if not match:
        match = _ZH_CHAPTER_FIRST.fullmatch(plain)
        return match and Label("chapter", "章", value_of(match["number"]), match["title"], _trust(match), text)
    word, trust, volume = match["word"].lower(), _trust(match), ""
    if not match["break"] and _WORD_GOES_ON.match(word + match["title"]):
        if len(match["title"]) < 4:
            return None
        trust = Trust.DOUBTFUL
    prefix = text[: match.start("heading")].strip(" \u3000,.:：、-—_|·")
    if not _SITE_PREFIX.fullmatch(prefix.strip("【】[]")):
        prefix = prefix.removeprefix("正文").strip()
        named = _volume(prefix, prefix.translate(_NARROW)) or _extra(prefix, prefix.translate(_NARROW))
        if named and named.kind == "extra":
            return named._replace(heading=text, title=match["title"] or prefix, trust=trust)
        if named and named.trust > Trust.DOUBTFUL:
            volume = prefix
        elif _names_the_book(prefix, plain[match.end("prefix") - 1 :][:2], match["break"]):
            trust = min(trust, Trust.FAIR)
        else:
            return None
    heading = text[match.start("heading") :].strip()
    return Label(
        "chapter", _SAME_WORD.get(word, word), value_of(match["number"]), match["title"], trust, heading, volume
    )


def _names_the_book(prefix: str, joint: str, parted: str) -> bool:
    if set(joint) & set(" 》】"):
        return len(prefix) <= 20 and _is_title(prefix)
    return len(prefix) <= 12 and prefix.isalpha() and " " in parted


def _mistyped(text: str, plain: str) -> Label | None:
    """With 第 or 章 left out, or typed as a character of the same sound."""
    if not (match := _ZH_MISTYPED.fullmatch(plain)) or not (match["opening"] or match["word"] in ("章", "回")):
        return None
    trust = min(_trust(match), Trust.FAIR if match["word"] == "章" else Trust.DOUBTFUL)
    return Label(
        "chapter", "回" if match["word"] == "回" else "章", value_of(match["number"]), match["title"], trust, text
    )


def _volume(text: str, plain: str) -> Label | None:
    if not (match := _VOLUME.fullmatch(plain)) or _THE_END.fullmatch(match["title"]):
        return None
    if not match["break"] and _WORD_GOES_ON.match(match["label"][-1] + match["title"]):
        return None
    number = _VOLUME_NUMBER.search(match["label"])
    family = re.sub(r"[第之\s\d]|" + CHINESE, "", match["label"]) if HAN.search(match["label"]) else plain.split()[0]
    value = value_of(number[0]) if number else None
    return Label("volume", family.lower(), value, match["title"], _trust(match), text)


def _extra(text: str, plain: str) -> Label | None:
    if not (match := _EXTRA.fullmatch(plain)):
        return None
    title, trust = match["title"], _trust(match)
    if title and not match["break"] and not (title[0] in "(《【" or plain.startswith("番外")):
        return None
    if title and plain[0].isascii() and not match["break"].strip() and not re.match(r"(?i:to the|by) |[A-Z]\b", title):
        return None  # "Introduction Day came round again"
    if any(char.isalpha() for char in title) and not reads_as_title(title):
        trust = Trust.DOUBTFUL
    if _NOTE_BEGINS.search(plain) and not (in_title_case(title) and title[-1].isalnum() and " " in title):
        trust = Trust.DOUBTFUL
    if title.startswith(prefix := plain[: match.start("break")].strip()):  # A site's volume, named as its one chapter.
        text = text[match.start("title") :] if title[len(prefix) :][:1] in ("", " ") else text
    number = value_of(match["number"]) if match["letter"] else None
    return Label(
        "extra", "letter" if match["letter"] else "last" if match["last"] else "extra", number, title, trust, text
    )


def _bare(text: str, plain: str) -> Label | None:
    if not (match := _BARE.fullmatch(plain.translate(_ROMAN_SIGNS))):
        return None
    numerals = next(name for name in ("arabic", "chinese", "english", "roman") if match[name])
    title, trust = match["title"], _trust(match)
    if title and not match["break"] and (title[0].isascii() or not match[numerals].startswith("0")):
        return None
    if numerals == "english" and (not plain[0].isupper() or (plain.endswith(".") and not plain.isupper())):
        trust = Trust.DOUBTFUL
    return Label("chapter", numerals + ("-titled" if title else ""), value_of(match[numerals]), title, trust, text)


def _trust(match: re.Match[str]) -> Trust:
    title, parted = match["title"], match["break"]
    if not title:
        return Trust.DOUBTFUL if "," in parted else Trust.FIRM
    if HAN.search(match[0]):
        if "。" in title.rstrip("。") or len(title) > 50 or ("," in parted and "," in title):
            return Trust.DOUBTFUL
        if title.endswith(("。", ",", ":")):
            return Trust.FAIR if " " in parted and len(title) < 20 else Trust.DOUBTFUL
        if parted.strip(",") or _HALF.match(title):
            return Trust.FIRM
        return Trust.FAIR if len(title) <= 30 else Trust.DOUBTFUL
    if title[0].islower() or not (parted or title[0] in '(“"'):
        return Trust.FAIR if set(parted) & set(":-—–") else Trust.DOUBTFUL
    if in_title_case(title) or set(parted) & set(":-—–") or (len(title) < 80 and title[-1] not in ".,;"):
        return Trust.FIRM
    return Trust.FAIR if "." in parted else Trust.DOUBTFUL


def in_title_case(text: str) -> bool:
    words = [word for word in re.findall(r"[^\W\d_][\w'’-]*", text) if word not in _SMALL_WORDS]
    return bool(words) and sum(word[0].isupper() for word in words) > 0.75 * len(words)


def _is_title(text: str) -> bool:
    return len(text) <= 40 and not re.search("[。；“”「」]|[，：,:]$", text)


def reads_as_title(text: str) -> bool:
    """Whether a line with no number could be a title, and not the first sentence below one."""
    if HAN.search(text):
        return _is_title(text) and text[-1] not in "！？…"
    if len(text) > LONGEST or not any(char.isalpha() for char in text) or text[0].islower():
        return False
    return text[-1] not in ",:;" and (in_title_case(text) or (len(text) < 80 and text[-1] not in ".!?”\"’'—…"))


def numbered(heading: str, kind: Kind, number: int, language: Language) -> str:
    """A heading that says what it heads, as those that Inkgate writes do, so that any reader can split by it."""
    label = label_of(heading)
    if label and label.kind == kind and not label.volume:
        if label.trust > Trust.DOUBTFUL and (kind != "chapter" or label.family in CHAPTER_WORDS):
            return heading
        if label.number == number:
            heading = label.heading[len(label.heading) - len(label.title) :] if label.title else ""
    opening = {
        "chapter": pgettext("heading", "Chapter {number}", number=number),
        "volume": pgettext("heading", "Volume {number}", number=number),
        "extra": _("Extra"),
    }[kind].say(language)
    return pgettext("heading", "{number}: {title}", number=opening, title=heading).say(language) if heading else opening
