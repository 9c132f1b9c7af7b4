"""A download site's adverts, told from the story clause by clause, since a site drops them into the middle of a line.

A story may speak of websites, so an address is not enough: an advert speaks for the site, to the reader.
"""

import re
from itertools import groupby

from manuscripts.prose import HAN

_ADDRESS = (
    r"(?a:(?:https?://|\bw{3}\.)[\w./?=&%#~-]*[\w/]"
    r"|(?<![\w.-])[\w.-]{1,40}\.(?:com|net|org|cc|cn|la|info|me|tw|co|io|top|xyz|vip)\b(?:/[\w./?=&%#~-]*[\w/])?)"
)
_OPENING = r"(?:天才)?[一壹]秒[记記]住|[请請][记記]住本[书書站]|本小?章[还還]?未完|这章没有结束|小主，这个章节后面还有"
_FORMULA = re.compile(
    r"[一壹]秒[记記]住(?:本[站网]|[【『]|$)|[请請][记記]住本[书書]首[发發]"
    r"|^本[书書文]首[发發]于.{2,12}[网網]\W*$|本小?章[还還]?未完\W|^这章没有结束，$"
    r"|这个章节后面还有|点击下一页继续|请点击下一页|^后面更精彩\W*$|请翻页\W*$"
    r"|^喜欢.{1,30}请大家收藏|更新速度全网最快|找不到书请留言|章节错误.{0,3}点此举报"
    r"|^\W*(?:本章完|未完待续|章节内容(?:开始|结束))\W*$"
)
_FURNITURE = re.compile(
    r"(?:[^。，]{0,10}更新时间[:：]\s*\d{4}-|[^。，]{0,30}本章字数[:：])[^。]{0,50}|\W*本章结束(?:\W.{0,20})?"
    r"|(?i:\W*(?:(?:[上下]一[章页]|(?:返回|章节)?目录|加入书签|(?:previous|next) chapter|table of contents)\W*){2,5})"
)
"""Whole lines that a site's pages have."""
_APPEAL = re.compile(r"[(（]未完待续[。，][^()（）]{1,120}[)）]")
_VOICE = re.compile(
    r"(?<![这那一几每两整半日基根原版课剧账])本(?:站|[书書]|章|文|作品|小说)"
    r"|(?<![邀申聘宴])[请請]您?(?:记住|記住|收藏|访问|登[录陆]|关注|点击|搜索|购买|支持正版|到|于下载)"
    r"|欢迎|尽在|手机用户|手机版|[无無][弹彈]窗|无广告|最快更新|更新最快|仅供试阅|最新章[节節]|最新网址|(?:百度|谷歌)搜索|看书就"
    r"|(?:^\W*This|(?:\b[Yy]ou\b.{0,30}|[,:;]|source of) this) "
    r"(?:story|chapter|novel|tale|narrative|content)\b"
    r"|\breport (?:it|any|the violation)\b"
    r"|^\W*(?:Please )?(?i:read|visit|find|follow|search|report|support|bookmark|go to"
    r"|for (?:more|the (?:latest|fastest)))\b"
)
_SITE_WORD = re.compile(
    r"本站|本[书書]|作品|作者|书籍|[网網]站|小说网|书网|书屋|电子书|最新|章[节節]|首[发發]|域名|[网網]址|地址|手机|免费|下载|上传|校对|整理|版权|"
    r"正版|试阅|全本|弹窗|广告|更新|最快|笔趣阁|[记記]住|收藏|[阅閱][读讀]|精彩|内容|提供|小说|购买|欢迎|书评|txt"
    r"|\b(?:chapters?|(?:web ?)?novels?|latest|free|updated?s?|read|stolen|report(?:ed)?|violation|original|author"
    r"|permission|consent|unauthori[sz]ed|story|source|content|ads)\b",
    re.IGNORECASE,
)
_PLACE = re.compile(rf"{_ADDRESS}|\b(?:Royal ?Road|Amazon)\b", re.IGNORECASE)
_FICTION = re.compile(r"\b(?:chapters?|(?:web ?)?novels?|story|tale|narrative|content)\b", re.IGNORECASE)
_NARRATION = re.compile(r"(?<!其)他|她|我(?!们)|(?<![为為除])了|\b(?:[Ss]he|[Hh]e|I|[Tt]hey|her|his|him|my|said|had)\b")
_QUOTED = r"“[^“”]*”?|「[^「」]*」?|\"[^\"]*\"?"
_CLAUSE = re.compile(
    rf"{_QUOTED}|(?:[(（【\[]?(?:{_OPENING})|(?!{_ADDRESS}).)?(?:(?!{_ADDRESS}|{_OPENING})[^“「\"(（【\[。！？，；…!?,;)）】\]])*"
    rf"(?:{_ADDRESS})?[。！？，；…!?,;.)）】\]\s]*",
    re.IGNORECASE,
)
_SENTENCE = re.compile(rf"{_QUOTED}|(?:\[|[^“「\"\[])(?:[^“「\".!?\[\]]|\.(?=\w))*[.!?\]\s]*")
_SIGN = re.compile(
    r"本[站章小]|本[书書].{0,12}(?:首[发發]|网|下载|更新)|秒[记記]住|更新|待续|章[节節]|下一[页章]|翻页|这章|更精彩|收藏|[弹彈]窗|试阅|找不到书"
    r"|\.[a-zA-Z]{2}|Amazon|Royal ?Road|Next Chapter"
)
"""Most lines are let go by this one quick look."""
_FULL_WIDTH = {code: code - 0xFEE0 for code in (*range(0xFF21, 0xFF3B), *range(0xFF41, 0xFF5B), 0xFF0E)}
_INTRODUCING = ("：", ":", "说，", "道，", "写着，")
"""What follows these is something that a character says or reads."""
_LONGEST = 200


