"""Which settled chapters the author has edited, found without reading the whole book each time."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.cache import stamp_of
from schemas.errors import InkgateError
from schemas.lazy import lazy_import

if TYPE_CHECKING:
    from novel_store.rewrites import adoption
else:
    adoption = lazy_import("novel_store.rewrites.adoption")

_UNEDITED = f"{paths.SCRATCH}/unedited.txt"
"""The stamps of each text, and its record, that were last found to agree. A checkout may put back either alone."""


def unsynced(book: Book, chapters: list[int]) -> list[int]:
    known, unedited, edited = _known(book), set(), []
    for number in chapters:
        name = paths.work_id(number)
        try:
            files = f"{book.root}/manuscript/{name}.md", f"{book.root}/{paths.SETTLEMENTS}/{name}.json"
            stamp = " ".join([name, *map(stamp_of, map(os.stat, files))])
        except OSError:
            continue  # A missing file is for `repair`.
        if stamp not in known and _differs(book, number):
            edited.append(number)
        else:
            unedited.add(stamp)
    if unedited - known:
        with suppress(InkgateError, OSError):  # A book on a full or read-only disk still has a status.
            _remember(book, unedited, known)
    return edited


def _known(book: Book) -> set[str]:
    with suppress(InkgateError):
        return set(book.text(_UNEDITED).split("\n"))
    return set()


def _remember(book: Book, unedited: set[str], known: set[str]) -> None:
    """Lines are added until most are out of date. One that a death cuts short is no file's stamp."""
    writer = Writer(book.root, "status", [_UNEDITED])
    if len(known - unedited) < len(known & unedited):
        writer.replace_end(_UNEDITED, b"", "".join(f"\n{stamp}" for stamp in sorted(unedited - known)).encode())
    else:
        writer.write(_UNEDITED, "\n".join(sorted(unedited)))


def _differs(book: Book, number: int) -> bool:
    try:
        return adoption.awaits_sync(book, number)
    except InkgateError:
        return True  # `sync` says what is wrong with it.
