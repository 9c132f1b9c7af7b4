"""One chapter as a serial platform's editor takes it: plain text, in which a Markdown mark would show as typed."""

import re

from manuscripts.prose import length
from manuscripts.writers.edition import subheading
from schemas.words import Language

_COMMENT = re.compile(r"<!--.{0,5000}?-->", re.DOTALL)
_SCENE_BREAK = re.compile(r"(?:\\?[-*_] *){3,}|#")
_TABLE_RULE = re.compile(r"\|[-:| ]*-[-:| ]*")
_LINE_MARKS = re.compile(r"^(?:>(?![_.<]) *)+|^(?:```|~~~)\w*$")
_BULLET = re.compile(r"^[-+*] +(?=\S)")
_PICTURE = re.compile(r"!\[[^\[\]]*\]\([^()\s]*\)")
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]*[./#][^()\s]*\)")
# A mark inside a word or a sum is none: f**k, 2*3*4, snake_case.
_MARKED = re.compile(
    r"(?<![A-Za-z0-9*\\])(?P<stars>\*{1,3})(?P<a>[^\s*].{0,3000}?)(?<![\s\\])(?P=stars)(?![0-9])"
    r"|(?<![\w\\])(?P<lines>_{1,3})(?P<b>[^\s_].{0,3000}?)(?<![\s\\])(?P=lines)(?!\w)"
    r"|(?<![~\\])~~(?P<c>[^\s~][^~]{0,3000})(?<!\s)~~(?!~)|(?<!\\)`(?P<d>[^`]{1,3000})`"
)
_ESCAPE = re.compile(r"\\([-!#*+.<>\[\]_`|~])")
_DEEPEST = 3
_BREAKS: dict[Language, str] = {"zh": "※　※　※", "en": "• • •"}


def as_pasted(paragraphs: list[str], language: Language) -> str:
    """Chinese has a line to each paragraph, indented by two characters. English has a blank line between them."""
    lines = _COMMENT.sub("", "\n".join(paragraphs)).split("\n")
    plain = [text for line in lines if (text := _plain_line(line.strip(), language))]
    return "\n".join(f"\u3000\u3000{text}" for text in plain) if language == "zh" else "\n\n".join(plain)


def platform_length(text: str, language: Language) -> int:
    """Chinese platforms count every character but spaces, and English ones whatever stands between spaces."""
    return length(text, "characters") if language == "zh" else len(text.split())


def unmarked(text: str) -> str:
    text = _LINK.sub(r"\1", _PICTURE.sub("", text))
    for __ in range(_DEEPEST):
        text = _MARKED.sub(lambda match: match["a"] or match["b"] or match["c"] or match["d"], text)
    return _ESCAPE.sub(r"\1", text).strip()


def _plain_line(line: str, language: Language) -> str:
    line = _LINE_MARKS.sub("", line)
    if _SCENE_BREAK.fullmatch(line):
        return _BREAKS[language]
    if _TABLE_RULE.fullmatch(line):
        return ""
    if line.startswith("|") and line.endswith("|"):
        line = ("\u3000" if language == "zh" else "  ").join(cell.strip() for cell in line[1:-1].split("|"))
    # A dash may open a line of speech, so it stays one.
    return unmarked(subheading(line) or _BULLET.sub(lambda mark: "– " if "-" in mark[0] else "• ", line))
