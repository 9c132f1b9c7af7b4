"""A trial's trace: each command, how long it took, and every file that changed, as seen from outside the product."""

import hashlib
from pathlib import Path

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.disk.cache import stamp_of
from novel_store.disk.files import PARTIAL_SUFFIX, to_json, write_atomically
from novel_store.disk.validation import read_model
from schemas.base import Record, now

GIVING = ["(give the contract)"]
"""Stands for a command, where the harness itself put a chapter's contract and draft in place."""


class Event(Record):
    at: str
    chapter: int
    command: list[str]
    """Empty for a wait."""
    seconds: float
    added: list[str] = []
    changed: list[str] = []
    removed: list[str] = []


class Trace(Record):
    first_chapter: int
    events: list[Event] = []
    files: dict[str, tuple[str, str]] = {}
    """Each file's stamp and hash, as the last event left it."""

    @classmethod
    def begin(cls, book: Book) -> "Trace":
        return cls(first_chapter=book.next_chapter(), files=_files(book, {}))

    @classmethod
    def load(cls, file: Path) -> "Trace":
        return read_model(cls, file, str(file))

    def save(self, file: Path) -> None:
        write_atomically(file, to_json(self.data()))

    def observe(self, book: Book, chapter: int, command: list[str], seconds: float) -> None:
        before, self.files = self.files, _files(book, self.files)
        self.events.append(
            Event(
                at=now(),
                chapter=chapter,
                command=command,
                seconds=round(seconds, 3),
                added=sorted(self.files.keys() - before.keys()),
                changed=sorted(path for path in self.files.keys() & before if self.files[path][1] != before[path][1]),
                removed=sorted(before.keys() - self.files.keys()),
            )
        )


def _files(book: Book, known: dict[str, tuple[str, str]]) -> dict[str, tuple[str, str]]:
    found = {}
    with book.lock():  # A step and its artifacts are then seen together.
        for file in book.root.rglob("*"):
            path = file.relative_to(book.root).as_posix()
            if not (path.startswith(f"{paths.SCRATCH}/") or path.endswith(PARTIAL_SUFFIX)) and file.is_file():
                stamp = stamp_of(file.stat())
                same = path in known and known[path][0] == stamp
                found[path] = known[path] if same else (stamp, hashlib.sha256(file.read_bytes()).hexdigest()[:16])
    return found
