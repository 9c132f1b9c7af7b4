"""A chapter's earlier texts, how one differs from another, and going back to one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from rapidfuzz.distance import Indel

from inkgate.operations.choices import author, decision
from manuscripts.prose import Prose
from novel_store.chapters.chapter import Chapter
from novel_store.rewrites.adoption import adopt_text, is_edited
from novel_store.settlement.records import broken_by, earlier_version, settled_versions
from schemas.decision import VERSION_LETTERS, Decision
from schemas.findings import Report
from schemas.impact import Impact
from schemas.steps import Decided, Drafted, HandEdited, Repaired
from schemas.words import _

Fate = Literal["same", "cut", "added"]
Origin = Literal["draft", "repair", "rewording", "edit", "brought"]
Piece = tuple[Fate, str]

_TOKEN = re.compile(r"[A-Za-zÀ-ɏ0-9]+(?:['’][A-Za-z]+)*|\s+|.")
"""A word of an alphabet, or one character of any other script."""
_ALIKE = 0.4
_WORTH_KEEPING = 4
"""In bytes. A shorter likeness between two changes is chance, and only makes them hard to read."""


@dataclass(frozen=True)
class EarlierText:
    sha256: str
    origin: Origin
    at: str
    settled: bool = False
    """It has been the book's."""


@dataclass(frozen=True)
class Restoration:
    text: str
    """The hash of what would come back."""
    impact: list[Impact]


def text_of(chapter: Chapter) -> Prose:
    """As it stands now, and as the author is shown it."""
    return chapter.book.prose(path) if (path := chapter.shown_path) else Prose("")


def versions_of(chapter: Chapter) -> list[EarlierText]:
    """Every text that it has had, and that is still kept, oldest first."""
    book, number = chapter.book, chapter.number
    records = settled_versions(book, number)[::-1] if book.is_settled(number) else []
    texts = list(_in_the_journal(chapter))
    # An edit of a settled chapter is in no journal.
    texts += [
        EarlierText(each.text_sha256, "edit" if each.replaces else "brought", each.settled_at) for each in records
    ]
    found: dict[str, EarlierText] = {}
    for text in sorted(texts, key=lambda text: text.at):
        found.setdefault(text.sha256, replace(text, settled=any(text.sha256 == each.text_sha256 for each in records)))
    return [text for text in found.values() if book.has(chapter.paths.text(text.sha256))]


def _in_the_journal(chapter: Chapter) -> Iterator[EarlierText]:
    offered: dict[str, str] = {}
    for entry in chapter.progress.entries:
        match step := entry.step:
            case Repaired(versions=[*versions]):
                offered = dict(zip(VERSION_LETTERS, versions, strict=False))
            case Decided(decision=Decision(kind="select", options=[letter])) if letter in offered:
                yield EarlierText(offered[letter], "rewording", entry.at)
            case Decided(decision=Decision(kind="check", text=str(text))):
                yield EarlierText(text, "brought", entry.at)
            case Drafted():
                yield EarlierText(step.text, "draft", entry.at)
            case Repaired(report=Report()):
                yield EarlierText(step.text, "repair", entry.at)
            case HandEdited():
                yield EarlierText(step.text, "edit", entry.at)


def restoration(chapter: Chapter) -> Restoration:
    """What `restoring` would do."""
    book, number = chapter.book, chapter.number
    if not book.is_settled(number):
        raise chapter.refusal(_("{work} has no settled version to bring back.", work=chapter.name))
    if chapter.progress.reopened == "rewrite" or is_edited(book, number):
        return Restoration(book.settlement(number).text_sha256, [])
    if not (earlier := earlier_version(book, number)):
        raise chapter.refusal(_("{work} has no earlier version to bring back.", work=chapter.name))
    return Restoration(earlier.text_sha256, broken_by(book, earlier.model_copy(update={"origin": "restored"})))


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
