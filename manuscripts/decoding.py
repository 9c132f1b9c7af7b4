"""Text as authors' editors save it: any encoding that is usual for Chinese or English, and any line ending.

A book's own files are decoded strictly. A manuscript has been through many hands, so a few bad bytes are forgiven.
"""

import codecs
import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from schemas.errors import InkgateError
from schemas.lazy import lazy_import
from schemas.words import _

if TYPE_CHECKING:
    import chardet
else:
    chardet = lazy_import("chardet")

_USUAL = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5", "cp1252")
_LEAST_CONFIDENCE = 0.001
"""A single name scores above this, and a page in some other alphabet below it."""
_CHINESE_QUOTES = rb"(?P<gb18030>\xa1[\xaa\xad-\xb1])|(?P<cp950>\xa1[\xa5-\xa8])"
"""chardet takes English that was saved on a Chinese Windows for Windows-1252, in which these marks read as `¡°`."""

# A row of = alone underlines a heading, and >>>>>>> ALERT <<<<<<< is decoration.
_MARKER = re.compile(
    r"^[ \t]*(?:([<>|])\1{6} [^<>|\n]+$|<{7} *$(?=(?:\n(?![ \t]*<{7}|={7}).*+)*+\n={7}$))", re.MULTILINE
)

_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
_USUAL_NAMES = {"utf-8-sig": "utf-8", "cp950": "big5", "big5hkscs": "big5"}
_DOUBLE_BYTE = ("gb18030", "cp950", "big5hkscs")
_SKIP_PAIR = "inkgate-skip-pair"


def decode(raw: bytes, name: str) -> str:
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := raw.decode()):  # Nearly every file of a book, which need not be decoded twice.
            return with_plain_line_ends(text)
    with suppress(UnicodeDecodeError):
        if (encoding := encoding_of(raw)) and "\0" not in (text := raw.decode(encoding)):
            return with_plain_line_ends(text)
    raise InkgateError(_("{name} is not text in an encoding that can be told apart. Save it as UTF-8.", name=name))


def encoding_of(raw: bytes) -> str | None:
    """None for what is not text. Every command reads a book's own UTF-8, and loading chardet takes 0.1 s."""
    with suppress(UnicodeDecodeError):
        if "\0" not in raw.decode():
            return "utf-8"
    found = chardet.detect(raw, include_encodings=_USUAL, no_match_encoding="utf-8", compat_names=False)
    if found["encoding"] == "cp1252" and (quotes := re.search(_CHINESE_QUOTES, raw)):
        return quotes.lastgroup
    return found["encoding"] if found["confidence"] >= _LEAST_CONFIDENCE else None


def with_plain_line_ends(text: str) -> str:
    text = text.lstrip("\ufeff")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def merged(text: str, name: str) -> str:
    if any(sign * 7 in text for sign in "<>|") and (marker := _MARKER.search(text)):
        line, shown = text.count("\n", 0, marker.start()) + 1, marker[0].strip()[:40]
        raise InkgateError(
            _(
                "{name}, line {line}: «{shown}» is a conflict marker, left by a merge. Keep the version that "
                "you want, delete the marker lines, and try again.",
                name=name,
                line=line,
                shown=shown,
            )
        )
    return text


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
            _(
                "There is no text encoding called {chosen}. Give --encoding one such as utf-8, gbk, big5 or utf-16.",
                chosen=chosen,
            )
        ) from None
    unreadable = text.count("\ufffd") - raw.decode(codec, "ignore").count("\ufffd") if "\ufffd" in text else 0
    if unreadable > 3 + len(text) // 100:
        raise _not_in(encoding, name, unreadable) if encoding else _not_text(name)
    return Decoded(merged(with_plain_line_ends(text), name), _USUAL_NAMES.get(codec, codec), unreadable)


def _not_in(encoding: str, name: str, unreadable: int) -> InkgateError:
    return InkgateError(
        _(
            "{name} is not in {encoding}: {unreadable:,} characters cannot be read. Give another --encoding, or none.",
            name=name,
            encoding=encoding,
            unreadable=unreadable,
        )
    )


def _not_text(name: str) -> InkgateError:
    return InkgateError(
        _(
            "{name} is a binary file, or text in an encoding that cannot be told. If it is text, save it as "
            "UTF-8, or name its encoding with --encoding.",
            name=name,
        )
    )


def _skip_pair(error: UnicodeError) -> tuple[str, int]:
    """Python passes over one byte of a character that it lacks, and so misreads the characters after it."""
    assert isinstance(error, UnicodeDecodeError), "it is used only to decode"
    pair = error.object[error.start : error.start + 2]
    return "\ufffd", error.start + (2 if len(pair) == 2 and 0x81 <= pair[0] < 0xFF and pair[1] >= 0x40 else 1)


codecs.register_error(_SKIP_PAIR, _skip_pair)
