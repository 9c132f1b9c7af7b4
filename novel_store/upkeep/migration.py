"""Bringing up to date a book that kept its texts and its spending only under `runs/`, as Inkgate 0.1 did.

Each step can be run again, so a migration that is killed is finished by whoever next opens the book.
"""

from contextlib import suppress

from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.runs import runs_of
from novel_store.calls.log import CallLog
from novel_store.disk.files import make_folder, to_json
from schemas.errors import InkgateError
from schemas.workflow import Target

_DONE = f"{paths.SPENDING}/.gitkeep"
_ARCHIVED = {"texts": r"[0-9a-f]{16}\.md", "settlements": r"\d{3,}\.json"}


def migrate_if_old(book: Book) -> None:
    # A checkout or a backup can put an old book back around the files that the last migration added.
    latest = (paths.work_paths(number) for number in (book.next_chapter() - 1, *book.open_chapters()))
    if not book.has(_DONE) or any(book.names(f"{own.runs}/texts", _ARCHIVED["texts"]) for own in latest):
        migrate(book)


def migrate(book: Book) -> None:
    writer = Writer(book.root, "migration", [f"{paths.ARCHIVE}/*", f"{paths.SETTLEMENTS}/chapter-*", "runs/*", _DONE])
    with book.lock():
        writer.remove(_DONE)
        for target in filter(None, map(paths.target_of, book.names("runs"))):
            for run in runs_of(book, target):
                CallLog(book, target, run).charge_all()
            _archive(book, writer, target)
        for number in book.settled():
            with suppress(InkgateError):  # `diagnose` names a record that cannot be read.
                _follow_replaced_records(book, writer, number)
                if not book.has(path := book.archived(number)) and (prose := spare_copy(book, number)):
                    writer.write(path, prose.text)
        writer.write(_DONE, "")


def spare_copy(book: Book, number: int) -> Prose | None:
    """A chapter's settled text, from any of the author's files that still holds it."""
    own, digest = paths.chapter_paths(number), book.settlement(number).text_sha256
    for path in (own.manuscript, own.revised, own.draft):
        with suppress(InkgateError):
            if (prose := book.prose(path)).sha256 == digest:
                return prose
    return None


def _archive(book: Book, writer: Writer, target: Target) -> None:
    own = paths.work_paths(target)
    for folder, shape in _ARCHIVED.items():
        for name in book.names(f"{own.runs}/{folder}", shape):
            make_folder((new := writer.check(f"{own.archive}/{folder}/{name}")).parent, book.root)
            writer.check(f"{own.runs}/{folder}/{name}").replace(new)
    for emptied in (*(f"{own.runs}/{folder}" for folder in _ARCHIVED), own.runs):
        with suppress(OSError):
            book.file(emptied).rmdir()


def _follow_replaced_records(book: Book, writer: Writer, number: int) -> None:
    """Each record names the one that it replaced, which has moved, or was deleted along with `runs/`."""
    own = paths.chapter_paths(number)
    folder = f"{own.archive}/settlements"
    for path in (own.settlement, *(f"{folder}/{name}" for name in book.names(folder, _ARCHIVED["settlements"]))):
        record = book.data(path)
        if isinstance(record, dict) and str(record.get("replaces")).startswith(own.runs):
            moved = record["replaces"].replace(own.runs, own.archive, 1)
            writer.write(path, to_json(record | {"replaces": moved if book.has(moved) else None}))
