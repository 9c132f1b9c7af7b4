"""From a file to what it says of each stretch of the book. Every sentence goes to one stretch, as it was written."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from manuscripts.lines import Document, width
from manuscripts.outlines.headings import headings_in, with_run_in_labels
from manuscripts.outlines.labels import JOINT, Label, length_in, span_in, split_title
from manuscripts.outlines.rows import Row, rows_of
from manuscripts.prose import sentences_in
from manuscripts.readers.file import read_file
from schemas.authors_outline import Stretch
from schemas.errors import InkgateError
from schemas.words import Words, _

MOST_BYTES = 20 << 20
MOST_CHAPTERS = 100_000
LONGEST_LINE = 100_000
_LIST_NUMBER = re.compile(r"^(?:[（(]?\d{1,3}(?:[)）、]|[.．](?!\d))|[a-z][.)] |[①-⑳])\s*(?=\S)")


@dataclass
class ReadOutline:
    stretches: list[Stretch]
    numbered: bool
    """Whether the file numbers its chapters. If not, they are counted from 1."""
    warnings: list[Words] = field(default_factory=list)


def read_outline(path: Path, *, encoding: str | None = None, as_story: bool = False) -> ReadOutline:
    if not path.is_file():
        raise InkgateError(_("{path} is missing, or is not a file. Check the path.", path=path))
    if path.stat().st_size > MOST_BYTES:
        raise InkgateError(
            _(
                "{path} is over the limit of {most} MB for an outline. Give it in parts.",
                path=path,
                most=MOST_BYTES >> 20,
            )
        )
    outline = outline_in(read_file(path.read_bytes(), path.name, encoding), as_story=as_story)
    if not outline.stretches:
        raise InkgateError(_("{path} has no text in it. Check the path.", path=path))
    return outline


def outline_in(document: Document, *, as_story: bool = False) -> ReadOutline:
    if long := next((line for line in document.lines if len(line.text) > LONGEST_LINE), None):
        raise InkgateError(
            _("Line {line} has over {most:,} characters. Break it up.", line=long.number, most=LONGEST_LINE)
        )
    rows = list(with_run_in_labels(rows_of(document.lines)))
    headings = {} if as_story else headings_in(rows)
    builder = _Builder()
    for start, stop in pairwise([*([] if 0 in headings else [0]), *headings, len(rows)]):
        if label := headings.get(start):
            builder.add(label, rows[start], rows[start + 1 : stop])
        elif start < stop:
            builder.stretches.append(Stretch(kind="book", points=_points(rows[start:stop])))
    _close_volumes(builder.stretches)
    hidden = [
        _("{what}, not read: line {line}, «{text}»", what=what, line=line.number, text=line.text[:60])
        for what, lines in document.hidden.items()
        for line in lines
    ]
    numbered = all(label.first for label in headings.values() if label.kind == "chapters")
    return ReadOutline(builder.stretches, numbered, [*document.warnings, *hidden, *builder.warnings])


class _Builder:
    def __init__(self) -> None:
        self.stretches: list[Stretch] = []
        self.warnings: list[Words] = []
        self._by_span: dict[tuple[int, int], Stretch] = {}
        self._reached = self._before_volume = 0
        self._volume: Stretch | None = None
        """One whose first chapter has yet to come."""

    def add(self, label: Label, heading: Row, body: list[Row]) -> None:
        whole = heading.level or (heading.in_table and label.kind == "chapters")
        title, rest = (label.rest, "") if whole and width(label.rest) <= 40 else split_title(label.rest)
        tells = not (whole or rest or label.kind == "volume") and _is_statement(title)
        title, rest = (title, rest) if label.stands_apart and not tells else ("", label.rest)
        points = [*sentences_in(rest), *_points(body)]
        if label.kind == "volume":
            self._add_volume(label, heading, title, points)
        elif label.kind == "chapters" and (label.first or not heading.label or heading.label.kind != "chapters"):
            self._add_chapters(label, heading, title, points)
        else:
            self.stretches.append(Stretch(kind="book", points=_points([heading, *body])))

    def _add_volume(self, label: Label, heading: Row, title: str, points: list[str]) -> None:
        span = span_in(title) or (span_in(points[0].rstrip("。.")) if points else None)
        name = heading.text.removesuffix(label.rest).strip(JOINT)
        title = named[2] if (named := span_in(title)) else title
        volume = Stretch(kind="volume", title=f"{name} {title}".strip(), points=points)
        if span:
            volume.first, volume.last = _checked(heading, max(1, span[0]), span[1])
        else:
            volume.length = length_in(title)
        self.stretches.append(volume)
        self._volume = volume

    def _add_chapters(self, label: Label, heading: Row, title: str, points: list[str]) -> None:
        if volume := self._volume:  # Some books count each volume's chapters from 1.
            self._before_volume = (volume.first or self._reached + 1) - 1 if label.first == 1 else 0
        own = (label.first + self._before_volume, label.last + self._before_volume)
        first, last = span = _checked(heading, *own) if label.first else (self._reached + 1,) * 2
        if volume:
            volume.first, self._volume = volume.first or first, None
        self._reached = max(self._reached, last)
        if earlier := self._by_span.get(span):
            # A list of contents gives the titles first.
            earlier.points += [*filter(None, [title if title != earlier.title else ""]), *points]
            if points or title != earlier.title:
                self.warnings.append(
                    _("Line {line} is about chapter {first} again. Both are kept.", line=heading.line, first=first)
                )
            return
        self._by_span[span] = Stretch(kind="chapters", first=first, last=last, title=title, points=points)
        self.stretches.append(self._by_span[span])


def _is_statement(title: str) -> bool:
    """Too long for a title, though it has no full stop."""
    return len(title.split()) > 5 if title.isascii() else len(title) > 8


def _checked(heading: Row, first: int, last: int) -> tuple[int, int]:
    if not first <= last <= MOST_CHAPTERS:
        raise InkgateError(
            _(
                "Line {line} names chapters {first} to {last}. They must run forward, and end by {most:,}. Mend it.",
                line=heading.line,
                first=first,
                last=last,
                most=MOST_CHAPTERS,
            )
        )
    return first, last


def _points(rows: list[Row]) -> list[str]:
    """A line that only announces the next, such as "Hook:", goes with it."""
    points, lead = [], ""
    for row in rows:
        text = _LIST_NUMBER.sub("", row.text)
        if text.endswith(("：", ":")) or (row.level and not sentences_in(text)[1:]):
            joint = "" if text.endswith("：") else " " if text.endswith(":") else ": " if text.isascii() else "："
            lead += text + joint
        else:
            first, *rest = sentences_in(text)
            points += [lead + first, *rest]
            lead = ""
    return points + [lead.rstrip(" :：")] * bool(lead)


def _close_volumes(stretches: list[Stretch]) -> None:
    """A volume begins where the last one ends, and ends where the next begins."""
    volumes = [each for each in stretches if each.kind == "volume"]
    for place, volume in enumerate(volumes):
        before = volumes[place - 1].last if place else None
        volume.first = volume.first or (before and before + 1) or None
        following = volumes[place + 1].first if place + 1 < len(volumes) else None
        if volume.first and not volume.last and following and following > volume.first:
            volume.last = following - 1
        elif volume.first and not volume.last and volume.length:
            volume.last = volume.first + volume.length - 1
