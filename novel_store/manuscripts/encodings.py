"""Decoding a manuscript, which has been through many hands: a few bad bytes do not make it unreadable."""

import codecs
import re
from typing import NamedTuple

from novel_store.decoding import (
    BINARY,
    CHINESE_CODECS,
    COMMON,
    MARKS,
    SAMPLE,
    attempt,
    beyond_ascii,
    with_plain_line_ends,
)
from schemas.errors import InkgateError

_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
_USUAL_NAMES = {"utf-8-sig": "utf-8", "cp950": "big5"}
_SKIP_PAIR = "inkgate-skip-pair"


class Decoded(NamedTuple):
    text: str
    encoding: str
    unreadable: int
    """How many characters had to be replaced with U+FFFD."""


def decode_leniently(raw: bytes, name: str, encoding: str | None = None) -> Decoded:
    chosen = encoding or _likeliest(raw)
    if not chosen:
        raise _not_text(name)
    try:
        codec = codecs.lookup(chosen).name
        codec = _SUPERSETS.get(codec, codec)
        whole = attempt(raw, codec)
        text = raw.decode(codec, _SKIP_PAIR if codec in CHINESE_CODECS else "replace") if whole is None else whole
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
    sample = text[:SAMPLE].rstrip("\0") or text[:SAMPLE]  # A download may end in padding.
    if unreadable > 3 + len(text) // 100 or len(re.findall(BINARY, sample)) > 1 + len(sample) // 200:
        raise _not_text(name)
    return Decoded(with_plain_line_ends(text), _USUAL_NAMES.get(codec, codec), unreadable)


def _not_text(name: str) -> InkgateError:
    return InkgateError(
        f"{name} is a binary file, or text in an encoding that cannot be told. If it is text, save it as UTF-8, or "
        "name its encoding with --encoding.",
        f"{name} 是二进制文件，或无法判断其文字编码。若是文本，请另存为 UTF-8，或用 --encoding 指定编码。",
    )


def _likeliest(raw: bytes) -> str | None:
    for mark, encoding in MARKS:
        if raw.startswith(mark):
            return encoding
    head = raw[:SAMPLE]
    if b"\0" in head:
        breaks = {name: head.decode(name, "replace").count("\n") for name in ("utf-16-le", "utf-16-be")}
        if 2 * max(breaks.values()) > head.count(b"\n") and head.count(b"\0") >= max(breaks.values()):
            return max(breaks, key=breaks.__getitem__)
    if not (first := re.search(rb"[\x80-\xff]", raw)) or attempt(raw, "utf-8") is not None:
        return "utf-8"
    sample = raw[first.start() : first.start() + SAMPLE]
    as_utf8 = sample.decode("utf-8", "replace")
    if beyond_ascii(as_utf8) >= 4 * as_utf8.count("\ufffd"):
        return "utf-8"
    readings = {name: sample.decode(name, _SKIP_PAIR) for name in CHINESE_CODECS}
    (low, _), (high, best) = sorted((sum(char in COMMON for char in text), name) for name, text in readings.items())
    if high > 2 * low and 12 * high > beyond_ascii(readings[best]):
        return best
    return "cp1252" if 8 * beyond_ascii(sample.decode("latin-1")) < len(head) else None


def _skip_pair(error: UnicodeError) -> tuple[str, int]:
    """Python passes over one byte of a character that it lacks, and so misreads the characters after it."""
    assert isinstance(error, UnicodeDecodeError), "it is used only to decode"
    pair = error.object[error.start : error.start + 2]
    return "\ufffd", error.start + (2 if len(pair) == 2 and 0x81 <= pair[0] < 0xFF and pair[1] >= 0x40 else 1)


codecs.register_error(_SKIP_PAIR, _skip_pair)
