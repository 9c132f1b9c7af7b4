"""Taking back the latest decisions to confirm or drop, by putting back each file that they changed.

What was there before is kept in `.inkgate/`: it is of use only until the story moves on.
"""

import hashlib
import io
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from novel_store.book import paths
from novel_store.book.boundaries import STORY_FILES, Writer, keeping_originals
from novel_store.book.folder import Book
from novel_store.disk.validation import load
from novel_store.story.authors import changes_made
from novel_store.story.index import rewind_index, story
from schemas.base import Record
from schemas.errors import InkgateError
from schemas.settlement import Settlement
from schemas.words import _

MOST_KEPT = 20
_FOLDER = f"{paths.SCRATCH}/undo"
_MANIFEST = "manifest.json"
_OWNED = (f"{paths.SETTLEMENTS}/*", f"{paths.DRAFT_STATE}/*", paths.RECOGNITION, paths.STYLE, paths.PROJECT)


class ChangedFile(Record):
    before: str | None
    after: str | None
    """Hashes. None is for no file."""
    grew_from: int | None = None
    """Its earlier size, if it was only added to. It then needs no copy."""


class Undoable(Record):
    id: str
    dropped: bool
    names: list[str]
    """As the author gave them."""
    count: int
    next_chapter: int
    changes_made: int
    files: dict[str, ChangedFile]


@contextmanager
def undoable(book: Book, names: list[str], count: int, *, drop: bool) -> Iterator[None]:
    """For the writes of one decision. The caller holds the book's lock."""
    with keeping_originals() as originals:
        yield
    files, packed = {}, io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, old in originals.items():
            if (new := _content(book, path)) != old:
                size = len(old) if old and new and new.startswith(old) else None
                files[path] = ChangedFile(before=_hash(old), after=_hash(new), grew_from=size)
                if old is not None and size is None:
                    archive.writestr(path, old)
        decided = Undoable(
            id=uuid.uuid4().hex,
            dropped=drop,
            names=names,
            count=count,
            next_chapter=book.next_chapter(),
            changes_made=changes_made(book),
            files=files,
        )
        archive.writestr(_MANIFEST, decided.model_dump_json())
    if files:
        kept = _kept(book)
        number = int(kept[-1].stem) + 1 if kept else 1
        writer = Writer(book.root, "confirm", [f"{_FOLDER}/*"])
        writer.write(f"{_FOLDER}/{number:09d}.zip", packed.getvalue())
        for old_file in kept[: 1 - MOST_KEPT]:
            writer.remove(f"{_FOLDER}/{old_file.name}")


def latest_undoable(book: Book) -> Undoable | None:
    """Unless a chapter has been settled since."""
    if not (kept := _kept(book)):
        return None
    with zipfile.ZipFile(kept[-1]) as archive:
        decided = load(Undoable, archive.read(_MANIFEST).decode(), _MANIFEST)
    return decided if decided.next_chapter == book.next_chapter() else None


def undo_latest(book: Book) -> Undoable:
    """Cut short, it is finished by being run again."""
    with book.lock():
        if not (decided := latest_undoable(book)):
            raise InkgateError(
                _("Nothing has been confirmed or dropped since the last chapter was settled."),
                next_command="inkgate status",
            )
        originals = _originals(book, decided, archive := _kept(book)[-1])
        records = {path.rpartition("/")[2]: old for path, old in originals.items() if paths.SETTLEMENTS in path}
        rewind_index(book, records, min(_summarised(book, records), default=book.next_chapter()))
        writer = Writer(book.root, "confirm", [*_OWNED, *STORY_FILES, f"{_FOLDER}/*"])
        for path, old in reversed(originals.items()):
            writer.remove(path) if old is None else writer.write(path, old)
        writer.remove(f"{_FOLDER}/{archive.name}")
        book.notice_changes()
        with story(book, recheck=True):
            return decided


def _originals(book: Book, decided: Undoable, file: Path) -> dict[str, bytes | None]:
    """Raise if to put them back would lose anything that was done later."""
    if changes_made(book) > decided.changes_made:
        raise InkgateError(_("You have changed canon since, so that decision can no longer be undone."))
    originals: dict[str, bytes | None] = {}
    with zipfile.ZipFile(file) as archive:
        for path, change in decided.files.items():
            if _hash(now := _content(book, path)) not in (change.before, change.after):
                raise InkgateError(_("{path} has changed since, so that decision can no longer be undone.", path=path))
            if now and change.grew_from:
                originals[path] = now[: change.grew_from]
            else:
                originals[path] = archive.read(path) if change.before else None
    return originals


def _summarised(book: Book, records: dict[str, bytes | None]) -> Iterator[int]:
    """The chapters whose summaries the decision took in."""
    for name, old in records.items():
        if old and name.startswith("chapter"):
            record = load(Settlement, old.decode(), name)
            if record.delta.summary != book.settlement(record.chapter).delta.summary:
                yield record.chapter


def _kept(book: Book) -> list[Path]:
    return [book.file(f"{_FOLDER}/{name}") for name in book.names(_FOLDER, r"\d{9}\.zip")]


def _content(book: Book, path: str) -> bytes | None:
    return book.file(path).read_bytes() if book.has(path) else None


def _hash(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()
