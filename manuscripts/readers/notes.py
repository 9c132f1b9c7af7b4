"""Setting notes in any format, as lines that know their headings. A table's row is a line that names its columns."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest
from typing import TYPE_CHECKING

from manuscripts.decoding import decode_leniently
from manuscripts.lines import Document, Line, ends_sentence, lines_of, width
from manuscripts.prose import HAN, Prose
from manuscripts.readers.markdown import read_markdown
from schemas.lazy import lazy_import
from schemas.words import Words, _

if TYPE_CHECKING:
    from manuscripts.readers import file
else:
    file = lazy_import("manuscripts.readers.file")

_LONGEST_LINE, _LONGEST_HEADING, _WRAPPED = 600, 40, 56
_SHOWN = (_("A file's front matter"), _("Footnotes"))
"""In a manuscript they are no part of the story, but in notes they are notes."""
_BULLET = re.compile(r"(?:[-*+>] +|[•·●○■□◆◇▪※→]\s*)+")
_NUMBER = re.compile(r"[(（]?(?:\d{1,3}|[一二三四五六七八九十]{1,3})[.)）、．](?!\d)|[①-⑳]")
_LABEL = re.compile(r"[^:：。.，,]{1,24}[:：]")
_ORNAMENT = re.compile(r"[-=*_~#|:+—─━═·•\s]*")
_EMPHASIS = re.compile(r"(\*{1,3}|__)(?=\S)(.+?)(?<=\S)\1")
_HEADINGS = {
    7: re.compile(
        r"[一二三四五六七八九十]{1,3}[、.．].+|第.{1,3}(?:部分|篇|节).*|[=—-]{2,}.+[=—-]{2,}|[A-Z][A-Z &]{3,}:?"
    ),
    8: re.compile(r"[【\[〖][^】\]〗]+[】\]〗][:：]?|\*\*[^*]+\*\*[:：]?|[(（][一二三四五六七八九十]{1,3}[)）].+"),
    10: re.compile(r"[^:：]+[:：]"),
}
"""What plain text marks them by. Their levels are below Markdown's."""
_BARE, _LEAD_IN = 9, 10
_CELL = re.compile(r"(?<=[；])|(?<=;) | \| ")


@dataclass(frozen=True)
class NoteLine:
    number: int
    text: str
    headings: tuple[str, ...] = ()
    """Those that it stands under, the highest first. A heading stands under itself."""
    is_heading: bool = False
    is_listed: bool = False


def sentences_of(line: str) -> list[str]:
    """A cell, and what a semicolon sets off, count as sentences."""
    sentences = (each.text for each in Prose.of("-", [line]).sentences)
    parts = [part.strip() for sentence in sentences for part in _CELL.split(sentence)]
    return [part.removeprefix("| ") for part in parts if re.search(r"\w", part) and not _NUMBER.fullmatch(part)]


def as_text(raw: bytes, name: str, encoding: str | None = None) -> tuple[str, list[Words]]:
    """Text and Markdown as they are, and anything else as Markdown. Also what the author should hear of it."""
    document = file.read_file(raw, name, encoding)
    left_out = (what for what, lines in document.hidden.items() if lines and what not in _SHOWN)
    warnings = [*document.warnings, *(_("Left out: {what}.", what=what) for what in left_out)]
    if document.format in ("docx", "epub"):
        return "".join(_as_markdown(document.lines)).lstrip(), warnings
    text = decode_leniently(raw, name, encoding).text
    if name.lower().endswith(".csv"):
        delimiter = max(",;\t", key=text[:2000].count)
        rows = csv.reader(text.splitlines(keepends=True), delimiter=delimiter)
        return "\n".join(_as_row(row) for row in rows), warnings
    return text, warnings


def note_lines(text: str, name: str) -> list[NoteLine]:
    rows = re.sub(r"(?m)^.*\S\t.*\t.*\S.*$", lambda row: _as_row(row[0].split("\t")), text)
    document = read_markdown(rows, "utf-8") if name.lower().endswith(".md") else Document(list(lines_of(rows)), "txt")
    kept = (line for what in _SHOWN for line in document.hidden.get(what, []))
    lines = sorted([*document.lines, *kept], key=lambda line: line.number)
    return list(_under_headings(_unwrapped(list(_with_columns_named(lines)))))


def _as_markdown(lines: list[Line]) -> Iterator[str]:
    """An empty cell in the first column is merged with the one above."""
    above: list[str] = []
    for row, run in groupby(lines, lambda line: line.cell and line.cell[0]):
        if row is None:
            above = []
            for line in run:
                mark = "#" * min(line.level, 6) or "-" * (line.listed and not _BULLET.match(line.text))
                yield "\n\n" + f"{mark} {line.text}".lstrip()
            continue
        cells = {
            column: [line.text for line in own] for column, own in groupby(run, lambda line: line.cell and line.cell[1])
        }
        texts = ["; ".join(cells.get(column, [])) for column in range(max(filter(None, cells), default=0) + 1)]
        texts[0] = texts[0] or "".join(above[:1])
        yield ("\n" if above else "\n\n") + _as_row(texts)
        above = texts


