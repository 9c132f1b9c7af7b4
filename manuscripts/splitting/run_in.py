"""Headings that have lost the line break before or after them, as in text that was copied from web pages."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from manuscripts.headings import Trust
from manuscripts.lines import Line
from manuscripts.numerals import CHINESE, value_of
from manuscripts.splitting.sequence import Candidate

_RUN_IN = re.compile(
    rf"(?:^|(?<=[。．！？”」…]))\s*(?P<heading>第(?P<number>\d{{1,6}}|{CHINESE})[章回]"
    r"(?:\s+[^\s。，！？：“”]{1,12}){1,2})(?:\s+|$)"
)
_FEWEST_ALONE = 3


def with_headings_freed(lines: list[Line], headings: list[Candidate]) -> list[Line]:
    """Only a heading whose number is missing just there gets a line of its own. With none, the same list comes back."""
    sure = [each for each in headings if each.label.kind == "chapter" and each.label.trust > Trust.DOUBTFUL]
    found: dict[int, re.Match[str]] = {}
    for before, after in pairwise(sure):
        found.update(_missing(lines, range(before.at + 1, after.at), range(before.number + 1, after.number)))
    if not sure and len(alone := dict(_missing(lines, range(len(lines)), range(1, len(lines))))) >= _FEWEST_ALONE:
        found = alone
    if not found:
        return lines
    freed: list[Line] = []
    for at, line in enumerate(lines):
        if match := found.get(at):
            heading = replace(lines[sure[0].at] if sure else line, number=line.number, file=line.file)
            pieces = (line, line.text[: match.start()]), (heading, match["heading"]), (line, line.text[match.end() :])
            freed += [replace(like, text=text) for like, text in pieces if text]
        else:
            freed.append(line)
    return freed


def _missing(lines: list[Line], places: range, numbers: range) -> Iterator[tuple[int, re.Match[str]]]:
    for at in places:
        if not numbers:
            return
        match = _RUN_IN.search(lines[at].text) if "第" in lines[at].text else None
        if match and value_of(match["number"]) == numbers[0]:
            numbers = numbers[1:]
            yield at, match
