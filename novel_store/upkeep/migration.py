"""Bringing a book of format 1, which kept its texts and its spending only under `runs/`, up to format 2.

Each migration can be run again, so when one is killed, whoever next opens the book runs the whole list.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from manuscripts.decoding import encoding_of
from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book, runs_of
from novel_store.calls.log import CallLog
from novel_store.chapters.artifacts import artifacts
from novel_store.chapters.chapter import Chapter
from novel_store.disk.files import to_json
from schemas.errors import InkgateError
from schemas.settings import BOOK_FORMAT, Spending
from schemas.words import Words, _
from schemas.workflow import Target

_OLD_CHAPTER_TOKENS = 400_000
_DONE = f"{paths.SPENDING}/.gitkeep"
_WRITES = (paths.SETTINGS, f"{paths.ARCHIVE}/*", f"{paths.SETTLEMENTS}/chapter-*", "runs/*", _DONE)
_ARCHIVED = {"texts": r"[0-9a-f]{16}\.md", "settlements": r"\d{3,}\.json"}
# Not a TOML library's job: the file may be typed with full-width marks, and must otherwise stay byte for byte.
_FORMAT = re.compile(r"^([^#＃\w\n]*format[^#＃\w\n]+)(\d{1,9})", re.IGNORECASE | re.MULTILINE)


def state_the_format(book: Book, writer: Writer) -> None:
    """This comes first, so that Inkgate 0.1 refuses a book from the moment that anything in it moves."""
    if _format_of(book) < BOOK_FORMAT:
        raw = book.file(paths.SETTINGS).read_bytes()
        encoding = encoding_of(raw) or "utf-8"
        writer.write(paths.SETTINGS, _FORMAT.sub(rf"\g<1>{BOOK_FORMAT}", raw.decode(encoding)).encode(encoding))


def count_spending(book: Book, __: Writer) -> None:
    for target in _targets(book):
        for run in runs_of(book, target):
            CallLog(book, target, run).charge_all()


def move_texts_to_the_archive(book: Book, writer: Writer) -> None:
    for own in map(paths.work_paths, _targets(book)):
        for folder, shape in _ARCHIVED.items():
            for name in book.names(f"{own.runs}/{folder}", shape):
                writer.move(f"{own.runs}/{folder}/{name}", f"{own.archive}/{folder}/{name}")
        for emptied in (*(f"{own.runs}/{folder}" for folder in _ARCHIVED), own.runs):
            with suppress(OSError):
                book.file(emptied).rmdir()


def follow_replaced_records(book: Book, writer: Writer) -> None:
    """Each record names the one that it replaced, which has moved, or was deleted along with `runs/`."""
    for own in map(paths.chapter_paths, book.settled()):
        folder = f"{own.archive}/settlements"
        for path in (own.settlement, *(f"{folder}/{name}" for name in book.names(folder, _ARCHIVED["settlements"]))):
            with suppress(InkgateError):  # `diagnose` names a record that cannot be read.
                record = book.data(path)
                if isinstance(record, dict) and str(record.get("replaces")).startswith(own.runs):
                    moved = record["replaces"].replace(own.runs, own.archive, 1)
                    writer.write(path, to_json(record | {"replaces": moved if book.has(moved) else None}))


def archive_spare_copies(book: Book, writer: Writer) -> None:
    """For the chapters whose `runs/` had been deleted."""
    for number in book.settled():
        with suppress(InkgateError):
            if not book.has(path := book.archived(number)) and (prose := spare_copy(book, number)):
                writer.write(path, prose.text)


def list_open_contexts_by_file(book: Book, __: Writer) -> None:
    """An open chapter's files must agree with its journal, and its context package used to list every piece."""
    for number in book.open_chapters():
        with suppress(InkgateError):
            own = (chapter := Chapter(book, number)).paths
            if book.has(own.context) and (wanted := artifacts(chapter.progress, own).get(own.context)):
                chapter.write_artifact(book.writer("S0", number), own.context, wanted)


MIGRATIONS = [
    state_the_format,
    count_spending,
    move_texts_to_the_archive,
    follow_replaced_records,
    archive_spare_copies,
    list_open_contexts_by_file,
]


def migrate_if_old(book: Book) -> None:
    stated = _format_of(book)
    if stated < BOOK_FORMAT or (stated == BOOK_FORMAT and _is_unfinished(book)):
        migrate(book)


def migrate(book: Book) -> None:
    writer = Writer(book.root, "migration", _WRITES)
    with book.lock():
        writer.remove(_DONE)
        for migration in MIGRATIONS:
            migration(book, writer)
        writer.write(_DONE, "")


def left_to_the_author(book: Book) -> Iterator[Words]:
    """What no migration may do: a spending limit is theirs to raise."""
    with suppress(InkgateError):  # `diagnose` names settings that cannot be read.
        if book.settings().spending.chapter_tokens == _OLD_CHAPTER_TOKENS:
            yield _(
                "Models read the latest chapters word for word, and chapter_tokens = {old} in inkgate.toml, which "
                "was Inkgate 0.1's default, leaves room for few of them. Raise it to {usual} or, to keep a low limit "
                "without this notice, set any other figure.",
                old=_OLD_CHAPTER_TOKENS,
                usual=Spending().chapter_tokens,
            )


def spare_copy(book: Book, number: int) -> Prose | None:
    """A chapter's settled text, from any of the author's files that still holds it."""
    own, digest = paths.chapter_paths(number), book.settlement(number).text_sha256
    for path in (own.manuscript, own.revised, own.draft):
        with suppress(InkgateError):
            if (prose := book.prose(path)).sha256 == digest:
                return prose
    return None


def _format_of(book: Book) -> int:
    """Settings that do not say are left for `diagnose` to name."""
    with suppress(InkgateError):
        if stated := _FORMAT.search(book.text(paths.SETTINGS)):
            return int(stated[2])
    return BOOK_FORMAT


def _is_unfinished(book: Book) -> bool:
    # A checkout or a backup can put old runs back around the files that the last migration added.
    latest = (paths.work_paths(number) for number in (book.next_chapter() - 1, *book.open_chapters()))
    return not book.has(_DONE) or any(book.names(f"{own.runs}/texts", _ARCHIVED["texts"]) for own in latest)


def _targets(book: Book) -> Iterator[Target]:
    return filter(None, map(paths.target_of, book.names("runs")))
