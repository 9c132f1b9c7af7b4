"""Decoding a manuscript, which has been through many hands: a few bad bytes do not make it unreadable."""

import codecs
from typing import NamedTuple

from manuscripts.conflict_markers import merged
from manuscripts.decoding import encoding_of, with_plain_line_ends
from schemas.errors import InkgateError

_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
_USUAL_NAMES = {"utf-8-sig": "utf-8", "cp950": "big5", "big5hkscs": "big5"}
_DOUBLE_BYTE = ("gb18030", "cp950", "big5hkscs")
_SKIP_PAIR = "inkgate-skip-pair"


class Decoded(NamedTuple):
    text: str
    encoding: str
    unreadable: int
    """How many characters had to be replaced with U+FFFD."""


def decode_leniently(raw: bytes, name: str, encoding: str | None = None) -> Decoded:
    chosen = encoding or encoding_of(raw)
    if not chosen:
        raise _not_text(name)
    try:
        codec = codecs.lookup(chosen).name
        codec = _SUPERSETS.get(codec, codec)
        text = raw.decode(codec, _SKIP_PAIR if codec in _DOUBLE_BYTE else "replace")
    except (LookupError, ValueError):
        raise InkgateError(
            f"There is no text encoding called {chosen}. Give --encoding one such as utf-8, gbk, big5 or utf-16.",
            f"没有名为 {chosen} 的文字编码。--encoding 可用 utf-8、gbk、big5、utf-16 等。",
        ) from None
    unreadable = text.count("\ufffd") - raw.decode(codec, "ignore").count("\ufffd") if "\ufffd" in text else 0
    if unreadable > 3 + len(text) // 100:
        raise _not_in(encoding, name, unreadable) if encoding else _not_text(name)
    return Decoded(merged(with_plain_line_ends(text), name), _USUAL_NAMES.get(codec, codec), unreadable)


def _not_in(encoding: str, name: str, unreadable: int) -> InkgateError:
    return InkgateError(
        f"{name} is not in {encoding}: {unreadable:,} characters cannot be read. Give another --encoding, or none.",
        f"{name} 不是 {encoding} 编码：有 {unreadable:,} 个字符无法读取。请换一个 --encoding，或不指定。",
    )


def _not_text(name: str) -> InkgateError:
    return InkgateError(
        f"{name} is a binary file, or text in an encoding that cannot be told. If it is text, save it as UTF-8, or "
        "name its encoding with --encoding.",
        f"{name} 是二进制文件，或无法判断其文字编码。若是文本，请另存为 UTF-8，或用 --encoding 指定编码。",
    )


def _skip_pair(error: UnicodeError) -> tuple[str, int]:
    """Python passes over one byte of a character that it lacks, and so misreads the characters after it."""
    assert isinstance(error, UnicodeDecodeError), "it is used only to decode"
    pair = error.object[error.start : error.start + 2]
    return "\ufffd", error.start + (2 if len(pair) == 2 and 0x81 <= pair[0] < 0xFF and pair[1] >= 0x40 else 1)


codecs.register_error(_SKIP_PAIR, _skip_pair)
