"""Text as authors' editors save it: any common encoding, any line ending."""

import codecs
import re
from collections import Counter
from typing import NamedTuple

from schemas.errors import InkgateError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CHINESE = ("gb18030", "cp950")
_LEGACY = (*_CHINESE, "cp1252")
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
_USUAL_NAMES = {"utf-8-sig": "utf-8", "cp950": "big5"}
_SAMPLE = 200_000
_BINARY = r"[\x00-\x08\x0e-\x19]"
_SKIP_PAIR = "inkgate-skip-pair"
# Among the commonest characters of written Chinese, in both scripts. A wrong codec rarely produces them.
_COMMON = frozenset(
    "的一是不了在人有我他她这這个個们們中来來上大为為和到说說要就出会會也你那得着著下之过過，。、：“”「」"
)


def decode(raw: bytes, name: str) -> str:
    text = _characters(raw)
    if text is None or "\0" in text:
        raise InkgateError(
            f"{name} is not text in an encoding that can be told apart. Save it as UTF-8.",
            f"无法判断 {name} 的文字编码。请另存为 UTF-8。",
        )
    return _with_plain_line_ends(text)


def _with_plain_line_ends(text: str) -> str:
    text = text.lstrip("\ufeff")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _characters(raw: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return _attempt(raw, encoding)
    if b"\0" in raw:
        return _unmarked_utf16(raw)
    text = _attempt(raw, "utf-8")
    return _legacy(raw) if text is None else text


def _attempt(raw: bytes, encoding: str) -> str | None:
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError:
        return None


def _unmarked_utf16(raw: bytes) -> str | None:
    """Its line breaks give it away or, in a single line, its plain characters. UTF-8 with a stray NUL has neither."""
    readings = [text for encoding in ("utf-16-le", "utf-16-be") if (text := _attempt(raw, encoding))]
    best = max(readings, key=lambda text: (len(re.findall("[\r\n]", text)), -_beyond_ascii(text)), default="")
    plain, as_utf8 = len(best) - _beyond_ascii(best), _attempt(raw, "utf-8") or ""
    stray = as_utf8.count("\0") * 10 < len(as_utf8) and not re.search(_BINARY, as_utf8.replace("\0", ""))
    return best if not stray and (re.search("[\r\n]", best) or 4 * plain > len(best) > 0) else None


def _legacy(raw: bytes) -> str | None:
    """Big5 decodes as GB18030 without an error, so the codecs cannot simply be tried in order.

    The reading with far the fewest oddities is taken. A name alone may be as likely in two, and is then not guessed at.
    """
    readings = {encoding: text for encoding in _LEGACY if (text := _attempt(raw, encoding)) is not None}
    ranked = sorted((_oddities(text, encoding), text) for encoding, text in readings.items())
    if len(ranked) < 2:
        return next((text for odd, text in ranked if odd < 0.5 * _beyond_ascii(text)), None)
    (fewest, best), (next_fewest, _) = ranked[:2]
    return best if next_fewest - fewest >= 2 + 0.1 * min(200, _beyond_ascii(best)) else None


def _oddities(text: str, encoding: str) -> int:
    """What writing in this encoding seldom has, less what it nearly always has."""
    text = text[:_SAMPLE]
    if encoding not in _CHINESE:
        usual = len(
            re.findall(r"(?<=[A-Za-z])[à-öø-ÿ’](?![^\x00-\x7f’”])|(?<![^\x00-\x7f])[“”—](?![^\x00-\x7f])", text)
        )
        return len(re.findall(r"[^\x00-\x7fÀ-ÖØ-öø-ÿ‘’“”–—…«»£€°\xa0]|(?<=[À-ÿ])[À-ÿ]", text)) - 2 * usual
    inside_a_word = len(re.findall(r"(?<=[A-Za-z])[^\x00-\x7f](?![^\x00-\x7f])", text))
    counts = Counter(char for char in text if not char.isascii())
    return inside_a_word + sum(count * (-2 if char in _COMMON else _rarity(char)) for char, count in counts.items())


def _rarity(char: str) -> int:
    """Both standards list their punctuation first, then the characters in everyday use, then the rest."""
    simplified, traditional = (char.encode(encoding, "ignore") for encoding in ("gb2312", "big5"))
    if b"\xa1" < simplified < b"\xa4" or b"\xb0" < simplified < b"\xd8" or b"\xa4\x40" <= traditional < b"\xc6\x7f":
        return 0
    return 1 if simplified > b"\xd8" else 2


class Decoded(NamedTuple):
    text: str
    encoding: str
    unreadable: int
    """How many characters had to be replaced with U+FFFD."""


def decode_leniently(raw: bytes, name: str, encoding: str | None = None) -> Decoded:
    """For a manuscript, which has been through many hands: a few bad bytes do not make it unreadable."""
    chosen = encoding or _likeliest(raw)
    if not chosen:
        raise _not_text(name)
    try:
        codec = codecs.lookup(chosen).name
        codec = _SUPERSETS.get(codec, codec)
        whole = _attempt(raw, codec)
        text = raw.decode(codec, _SKIP_PAIR if codec in _CHINESE else "replace") if whole is None else whole
    except (LookupError, ValueError):
        raise InkgateError(
            f"There is no text encoding called {chosen}. Give --encoding one such as utf-8, gbk, big5 or utf-16.",
            f"没有名为 {chosen} 的文字编码。--encoding 可用 utf-8、gbk、big5、utf-16 等。",
        ) from None
    unreadable = text.count("\ufffd") if whole is None else 0
    if unreadable > 3 + len(text) // 100 and encoding:
        raise InkgateError(
            f"{name} is not in {encoding}: {unreadable:,} characters cannot be read. Give another --encoding, or none.",
            f"{name} 不是 {encoding} 编码：有 {unreadable:,} 个字符无法读取。请换一个 --encoding，或不指定。",
        )
    sample = text[:_SAMPLE].rstrip("\0") or text[:_SAMPLE]  # A download may end in padding.
    if unreadable > 3 + len(text) // 100 or len(re.findall(_BINARY, sample)) > 1 + len(sample) // 200:
        raise _not_text(name)
    return Decoded(_with_plain_line_ends(text), _USUAL_NAMES.get(codec, codec), unreadable)


def _not_text(name: str) -> InkgateError:
    return InkgateError(
        f"{name} is a binary file, or text in an encoding that cannot be told. If it is text, save it as UTF-8, or "
        "name its encoding with --encoding.",
        f"{name} 是二进制文件，或无法判断其文字编码。若是文本，请另存为 UTF-8，或用 --encoding 指定编码。",
    )


def _likeliest(raw: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return encoding
    head = raw[:_SAMPLE]
    if b"\0" in head:
        breaks = {name: head.decode(name, "replace").count("\n") for name in ("utf-16-le", "utf-16-be")}
        if 2 * max(breaks.values()) > head.count(b"\n") and head.count(b"\0") >= max(breaks.values()):
            return max(breaks, key=breaks.__getitem__)
    if not (first := re.search(rb"[\x80-\xff]", raw)) or _attempt(raw, "utf-8") is not None:
        return "utf-8"
    sample = raw[first.start() : first.start() + _SAMPLE]
    as_utf8 = sample.decode("utf-8", "replace")
    if _beyond_ascii(as_utf8) >= 4 * as_utf8.count("\ufffd"):
        return "utf-8"
    readings = {name: sample.decode(name, _SKIP_PAIR) for name in _CHINESE}
    (low, _), (high, best) = sorted((sum(char in _COMMON for char in text), name) for name, text in readings.items())
    if high > 2 * low and 12 * high > _beyond_ascii(readings[best]):
        return best
    return "cp1252" if 8 * _beyond_ascii(sample.decode("latin-1")) < len(head) else None


def _beyond_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def _skip_pair(error: UnicodeError) -> tuple[str, int]:
    """Python passes over one byte of a character that it lacks, and so misreads the characters after it."""
    assert isinstance(error, UnicodeDecodeError), "it is used only to decode"
    pair = error.object[error.start : error.start + 2]
    return "\ufffd", error.start + (2 if len(pair) == 2 and 0x81 <= pair[0] < 0xFF and pair[1] >= 0x40 else 1)


codecs.register_error(_SKIP_PAIR, _skip_pair)
