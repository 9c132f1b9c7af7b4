"""Recaps: the summaries of ten and of a hundred chapters. One is used only while those it was made from stand.

The chapter that closes a stretch brings its recap, and so does a new version of any chapter inside it.
"""

from itertools import product
from typing import NamedTuple

from manuscripts.prose import Prose
from novel_store.story.rows import end_of
from novel_store.story.state import Query, State
from schemas.base import sha256
from schemas.delta import ARC_CHAPTERS, VOLUME_CHAPTERS, Delta

_NAMES = {ARC_CHAPTERS: "arc", VOLUME_CHAPTERS: "volume"}
_PARTS = {ARC_CHAPTERS: 1, VOLUME_CHAPTERS: ARC_CHAPTERS}
_TOKENS_A_PART = 40


class RecapDue(NamedTuple):
    """What the archivist is to sum up, on either side of its own chapter."""

    earlier: list[str]
    later: list[str]
    basis: int


def index_recaps(query: Query, chapter: int, delta: Delta, *, replaced: bool) -> None:
    """A stretch's marks add up to a number that changes with any of its summaries."""
    mark, bases = mark_of(chapter, delta.summary), delta.recap_bases or {}
    values = (end_of(chapter), mark, replaced, delta.arc, bases.get("arc"), delta.volume, bases.get("volume"))
    query("INSERT OR REPLACE INTO recaps VALUES (?, ?, ?, ?, ?, ?, ?)", values)


def summary_of(state: State, end: int, size: int) -> str:
    """Of the `size` chapters up to `end`. Where a recap was skipped, its last part stands in."""
    if size == 1:
        found = state.query("SELECT title, summary FROM chapters WHERE since = ?", (end_of(end),))
        return "\n".join(found[0]).strip() if found else ""
    name, stretch = _NAMES[size], (end_of(end - size + 1), end_of(end))
    sql = f"SELECT since / 2, {name}, {name}_basis FROM recaps WHERE since BETWEEN ? AND ? AND {name} != ''"
    recaps = state.query(f"{sql} ORDER BY replaced DESC", stretch)
    for chapter, text, basis in recaps:
        marks, replaced = _others(state, end, size, chapter)
        if basis == marks or (basis is None and not replaced):
            return str(text)
    if not recaps:
        return summary_of(state, end, _PARTS[size])
    # Each tells a story that has since changed, so how each part ends is told instead.
    parts = (summary_of(state, last, _PARTS[size]) for last in _part_ends(end, size))
    return "\n".join(Prose(part).ending(_TOKENS_A_PART) for part in parts if part)


def recaps_due(state: State, chapter: int, *, rewriting: bool = False) -> dict[str, RecapDue]:
    due = {}
    for size, name in _NAMES.items():
        end, step = chapter + -chapter % size, _PARTS[size]
        if end == chapter or (rewriting and summary_of(state, end, 1)):
            ends = _part_ends(end, size)
            earlier = [summary_of(state, last, step) for last in ends if last < chapter]
            later = [summary_of(state, last, step) for last in ends if last - step >= chapter]
            due[name] = RecapDue(earlier, later, _others(state, end, size, chapter)[0])
    return due


def recaps_due_among(state: State, summaries: dict[int, str]) -> dict[tuple[str, int], RecapDue]:
    """By name and last chapter, those that these chapters close. `state` has yet to hear of their summaries."""
    due = {}
    for end, (size, name) in product(summaries, _NAMES.items()):
        if end % size == 0:
            others = (number for number in summaries if end - size < number < end)
            news = sum(mark_of(number, summaries[number]) - mark_of(number, "") for number in others)
            earlier = [summary_of(state, last, _PARTS[size]) for last in _part_ends(end, size) if last not in summaries]
            due[name, end] = RecapDue(earlier, [], _others(state, end, size, end)[0] + news)
    return due


def mark_of(chapter: int, summary: str) -> int:
    return int(sha256(f"{chapter} {summary}")[:12], 16)


def _part_ends(end: int, size: int) -> range:
    return range(end - size + _PARTS[size], end + 1, _PARTS[size])


def _others(state: State, end: int, size: int, chapter: int) -> tuple[int, int]:
    """Of the rest of a chapter's stretch: the sum of the marks, and how many have had another version."""
    sql = "SELECT sum(mark), sum(replaced) FROM recaps WHERE since BETWEEN ? AND ? AND since != ?"
    [(marks, replaced)] = state.query(sql, (end_of(end - size + 1), end_of(end), end_of(chapter)))
    return marks or 0, replaced or 0
