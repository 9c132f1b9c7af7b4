"""Text as authors' editors save it: any common encoding, any line ending."""

import codecs

from schemas.errors import InkgateError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LEGACY = ("gb18030", "cp950", "cp1252")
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
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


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
    readings = [text for encoding in ("utf-16-le", "utf-16-be") if (text := _attempt(raw, encoding))]
    return max((text for text in readings if "\n" in text), key=lambda text: text.count("\n"), default=None)


def _legacy(raw: bytes) -> str | None:
    """Big5 decodes as GB18030 without an error, so the codecs cannot simply be tried in order."""
    readings = {encoding: text for encoding in _LEGACY if (text := _attempt(raw, encoding)) is not None}
    chinese = [text for encoding, text in readings.items() if encoding != "cp1252"]
    scores = sorted(((sum(char in _COMMON for char in text), text) for text in chinese), reverse=True)
    if scores and scores[0][0] > 2 * sum(score for score, _ in scores[1:]):
        return scores[0][1]
    from charset_normalizer import from_bytes  # slow to import, and seldom needed

    best = from_bytes(raw, cp_isolation=list(readings)).best() if readings else None
    return None if best is None else str(best)
