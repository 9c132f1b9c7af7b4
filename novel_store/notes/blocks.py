"""Cutting notes into blocks, which a change elsewhere in the file leaves as they were, and blocks into calls."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple
from zlib import crc32

from manuscripts.prose import estimate_tokens
from manuscripts.readers.notes import NoteLine
from schemas.notes import Block

_LEAST, _MOST, _A_PART = 250, 1000, 1600
"""In tokens."""


class Lines(NamedTuple):
    """A block where its file has it."""

    lines: list[NoteLine]

    @property
    def heading(self) -> str:
        return " / ".join(self.lines[0].headings)

    @property
    def key(self) -> tuple[str, ...]:
        return self.heading, *(line.text for line in self.lines)

    def unread(self) -> Block:
        return Block(heading=self.heading, lines=[line.text for line in self.lines])


def blocks_of(lines: list[NoteLine]) -> list[Lines]:
    """A long section is cut where a line's own words say so, and inside a list only when it must be."""
    blocks: list[Lines] = []
    for __, section in groupby(lines, lambda line: line.headings):
        tokens = _MOST
        for line in section:
            may_cut = tokens >= (_MOST // 2 if line.is_listed else _LEAST) and crc32(line.text.encode()) % 3 == 0
            if tokens >= _MOST or may_cut:
                blocks.append(Lines([]))
                tokens = 0
            blocks[-1].lines.append(line)
            tokens += estimate_tokens(line.text) + 2
    return blocks


def parts_of(blocks: Iterable[Block]) -> list[list[Block]]:
    parts: list[list[Block]] = []
    room = 0
    for block in blocks:
        if (tokens := tokens_in(block)) > room:
            parts.append([])
            room = _A_PART
        parts[-1].append(block)
        room -= tokens
    return parts


def tokens_in(block: Block) -> int:
    return estimate_tokens("\n".join(block.key)) + 2 * len(block.lines)