def _as_row(cells: list[str]) -> str:
    return f"| {' | '.join(' '.join(cell.replace('|', '/').split()) for cell in cells)} |"


def _is_row(line: Line) -> bool:
    return not line.level and (line.text.count("|") > 1 or " | " in line.text)


def _with_columns_named(lines: list[Line]) -> Iterator[Line]:
    for is_table, run in groupby(lines, _is_row):
        tables: list[list[Line]] = []
        for line in run:
            tables += [[]] if line.gap or not tables else []
            tables[-1] += [] if _ORNAMENT.fullmatch(line.text) else [line]
        for table in tables:
            yield from _rows(table) if is_table else table


def _rows(table: list[Line]) -> Iterator[Line]:
    """With two columns, the first row may be no header, so each row is read as a name and its value."""
    header: list[str] = []
    rows = [
        [cell.strip() for cell in _plain(line.text).removeprefix("|").removesuffix("|").split("|")] for line in table
    ]
    for at, (line, cells) in enumerate(zip(table, rows, strict=True)):
        colon = "：" if HAN.search(line.text) else ": "
        if header:
            named = [
                f"{name}{colon * bool(name)}{cell}" for name, cell in zip_longest(header, cells, fillvalue="") if cell
            ]
            yield replace(line, text=f"- {' | '.join(named)}")
        elif len(filled := list(filter(None, cells))) > 2 and line is not table[-1]:
            header = cells
            named = [name for row in rows[at + 1 :] for name, cell in zip(header, row, strict=False) if cell]
            yield from [replace(line, text=f"- {' / '.join(filled)}")] if set(filled) - set(named) else []
        elif len(filled) == 2 and line is table[0] and table[1:] and max(map(width, filled)) <= 12:
            yield replace(line, text=f"- {' / '.join(filled)}")
        else:
            yield replace(line, text=f"- {(colon if len(filled) == 2 else ' | ').join(filled)}")


def _unwrapped(lines: list[Line]) -> list[Line]:
    whole: list[Line] = []
    for above, line in zip([None, *lines], lines, strict=False):
        opens = line.gap or line.level or any(mark.match(line.text) for mark in (_BULLET, _NUMBER, _LABEL))
        if above and not (opens or above.level or ends_sentence(above.text)) and width(above.text) >= _WRAPPED:
            whole[-1] = replace(whole[-1], text=whole[-1].text + " " * (not HAN.match(line.text)) + line.text)
        else:
            whole.append(line)
    return whole


def _under_headings(lines: list[Line]) -> Iterator[NoteLine]:
    levels, headings = [_level(line) for line in lines], dict[int, str]()
    for at, line in enumerate(lines):
        level, bullet = levels[at], _BULLET.match(line.text)
        text, is_listed = _plain(line.text[bullet.end() if bullet else 0 :]), bool(bullet or _NUMBER.match(line.text))
        # Several alike, with nothing between them, are a list. A bare line needs a space above it too.
        in_a_run = level in levels[at + 1 : at + 2] or (level < _BARE and level in levels[max(0, at - 1) : at])
        if not line.level and (in_a_run or line is lines[-1] or (level == _BARE and at and not line.gap)):
            level, is_listed = 0, is_listed or bool(level)
        if level:
            headings = {above: name for above, name in headings.items() if above < level} | {level: text.rstrip(":：")}
        elif line.gap and not is_listed and at and levels[at - 1] != _LEAD_IN:
            headings.pop(_LEAD_IN, None)
        for piece in _in_pieces(text):
            yield NoteLine(line.number, piece, tuple(headings.values()), bool(level), is_listed)


def _level(line: Line) -> int:
    """If it is a heading."""
    if line.level or width(line.text) > _LONGEST_HEADING or _BULLET.match(line.text):
        return line.level
    if not re.search(r"[。，,；;！？!?]|\.$|[:：](?!\**$)", line.text):
        return next((level for level, shape in _HEADINGS.items() if shape.fullmatch(line.text)), _BARE)
    return 0


def _plain(text: str) -> str:
    return " ".join(_EMPHASIS.sub(r"\2", text).split())


def _in_pieces(text: str) -> Iterator[str]:
    while len(text) > _LONGEST_LINE:
        ends = [each.end - len("# -\n\n") for each in Prose.of("-", [text[: _LONGEST_LINE + 1]]).sentences[:-1]]
        end = max(ends, default=0) or text.rfind(" ", 0, _LONGEST_LINE) + 1 or _LONGEST_LINE
        yield text[:end].strip()
        text = text[end:].strip()
    yield from [text] if text else []
