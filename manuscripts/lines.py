"""What every reader gives the splitter: the lines that are not blank, and how each was laid out."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from manuscripts.manuscript import Aside
from schemas.words import Words

_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_ODD_SPACE = re.compile("[\t\n\x0b\x0c\r\x1c-\x1f\x85\u2028\u2029]")
_SENTENCE_END = re.compile(r"""[.!?:。．！？…：；—～”’"'」』）)】》\]][*_]*$""")
MARKDOWN_HEADING = re.compile(r"(#{1,6})[ \xa0\u3000]+(?=\S)")
TITLE_PAGE_STYLE = "Title Page"
"""It begins the names of Word's styles for an exported cover, pen name and blurb, which are no part of the story."""
PAGE_TOP = 9
"""The gap above the first line of a file."""


@dataclass(slots=True)
class Line:
    number: int
    text: str
    gap: int = 1
    """The blank lines above it."""
    indent: int = 0
    level: int = 0
    """Above 0, its file marks it as a heading; 1 is the highest."""
    file: str = ""
    carries_on: bool = False
    """A page marker cut it from the line before."""
    opens_scene: bool = False
    """A rule, an ornament or a space stands above it, where plain text would have `* * *`."""
    listed: bool = False
    """Word shows it as an item of a list."""
    cell: tuple[int, int] | None = None
    """In a Word table: its row, counted through the file, and its column."""

    @property
    def where(self) -> str:
        return f"{self.file}:{self.number}" if self.file else str(self.number)


@dataclass
class Document:
    lines: list[Line]
    format: Literal["txt", "md", "epub", "docx", "folder"]
    encoding: str = "utf-8"
    chapter_level: int = 0
    """Above 0, the reader knows that the headings of this level are the chapters'."""
    asides: list[Aside] = field(default_factory=list)
    warnings: list[Words] = field(default_factory=list)
    hidden: dict[Words, list[Line]] = field(default_factory=dict)
    """What the file itself marks as no part of its text, by kind."""
    title: str = ""
    """What its front matter calls it."""


def printable(text: str) -> str:
    """One line, with nothing that XML cannot hold, and each accent joined to its letter."""
    text = unicodedata.normalize("NFC", text)
    return text if text.isprintable() else _ODD_SPACE.sub(" ", _UNPRINTABLE.sub("", text))


def width(text: str) -> int:
    """In the columns of a fixed-width page, where a Chinese character takes two."""
    return len(text) if text.isascii() else len(text.encode("gbk", "replace"))


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-6:]))


def aside(what: Words, lines: list[Line]) -> Aside:
    return Aside(what, lines[0].where, [line.text for line in lines])


def lines_of(text: str) -> Iterator[Line]:
    """Of plain text or Markdown."""
    number, last, start = 1, -PAGE_TOP, 0
    for match in re.finditer(r"[^\n]+", text):
        number, start = number + text.count("\n", start, match.start()), match.start()
        whole = printable(match[0].replace("\t", "    ", 1) if match[0][0] == "\t" else match[0])
        if not (words := whole.strip()):
            continue
        line = Line(number, words, number - last - 1, width(whole[: whole.index(words[0])]))
        if line.indent < 4 and (marks := MARKDOWN_HEADING.match(words)):
            title = words[marks.end() :].strip()
            line.level, line.text = (
                len(marks[1]),
                title.rstrip("#").strip() if title.endswith(" " + marks[1]) else title,
            )
        last = number
        yield line
