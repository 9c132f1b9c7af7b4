"""An outline's lines with their layout taken off: bullets, emphasis, line wrapping and tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from manuscripts.emphasis import as_runs
from manuscripts.lines import Line, ends_sentence, width
from manuscripts.outlines.labels import Label, label_of
from manuscripts.readers.blocks import Block

_BULLET = re.compile(r"(?:>\s*)*(?P<mark>(?:[-*+–—]\s+|-(?=[^\x00-\x7f])|[•·●○◦▪■□◆◇▶►※★☆]\s*)(?:\[[ xX]\]\s*)?)?")
_NUMBER_COLUMN = re.compile(
    r"章[节節]?[号號数次序]?|回目?|[序编][号號]|#|no\.?|ch(?:apters?|\.)?(?: ?(?:#|no\.?))?", re.I
)
_TITLE_COLUMN = re.compile(r"(?:章节?)?(?:标题|標題|名称?)|题目|(?:chapter )?title", re.I)
_VOLUME_COLUMN = re.compile(r"分?卷[名次号]?|volume|part|act|book", re.I)
_EVENTS_COLUMN = re.compile(
    r"内容|情节|剧情|事件|梗概|概要|[大细章]纲|要点|summary|synopsis|plot|events|beats|happens", re.I
)
_WRAPPED = 56
"""A line so wide may have been broken by an editor."""


@dataclass(frozen=True)
class Row:
    line: int
    text: str
    level: int = 0
    indent: int = 0
    bullet: bool = False
    apart: bool = False
    """A blank line stands above it."""
    label: Label | None = None
    in_table: bool = False


def rows_of(lines: list[Line]) -> list[Row]:
    rows: list[Row] = []
    for in_table, run in groupby(lines, lambda line: bool(line.cell) or _has_bars(line)):
        rows += (_table if in_table else _paragraphs)(list(run))
    return rows


def _has_bars(line: Line) -> bool:
    return line.text.startswith("|") or (line.text.count("|") > 1 and not line.level)


def _plain(text: str) -> tuple[str, bool]:
    """And whether it had a bullet."""
    found = _BULLET.match(text)
    assert found, "every part of the pattern is optional"
    return "".join(run.text for run in as_runs(text[found.end() :])).strip(), bool(found["mark"])


def _paragraphs(lines: list[Line]) -> Iterator[Row]:
    pieces: list[Row] = []
    for line in lines:
        text, bullet = _plain(line.text.replace("\xa0", " "))
        if not any(map(str.isalnum, text)):
            continue
        typeset = isinstance(line, Block)
        indent = round(line.margin) if isinstance(line, Block) else line.indent
        apart = bool(line.gap)
        row = Row(line.number, text, line.level, indent, bullet or line.listed, apart, label_of(text))
        if pieces and (typeset or not _runs_on(pieces[-1], row)):
            yield _joined(pieces)
            pieces = []
        pieces.append(row)
    yield from [_joined(pieces)] if pieces else []


def _runs_on(above: Row, row: Row) -> bool:
    starts = row.apart or row.level or row.bullet or (row.label and row.label.stands_apart) or "：" in row.text[:8]
    return not (starts or above.level or ends_sentence(above.text)) and width(above.text) >= _WRAPPED


def _joined(pieces: list[Row]) -> Row:
    if not pieces[1:]:
        return pieces[0]
    text = "".join(piece.text + " " * piece.text[-1].isascii() for piece in pieces).strip()
    return replace(pieces[0], text=text, label=label_of(text))


def _cells(lines: list[Line]) -> Iterator[tuple[int, dict[int, list[str]]]]:
    """Each row of a table, with the paragraphs of each of its columns."""
    for __, same_row in groupby(lines, lambda line: line.cell[0] if line.cell else line.number):
        row, cells = list(same_row), dict[int, list[str]]()
        for line in row:
            typed = enumerate(re.split(r"(?<!\\)\|", line.text.removeprefix("|")))
            for column, text in [(line.cell[1], line.text)] if line.cell else typed:
                parts = (_plain(part.strip())[0] for part in re.split(r"<br ?/?>", text))
                for part in (part for part in parts if any(map(str.isalnum, part))):
                    cells.setdefault(column, []).append(part)
        yield from [(row[0].number, cells)] if cells else []


def _table(lines: list[Line]) -> Iterator[Row]:
    names: dict[int, str] = {}
    volume = ""
    for place, (line, cells) in enumerate(_cells(lines)):
        texts = {column: " ".join(parts) for column, parts in cells.items()}
        labels = {column: label for column, text in texts.items() if (label := label_of(text))}
        numbers = [column for column, label in labels.items() if label.kind in ("chapters", "number")]
        if not numbers and _is_header(texts, names, place):
            names = texts
            continue
        own = next((at for at in texts if _VOLUME_COLUMN.fullmatch(names.get(at, ""))), None)
        own = next((at for at, label in labels.items() if label.kind == "volume"), own)
        if own is not None and (name := texts[own]) != volume:
            volume, label = name, labels.get(own)
            label = replace(label, kind="volume") if label else Label("volume", rest=name)
            yield Row(line, name, label=label, in_table=True)
        cells.pop(-1 if own is None else own, None)
        yield from _table_row(line, cells, names, [column for column in numbers if column != own])


def _is_header(texts: dict[int, str], names: dict[int, str], place: int) -> bool:
    """Word repeats it on each page, and an author above each volume."""
    named = any(_NUMBER_COLUMN.fullmatch(text) or _TITLE_COLUMN.fullmatch(text) for text in texts.values())
    return texts == names or (named and len(texts) > 1 and (not place or all(width(t) < 24 for t in texts.values())))


def _table_row(line: int, cells: dict[int, list[str]], names: dict[int, str], numbers: list[int]) -> Iterator[Row]:
    worded = [at for at in numbers if (label := label_of(cells[at][0])) and label.kind == "chapters"]
    headed = [at for at in numbers if _NUMBER_COLUMN.fullmatch(names.get(at, ""))]
    column = next(iter([*(at for at in worded if at in headed or at == min(cells)), *headed[::-1]]), None)
    column = min(cells) if column is None and min(cells, default=-1) in numbers else column
    if column is None and len(cells) > 1 and not names:
        yield Row(line, " | ".join(" ".join(parts) for parts in cells.values()), in_table=True)
        return
    if column is not None and (label := label_of(cells[column][0])):
        title = next((at for at in cells if at != column and _TITLE_COLUMN.fullmatch(names.get(at, ""))), None)
        rest = " ".join(filter(None, [label.rest, *(cells[title] if title is not None else [])]))
        whole = " ".join([cells[column][0], *(cells[title] if title is not None else [])])
        yield Row(line, whole, label=replace(label, kind="chapters", rest=rest), in_table=True)
        others = {
            at: parts
            for at, parts in cells.items()
            if at != title and (at == column or at not in headed or not cells[at][0].isdecimal())
        }
        cells = others | {column: cells[column][1:]}
    for at, parts in cells.items():
        name = "" if at == column or _EVENTS_COLUMN.search(names.get(at, "")) else names.get(at, "")
        joint = ": " if name.isascii() else "："
        yield from (Row(line, f"{name}{joint}{part}" if name else part, in_table=True) for part in parts)
