"""A chapter's earlier texts, how one differs from another, and going back to one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rapidfuzz.distance import Indel

from inkgate.operations.choices import author, decision
from manuscripts.prose import Prose
from novel_store.chapters.chapter import Chapter
from novel_store.rewrites.adoption import adopt_text, is_edited
from schemas.decision import Decision
from schemas.steps import Decided, Drafted, HandEdited, Repaired

Fate = Literal["same", "cut", "added"]
Piece = tuple[Fate, str]

_TOKEN = re.compile(r"[A-Za-zÀ-ɏ0-9]+(?:['’][A-Za-z]+)*|\s+|.")
"""A word of an alphabet, or one character of any other script."""
_ALIKE = 0.4
_WORTH_KEEPING = 4
"""In bytes. A shorter likeness between two changes is chance, and only makes them hard to read."""


@dataclass(frozen=True)
class EarlierText:
    sha256: str
    origin: Literal["draft", "repair", "edit", "settled"]
    at: str


def versions_of(chapter: Chapter) -> list[EarlierText]:
    """Oldest first, from the latest draft on, or from the settled text that a rewrite began with."""
    found: list[EarlierText] = []
    for entry in chapter.progress.entries:
        match step := entry.step:
            case Decided() if step.reopens:
                found = [EarlierText(step.reopens.text, "settled", entry.at)]
            case Drafted():
                found = [
                    *(text for text in found if text.origin == "settled"),
                    EarlierText(step.text, "draft", entry.at),
                ]
            case Repaired() | HandEdited() if step.text not in {text.sha256 for text in found}:
                found.append(EarlierText(step.text, "repair" if isinstance(step, Repaired) else "edit", entry.at))
    return found


def restoring(chapter: Chapter, why: str) -> Decision:
    """An edit that has not been taken in is the last version. It is kept like any other, and then taken back."""
    book, number = chapter.book, chapter.number
    if book.is_settled(number) and chapter.progress.reopened != "rewrite" and is_edited(book, number):
        adopt_text(book, number, author(), why)
    return decision(chapter, "restore", why)


def compare(before: Prose, after: Prose) -> list[list[Piece]]:
    """Paragraph by paragraph, the heading among them; and word by word in one that was only reworded."""
    old, new = ([line for line in prose.text.split("\n") if line] for prose in (before, after))
    paragraphs: list[list[Piece]] = []
    for same, cut, added in _stretches(old, new):
        paragraphs += [*_whole("same", same), *_paired(cut, added)]
    return paragraphs


def _stretches(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str], list[str]]]:
    """What both have; then what only the old has, and what only the new has, up to the next thing that both have."""
    same: list[str] = []
    i = j = 0
    for block in Indel.opcodes(old, new).as_matching_blocks():
        yield same, old[i : block.a], new[j : block.b]
        i, j = block.a + block.size, block.b + block.size
        same = old[block.a : i]


def _paired(cut: list[str], added: list[str]) -> Iterator[list[Piece]]:
    for line in cut:
        words = _TOKEN.findall(line)
        likeness = [Indel.normalized_similarity(_solid(words), _solid(_TOKEN.findall(new))) for new in added[:5]]
        if max(likeness, default=0) < _ALIKE:
            yield [("cut", line)]
            continue
        place = likeness.index(max(likeness))
        yield from _whole("added", added[:place])
        yield _reworded(words, _TOKEN.findall(added[place]))
        added = added[place + 1 :]
    yield from _whole("added", added)


def _whole(fate: Fate, lines: list[str]) -> list[list[Piece]]:
    return [[(fate, line)] for line in lines]


def _solid(tokens: list[str]) -> list[str]:
    return [token for token in tokens if not token.isspace()]


def _reworded(old: list[str], new: list[str]) -> list[Piece]:
    merged: list[list[str]] = []
    for stretch in _stretches(old, new):
        same, cut, added = map("".join, stretch)
        if merged and any(merged[-1][1:]) and (cut or added) and len(same.encode()) < _WORTH_KEEPING:
            merged[-1][1] += same + cut
            merged[-1][2] += same + added
        else:
            merged.append([same, cut, added])
    pieces: list[Piece] = []
    for same, cut, added in merged:
        pieces += [("same", same), ("cut", cut), ("added", added)]
    return [piece for piece in pieces if piece[1]]
