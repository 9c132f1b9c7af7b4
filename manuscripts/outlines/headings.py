"""Which lines of an outline open a chapter, a range, a volume or a section of background."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from manuscripts.outlines.labels import Label, label_of, span_in, split_title
from manuscripts.outlines.rows import Row
from manuscripts.prose import sentences_in

Headings = dict[int, Label]
"""By the row's place."""
_OF_THE_PLOT = re.compile("主线|梗概|纲|synopsis", re.I)
_LOOKS_AHEAD = re.compile("结局|后续|全书|尾声|ending|later|epilogue", re.I)


def with_run_in_labels(rows: list[Row]) -> Iterator[Row]:
    """One paragraph may go through several chapters in turn."""
    for row in rows:
        pieces, reached = [[""]], row.label
        for sentence in [] if row.level or row.in_table else sentences_in(row.text, at_semicolons=True):
            label = label_of(sentence)
            if label and label.kind in ("chapters", "volume") and any(pieces[-1]):
                same = reached and reached.kind == label.kind
                if label.first == (reached.last + 1 if reached and same else 1):
                    pieces, reached = [*pieces, []], label
            pieces[-1].append(sentence + " " * sentence[-1].isascii())
        texts = ["".join(piece).strip() for piece in pieces]
        yield from [replace(row, text=text, label=label_of(text)) for text in texts] if texts[1:] else [row]


def headings_in(rows: list[Row]) -> Headings:
    found = _worded(rows)
    if any(label.kind == "chapters" for label in found.values()):
        found |= _numbers_between(rows, found)
    else:
        free = _outside_ranges(rows, found)
        found |= _numbered(rows, free) or _by_level(rows, free) or ({} if found else _bulleted(rows, free))
    return dict(sorted((_background(rows, found) | found).items()))


def _worded(rows: list[Row]) -> Headings:
    found, reached, inside = Headings(), Counter[str](), None
    for at, row in enumerate(rows):
        if (label := row.label) and label.kind == "background" and row.apart and not split_title(row.text)[1]:
            inside = None
        if not label or label.kind not in ("chapters", "volume"):
            continue
        within = inside is not None and is_below(row, rows[inside]) and found[inside].first == found[inside].last
        follows = label.first == reached[label.kind] + 1 or not reached[label.kind] or bool(row.level)
        restarts = label.first == 1 and inside is None
        # "Part 2" of a chapter is no volume, and a chapter's own lines may refer to other chapters.
        in_turn = (follows or restarts) and (label.kind == "chapters" or bool(row.level))
        if not within and (label.stands_apart or in_turn):
            found[at], reached[label.kind] = label, label.last
            inside = at if label.kind == "chapters" else None
    return found


def is_below(row: Row, heading: Row) -> bool:
    """Whether its layout puts it inside that heading."""
    if heading.level or row.level:
        return bool(heading.level) and (not row.level or row.level > heading.level)
    return row.bullet and (not heading.bullet or row.indent > heading.indent)


def _numbers_between(rows: list[Row], worded: Headings) -> Headings:
    """A plain number that carries on from the chapters around it, and not from a list of points."""
    found, leading, reached, listed = Headings(), Headings(), 0, 0
    for at, row in enumerate(rows):
        if (label := worded.get(at)) and label.kind == "chapters":
            if leading and not reached and leading[max(leading)].last + 1 == label.first:
                found |= leading
            reached, listed = label.last, 0
        elif (label := row.label) and label.kind == "number":
            chapters = replace(label, kind="chapters")
            if not reached and leading and label.first == leading[max(leading)].last + 1:
                leading[at] = chapters
            elif not reached and not (leading and is_below(row, rows[min(leading)])):
                leading = {at: chapters}
            elif reached and label.first == reached + 1 and label.first != listed + 1:
                found[at], reached, listed = chapters, label.last, 0
            else:
                listed = label.last
    return found