def without_adverts(text: str) -> tuple[str, str]:
    """What a line has of story, and of advert."""
    if not _SIGN.search(text):
        return text, ""
    if _FURNITURE.fullmatch(text):
        return "", text
    story, adverts = "", "".join(_APPEAL.findall(text))
    for of_a_site, run in groupby(_pieces(_APPEAL.sub("", text)), _may_be_advert):
        words = "".join(run)
        shown = story.rstrip().endswith(_INTRODUCING)
        inside = story.endswith("，") or words.endswith("，")
        if of_a_site and not shown and _is_advert(words, alone=words == text, inside=inside):
            adverts += words
        else:
            story += words
    return (story.strip(), adverts.strip()) if any(char.isalnum() for char in story) or not adverts else ("", text)


def is_small_print(text: str, *, words: int = 2) -> bool:
    """Such as a site ends a file with. It is too little to go by, except among adverts."""
    sentences = [part for part in re.split(rf"[。．！？]|[.!?] |{_ADDRESS} ", text) if any(map(str.isalnum, part))]
    on_topic = all(map(_SITE_WORD.search, sentences)) and _site_words(text) >= words
    return (
        len(text) <= _LONGEST
        and on_topic
        and bool(HAN.search(text))
        and not (_NARRATION.search(text) or text[0] in "“「")
    )


def _pieces(text: str) -> list[str]:
    """Clauses of Chinese, or sentences of English. Together they are the whole text."""
    plain, pattern = _plain(text), _CLAUSE if HAN.search(text) else _SENTENCE
    return [text[match.start() : match.end()] for match in pattern.finditer(plain) if match[0]]


def _plain(text: str) -> str:
    """As long as it was. A ． is the dot of an address, unless it ends a Chinese sentence."""
    return re.sub(rf"(?<={HAN.pattern})．(?![A-Za-zＡ-Ｚａ-ｚ])", "。", text).translate(_FULL_WIDTH)


def _site_words(text: str) -> int:
    return len({word.lower() for word in _SITE_WORD.findall(text)})


def _may_be_advert(piece: str) -> bool:
    piece = _plain(piece)
    if piece[0] in '“「"' or len(piece) > _LONGEST:
        return False
    if _FORMULA.search(piece):
        return True
    if _NARRATION.search(piece):
        return False
    words = _site_words(piece)
    return bool(_PLACE.search(piece) or (words and _VOICE.search(piece)) or (words > 1 and HAN.search(piece)))


def _is_advert(text: str, *, alone: bool, inside: bool) -> bool:
    if any(map(_FORMULA.search, _pieces(text))):
        return not (inside and text.startswith("未完待续"))
    if inside and not re.search("本[站书書]", text):
        return False
    text = _plain(text)
    words, voices, placed = _site_words(text), len(_VOICE.findall(text)), bool(_PLACE.search(text))
    if not HAN.search(text):
        return placed and voices > 0 and words > 1 and bool(_FICTION.search(text))
    signature = alone and placed and words > 1 and not text.endswith("。")  # A site's name, address and trade.
    return (
        signature or (placed and voices > 0 and words > 0 and _addresses_the_reader(text)) or (voices > 1 and words > 3)
    )


def _addresses_the_reader(text: str) -> bool:
    """A character may look for the latest chapter on a site, and only the site says “this site” or “please”."""
    return any(voice not in ("最新章节", "最新章節", "手机版") for voice in _VOICE.findall(text)) or "。" not in text
