"""Text as authors' editors save it: any common encoding, any line ending. One that is in doubt is refused."""

import codecs
import re
from collections import Counter

from schemas.errors import InkgateError

MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
CHINESE_CODECS = ("gb18030", "cp950")
_LEGACY = (*CHINESE_CODECS, "cp1252")
SAMPLE = 200_000
BINARY = r"[\x00-\x08\x0e-\x19]"
# Among the commonest characters of written Chinese, in both scripts. A wrong codec rarely produces them.
COMMON = frozenset(
    "的一是不了在人有我他她这這个個们們中来來上大为為和到说說要就出会會也你那得着著下之过過，。、：“”「」"
)


def decode(raw: bytes, name: str) -> str:
    text = _characters(raw)
    if text is None or "\0" in text:
        raise InkgateError(
            f"{name} is not text in an encoding that can be told apart. Save it as UTF-8.",
            f"无法判断 {name} 的文字编码。请另存为 UTF-8。",
        )
    return with_plain_line_ends(text)


def with_plain_line_ends(text: str) -> str:
    text = text.lstrip("\ufeff")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _characters(raw: bytes) -> str | None:
    for mark, encoding in MARKS:
        if raw.startswith(mark):
            return attempt(raw, encoding)
    if b"\0" in raw:
        return _unmarked_utf16(raw)
    text = attempt(raw, "utf-8")
    return _legacy(raw) if text is None else text


def attempt(raw: bytes, encoding: str) -> str | None:
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError:
        return None


def _unmarked_utf16(raw: bytes) -> str | None:
    """Its line breaks give it away or, in a single line, its plain characters. UTF-8 with a stray NUL has neither."""
    readings = [text for encoding in ("utf-16-le", "utf-16-be") if (text := attempt(raw, encoding))]
    best = max(readings, key=lambda text: (len(re.findall("[\r\n]", text)), -beyond_ascii(text)), default="")
    plain, as_utf8 = len(best) - beyond_ascii(best), attempt(raw, "utf-8") or ""
    stray = as_utf8.count("\0") * 10 < len(as_utf8) and not re.search(BINARY, as_utf8.replace("\0", ""))
    return best if not stray and (re.search("[\r\n]", best) or 4 * plain > len(best) > 0) else None


def _legacy(raw: bytes) -> str | None:
    """Big5 decodes as GB18030 without an error, so the codecs cannot simply be tried in order.

    The reading with far the fewest oddities is taken. A name alone may be as likely in two, and is then not guessed at.
    """
    readings = {encoding: text for encoding in _LEGACY if (text := attempt(raw, encoding)) is not None}
    ranked = sorted((_oddities(text, encoding), text) for encoding, text in readings.items())
    if len(ranked) < 2:
        return next((text for odd, text in ranked if odd < 0.5 * beyond_ascii(text)), None)
    (fewest, best), (next_fewest, _) = ranked[:2]
    return best if next_fewest - fewest >= 2 + 0.1 * min(200, beyond_ascii(best)) else None


def _oddities(text: str, encoding: str) -> int:
    """What writing in this encoding seldom has, less what it nearly always has."""
    text = text[:SAMPLE]
    if encoding not in CHINESE_CODECS:
        usual = len(
            re.findall(r"(?<=[A-Za-z])[à-öø-ÿ’](?![^\x00-\x7f’”])|(?<![^\x00-\x7f])[“”—](?![^\x00-\x7f])", text)
        )
        return len(re.findall(r"[^\x00-\x7fÀ-ÖØ-öø-ÿ‘’“”–—…«»£€°\xa0]|(?<=[À-ÿ])[À-ÿ]", text)) - 2 * usual
    inside_a_word = len(re.findall(r"(?<=[A-Za-z])[^\x00-\x7f](?![^\x00-\x7f])", text))
    counts = Counter(char for char in text if not char.isascii())
    return inside_a_word + sum(count * (-2 if char in COMMON else _rarity(char)) for char, count in counts.items())


def _rarity(char: str) -> int:
    """Both standards list their punctuation first, then the characters in everyday use, then the rest."""
    simplified, traditional = (char.encode(encoding, "ignore") for encoding in ("gb2312", "big5"))
    if b"\xa1" < simplified < b"\xa4" or b"\xb0" < simplified < b"\xd8" or b"\xa4\x40" <= traditional < b"\xc6\x7f":
        return 0
    return 1 if simplified > b"\xd8" else 2


def beyond_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))
