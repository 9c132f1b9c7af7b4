"""Many files changed by one write.

All that is to be done is first packed into one file, whose arrival commits the change. Unpacking it can be done any
number of times, so whoever next opens the book finishes what a killed process began.
"""

import hashlib
import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import sync_folder
from novel_store.disk.stray_files import is_junk
from novel_store.plans.batch_file import active_batch, batch_path
from schemas.base import digest
from schemas.errors import InkgateError
from schemas.words import _
from schemas.workflow import QUESTION_NAME, is_question

Files = dict[str, bytes]
"""By path."""

_FOLDERS = (
    paths.FEEDBACK,  # First, so that a text which the archive has too is taken from there.
    "intent", "canon", "plan", "workspace", "drafts", "reviews", "manuscript", "memory", "issues", "index",
    "handoffs", "traces", "tasks",
)  # fmt: skip
_AS_THEY_WERE = (paths.SOURCES, paths.CHANGES, paths.EARLIER_PLANS, f"{paths.ARCHIVE}/canonloom")
"""Like `runs/` and `logs/`, these say what was, and are never rewritten."""
_SUFFIXES = (".md", ".txt", ".json", ".jsonl")
_LIST = "changeset.json"
_PLAIN_NAME = re.compile(r"/\w[\w.-]*\Z")


@dataclass
class Changeset:
    moves: list[tuple[str, str]] = field(default_factory=list)
    """Of folders under `runs/`. They come first, in an order in which each finds its place free."""
    writes: dict[str, bytes | None] = field(default_factory=dict)
    """None removes a file."""
    replaces: dict[str, str] = field(default_factory=dict)
    """The hash of each file that is written over or removed, by which a later edit of it is noticed."""
    kept: str = ""
    """The folder to which a file so edited is copied first."""
    projects: bool = False
    """Whether cards, ledgers and CanonLoom's files must then be brought up to date."""
    texts_from: int = 1
    """The first chapter whose text changes or moves."""

    @classmethod
    def between(cls, before: Files, after: Files, moves: list[tuple[str, str]]) -> "Changeset":
        writes = {path: after.get(path) for path in sorted({*before, *after}) if before.get(path) != after.get(path)}
        return cls(moves, writes, {path: _hash(before[path]) for path in writes if path in before})

    def is_changed(self, path: str, found: bytes) -> bool:
        """Whether a file is no longer the one that was to be replaced."""
        return _hash(found) != self.replaces.get(path)

    def packed(self) -> bytes:
        sizes = {path: None if content is None else len(content) for path, content in self.writes.items()}
        listed = vars(self) | {"writes": sizes}
        with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_LIST, json.dumps(listed))
            with archive.open("contents", "w", force_zip64=True) as contents:
                for content in filter(None, self.writes.values()):
                    contents.write(content)
        return packed.getvalue()

    @classmethod
    def read(cls, book: Book, path: str) -> "Changeset":
        try:
            with ZipFile(book.file(path)) as archive, archive.open("contents") as contents:
                listed = json.loads(archive.read(_LIST))
                writes = {
                    name: None if size is None else contents.read(size) for name, size in listed["writes"].items()
                }
                return cls(**listed | {"writes": writes})
        except (BadZipFile, KeyError, TypeError, ValueError):
            raise InkgateError(_("{path} is damaged. Restore the book from a backup.", path=path)) from None


def read_files(book: Book) -> Files:
    """All that says how the book stands now."""
    batch = active_batch(book)
    found = [paths.PROJECT, *([batch_path(batch.id)] if batch else [])]
    found += (path for folder in _FOLDERS for path in _files_under(book, folder))
    return {path: content for path in found if (content := _content(book, path)) is not None}


def _files_under(book: Book, folder: str) -> Iterator[str]:
    with suppress(FileNotFoundError), os.scandir(book.root / folder) as entries:
        for entry in entries:
            path = f"{folder}/{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                yield from () if path in _AS_THEY_WERE or is_junk(entry.name) else _files_under(book, path)
            elif path.lower().endswith(_SUFFIXES) and not entry.name.startswith((".", "~$")):
                yield from [path] if entry.is_file(follow_symlinks=False) or book.holds(path) else ()


def fingerprint(book: Book, files: Files) -> str:
    """It changes with any work on the book, and not with a copy, a checkout or a question."""
    hashes = {path: _hash(content) for path, content in files.items() if not QUESTION_NAME.search(path)}
    return digest([[name for name in book.names("runs") if not is_question(name)], hashes])


def writer_for(book: Book) -> Writer:
    return Writer(book.root, "a book-wide change", [paths.PROJECT, "runs/*", *(f"{folder}/*" for folder in _FOLDERS)])


def commit(book: Book, changeset: Changeset) -> None:
    """The one write that makes the change the book's. The caller has held the lock since reading the files."""
    _check(writer := writer_for(book), changeset)
    writer.write(paths.CHANGING, changeset.packed())


def unpack(book: Book, changeset: Changeset) -> None:
    writer = writer_for(book)
    for old, new in changeset.moves:
        if writer.check(old).exists() and not writer.check(new).exists():
            writer.move(old, new)
    if changeset.moves:
        sync_folder(book.file("runs"))
    _check(writer, changeset)
    due = {}
    for path, content in changeset.writes.items():
        found = _content(book, path)
        if found and found != content and changeset.is_changed(path, found):
            writer.write(f"{changeset.kept}/{path}", found)
        if content is not None:
            due[path] = content
    writer.write_in_bulk(due)
    for path in (path for path, content in changeset.writes.items() if content is None):
        _remove(book, writer, path)


def _check(writer: Writer, changeset: Changeset) -> None:
    """One path stands for all the plain names in its folder."""
    touched = (*changeset.writes, *(f"{path}/steps" for move in changeset.moves for path in move))
    for path in {_PLAIN_NAME.sub("/", path): path for path in touched}.values():
        writer.check(path)


def _content(book: Book, path: str) -> bytes | None:
    with suppress(FileNotFoundError), open(f"{book.root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
        return file.read()
    return None


def _remove(book: Book, writer: Writer, path: str) -> None:
    """With the folders of a run, an archive or a chapter's comments that it leaves empty."""
    writer.remove(path)
    with suppress(OSError):
        while (path := path.rpartition("/")[0]).startswith(("runs/", f"{paths.ARCHIVE}/", f"{paths.FEEDBACK}/")):
            (book.root / path).rmdir()


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
