"""Sets of chapters that are shared with a guest: as they are typed, and as they follow an insertion or a removal."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

from novel_store.book import paths
from novel_store.book.folder import Book
from schemas.bookwide import BookChange, Moving
from schemas.errors import InkgateError
from schemas.invitations import Invitation, Move, Stretch
from schemas.words import _

_ENDLESS = 10**12
_DASH = r"\s*[-–—~〜到至]\s*"
_STRETCH = re.compile(r"(\d{1,9})(?:(-)(\d{1,9})?)?")


@dataclass(frozen=True)
class Chapters:
    runs: tuple[range, ...] = ()
    """In order, and none touching another."""

    @classmethod
    def of(cls, stretches: Iterable[Stretch]) -> "Chapters":
        return cls._merged(range(first, _ENDLESS if last is None else last + 1) for first, last in stretches)

    @classmethod
    def typed(cls, text: str) -> "Chapters":
        """Such as `1-3, 5, 8-`, in which the last goes on for ever."""
        plain = re.sub(_DASH, "-", re.sub("[第章]", "", unicodedata.normalize("NFKC", text)))
        return cls.of(_stretch(part) for part in re.split(r"[\s,;、]+", plain) if part)

    @classmethod
    def _merged(cls, runs: Iterable[range]) -> "Chapters":
        merged: list[range] = []
        for run in sorted(filter(None, runs), key=lambda run: run.start):
            if merged and run.start <= merged[-1].stop:
                merged[-1] = range(merged[-1].start, max(run.stop, merged[-1].stop))
            else:
                merged.append(run)
        return cls(tuple(merged))

    @property
    def stretches(self) -> list[Stretch]:
        return [(run.start, None if run.stop == _ENDLESS else run.stop - 1) for run in self.runs]

    def __str__(self) -> str:
        return ", ".join(f"{first}" if first == last else f"{first}-{last or ''}" for first, last in self.stretches)

    def __contains__(self, number: int) -> bool:
        return any(number in run for run in self.runs)

    def __or__(self, other: "Chapters") -> "Chapters":
        return self._merged((*self.runs, *other.runs))

    def __sub__(self, other: "Chapters") -> "Chapters":
        left = self
        for cut in other.runs:
            before = [range(run.start, min(run.stop, cut.start)) for run in left.runs]
            left = self._merged(before + [range(max(run.start, cut.stop), run.stop) for run in left.runs])
        return left

    def up_to(self, last: int) -> "Chapters":
        return self - Chapters.of([(last + 1, None)])

    def moved(self, chapter: int, *, inserted: bool) -> "Chapters":
        """A chapter that is put in is shared with nobody, even if those on both sides of it are."""
        step, later = 1 if inserted else -1, self - Chapters.of([(1, chapter - inserted)])
        shifted = Chapters.of((first + step, last and last + step) for first, last in later.stretches)
        return self.up_to(chapter - 1) | shifted


def _stretch(typed: str) -> Stretch:
    if found := _STRETCH.fullmatch(typed):
        first, last = int(found[1]), int(found[3]) if found[3] else None
        if first > 0 and (last is None or last >= first):
            return first, last if found[2] else first
    raise InkgateError(_("“{typed}” is no chapter or range. Give numbers such as 1-3, 5.", typed=typed[:40]))


def moves_in(book: Book) -> list[Move]:
    """The insertions and removals that stand, oldest first."""
    numbers = sorted(int(name.removesuffix(".json")) for name in book.names(paths.CHANGES, r"\d{3,9}\.json"))
    changes = ((number, book.shared(BookChange, f"{paths.CHANGES}/{number:03d}.json")) for number in numbers)
    return [
        Move(change=number, at=change.at, chapter=change.what.chapter, inserted=change.what.kind == "insert")
        for number, change in changes
        if isinstance(change.what, Moving) and not change.undone_at
    ]


def identity_of(book: Book, chapter: int) -> str:
    """A name that stays with a chapter when its number changes, for what a browser keeps about it."""
    for move in reversed(moves_in(book)):
        if move.inserted and chapter == move.chapter:
            return f"inserted{move.change}"
        if chapter >= move.chapter:
            chapter += -1 if move.inserted else 1
    return str(chapter)


def shared_with(guest: Invitation, moves: list[Move]) -> Chapters:
    """By today's numbers. It is worked out from the book's own record of changes, so no undo or checkout is missed."""
    chapters = Chapters.of(guest.chapters)
    common = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(guest.moves, moves, strict=False))))
    for undone in reversed(guest.moves[common:]):
        chapters = chapters.moved(undone.chapter, inserted=not undone.inserted)
    for move in moves[common:]:
        chapters = chapters.moved(move.chapter, inserted=move.inserted)
    return chapters
