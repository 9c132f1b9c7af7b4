"""Text as authors' editors save it: any encoding that is usual for Chinese or English, and any line ending."""

import re
from contextlib import suppress

from schemas.errors import InkgateError

_USUAL = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5", "cp1252")
_LEAST_CONFIDENCE = 0.001
"""A single name scores above this, and a page in some other alphabet below it."""
_CHINESE_QUOTES = rb"(?P<gb18030>\xa1[\xaa\xad-\xb1])|(?P<cp950>\xa1[\xa5-\xa8])"
"""chardet takes English that was saved on a Chinese Windows for Windows-1252, in which these marks read as `¡°`."""


def decode(raw: bytes, name: str) -> str:
    with suppress(UnicodeDecodeError):
        if (encoding := encoding_of(raw)) and "\0" not in (text := raw.decode(encoding)):
            return with_plain_line_ends(text)
    raise InkgateError(
        f"{name} is not text in an encoding that can be told apart. Save it as UTF-8.",
        f"无法判断 {name} 的文字编码。请另存为 UTF-8。",
    )


def encoding_of(raw: bytes) -> str | None:
    """None for what is not text. Every command reads a book's own UTF-8, and loading chardet takes 0.1 s."""
    with suppress(UnicodeDecodeError):
        if "\0" not in raw.decode():
            return "utf-8"
    import chardet

    found = chardet.detect(raw, include_encodings=_USUAL, no_match_encoding="utf-8", compat_names=False)
    if found["encoding"] == "cp1252" and (quotes := re.search(_CHINESE_QUOTES, raw)):
        return quotes.lastgroup
    return found["encoding"] if found["confidence"] >= _LEAST_CONFIDENCE else None


def with_plain_line_ends(text: str) -> str:
    text = text.lstrip("\ufeff")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
