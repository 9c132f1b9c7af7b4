"""What an author types to find something, and where a text has it. Case, accents, width and script do not matter."""

import re
from collections.abc import Iterable, Iterator

from novel_store.story.rows import Row
from novel_store.story.search_terms import located_units, spaced

_SOUGHT = re.compile(
    r"""["“”＂「『]([^"“”＂「」『』]+)["“”＂」』]|(?<!\S)['‘](\S.*?)['’](?!\S)|([^\s"“”＂「」『』]+)"""
)


def phrases_in(typed: str) -> list[str]:
    """Each word, but words between quotation marks stay together."""
    return ["".join(groups).strip() for groups in _SOUGHT.findall(typed)]


def places_of(phrases: Iterable[str], text: str) -> list[tuple[int, int]]:
    """Where the text has any of these as whole words, in code points and in order."""
    units = list(located_units(text))
    words, found = [word for word, __, __ in units], set[tuple[int, int]]()
    for sought in filter(None, map(spaced, phrases)):
        own = sought.split()
        starts = (at for at in range(len(words)) if words[at : at + len(own)] == own)
        spans = ((units[at][1], units[at + len(own) - 1][2]) for at in starts)
        found |= {(start, end) for start, end in spans if spaced(text[start:end]) == sought}
    return sorted(found)


def matching_rows(rows: Iterable[Row], typed: Iterable[str]) -> Iterator[Row]:
    """Those whose own words have all of these. A word's beginning will do, for the author may still be typing."""
    sought = [spaced(phrase).rstrip() for phrase in typed]
    return (row for row in rows if (words := spaced(_words_of(row))) and all(each and each in words for each in sought))


def _words_of(row: Row) -> str:
    """All that it says, without the names of its fields or any code word."""
    key = "" if row.kind in ("entity", "ledger") else row.key
    value = "" if row.kind in ("ledger", "knowledge") else row.value
    said = (each for name, each in row.details.items() if name not in ("weight", "frame"))
    details = (part for each in said for part in (each if isinstance(each, list) else [each]))
    return "\n".join([row.subject, key, value, *(part for part in details if isinstance(part, str))])