def _outside_ranges(rows: list[Row], volumes: Headings) -> list[int]:
    """A list below a volume that says which chapters it has is of its points, unless it has a line for each."""
    free = [] if volumes else list(range(len(rows)))
    for start, stop in pairwise([*volumes, len(rows)]):
        span, below = span_in(split_title(volumes[start].rest)[0]), range(start + 1, stop)
        items = sum(bool(rows[at].level or ((own := rows[at].label) and own.kind == "number")) for at in below)
        free += below if not span or items > span[1] - span[0] else ()
    return free


def _is_list_of_chapters(labels: list[Label | None]) -> bool:
    return len(labels) > 1 and 2 * sum(bool(label and label.kind == "background") for label in labels) < len(labels)


def _numbered(rows: list[Row], free: list[int]) -> Headings:
    lists: dict[tuple[int, int, str], Headings] = {}
    for at in free:
        if (label := (row := rows[at]).label) and label.kind == "number":
            # Numbers that are aligned on the right are indented a little differently.
            lists.setdefault((row.level or 9, row.indent // 2, label.mark), {})[at] = replace(label, kind="chapters")
    for found in lists.values():
        rising, reached = Headings(), 0
        for at, label in found.items():
            if not reached or reached < label.first <= reached + 20 or (label.first == 1 and at - 1 not in free):
                rising[at], reached = label, label.last
        sections = sum(bool((own := rows[at].label) and own.kind == "background") for at in free if rows[at].level)
        if len(rising) > max(1, sections) and 2 * len(rising) >= len(found) and not _under_headings(rows, free, rising):
            return rising
    return {}


def _under_headings(rows: list[Row], free: list[int], found: Headings) -> bool:
    """Then the numbers are of each chapter's points, or of the cast."""
    first = min(found)
    if first and _opens_background(rows[first - 1]):
        return True
    return not rows[first].level and bool(_by_level(rows, free))


def _opens_background(row: Row) -> bool:
    is_named = row.label and row.label.kind == "background" and not _OF_THE_PLOT.search(row.text)
    return bool(is_named) and not split_title(row.text)[1]


def _by_level(rows: list[Row], free: list[int]) -> Headings:
    for level in sorted({rows[at].level for at in free} - {0}):
        same = [at for at in free if rows[at].level == level]
        if _is_list_of_chapters([rows[at].label for at in same]):
            own = (at for at in same if not ((label := rows[at].label) and label.kind == "background"))
            return {at: Label("chapters", rest=rows[at].text) for at in own}
    return {}


def _bulleted(rows: list[Row], free: list[int]) -> Headings:
    bullets, in_background = [], False
    for at in free:
        if (row := rows[at]).bullet and not in_background:
            bullets.append(at)
        elif not row.bullet:
            in_background = _opens_background(row)
    outermost = min((rows[at].indent for at in bullets), default=0)
    top = [at for at in bullets if rows[at].indent == outermost]
    if not _is_list_of_chapters([rows[at].label for at in top]):
        return {}
    return {at: Label("chapters", rest=rows[at].text) for at in top}


def _background(rows: list[Row], found: Headings) -> Headings:
    """A section such as Characters or Ending. A word that heads a part of each chapter is none."""
    names = Counter(split_title(row.text)[0] for row in rows if row.label and row.label.kind == "background")
    sections, above, last = Headings(), None, max(found, default=0)
    for at, row in enumerate(rows):
        if at in found:
            above = row
            continue
        name, rest = split_title(row.text)
        named = bool(row.label and row.label.kind == "background" and names[name] == 1)
        if above and not above.level and not row.level:
            opens = named and not row.bullet and not rest and (row.apart or at > last)
        else:
            opens = bool(row.level) and not (above and is_below(row, above))
        opens |= named and at > last and not row.bullet and bool(_LOOKS_AHEAD.search(name))
        if opens:
            sections[at], above = Label("background", rest=row.text), row
    return sections
