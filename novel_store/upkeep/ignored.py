"""What an author has put in the book that nothing reads: copies of their files, and keys that are no field."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from pydantic import BaseModel

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.disk.stray_files import copies_among, is_junk
from novel_store.disk.typed_values import unread
from schemas.contract import Contract
from schemas.errors import InkgateError
from schemas.lazy import lazy_import
from schemas.plans import PLAN_NAME
from schemas.words import Words, _

if TYPE_CHECKING:
    from novel_store.plans import tree
    from novel_store.story import edits
else:
    tree = lazy_import("novel_store.plans.tree")
    edits = lazy_import("novel_store.story.edits")

_FREE = ("canon", paths.LEDGERS, "plan/volumes", "plan/arcs")
"""Where a file of any name is read."""
_TEXTS = (".md", ".json", ".txt")


class Ignored(NamedTuple):
    path: str
    words: Words


def ignored_in(book: Book, *, thorough: bool = True) -> list[Ignored]:
    """Unless `thorough`, cards and plans are not opened. A file that cannot be read is for its own reader to refuse."""
    found = [Ignored(path, _is_a_copy(path)) for path in _copies(book)]
    for path, keys_of in _readers(book, thorough=thorough):
        with suppress(InkgateError):
            if keys := keys_of():
                found.append(Ignored(path, _not_read(path, keys)))
    return found


def _copies(book: Book) -> Iterator[str]:
    for above in (".", "memory"):
        for name in sorted(copies_among(book.file(above), book.names(above), any_name=True)):
            path = f"{above}/{name}".removeprefix("./")
            if path.startswith((*paths.TYPED, "inkgate")):
                yield path
    for folder in paths.TYPED:
        yield from _copies_under(book, folder)


def _copies_under(book: Book, folder: str) -> Iterator[str]:
    if folder == paths.SOURCES or book.file(folder).is_symlink():
        return
    names = book.names(folder, ".+")
    copies = copies_among(book.file(folder), names, any_name=folder.startswith(_FREE))
    for name in (name for name in names if (name in copies or not name.endswith(_TEXTS)) and not is_junk(name)):
        yield from [f"{folder}/{name}"] if name in copies else _copies_under(book, f"{folder}/{name}")


def _readers(book: Book, *, thorough: bool) -> Iterator[tuple[str, Callable[[], list[str]]]]:
    def keys(read: Callable[[], BaseModel | None]) -> list[str]:
        return list(unread(record)) if (record := read()) else []

    yield paths.SETUP, partial(keys, book.setup)
    yield paths.STYLE, partial(keys, book.style)
    for number in {*book.open_chapters(), book.next_chapter()}:
        path = paths.chapter_paths(number).contract
        yield path, partial(keys, partial(book.shared, Contract, path))
    if not thorough:
        return
    for folder in ("plan", "plan/volumes", "plan/arcs"):
        for name in (file[:-3] for file in book.names(folder, rf"(?:{PLAN_NAME.pattern})\.md")):
            yield paths.plan_path(name), partial(keys, partial(tree.outline_of, book, name))
    for markdown in edits.all_sheets(book):
        yield markdown.path, partial(edits.unread_keys, markdown)


def _is_a_copy(path: str) -> Words:
    return _(
        "{path} looks like a copy made by a sync tool or a file manager, so it is not read. Move what you "
        "want of it into the original and delete it or, if it is no copy, rename it.",
        path=path,
    )


def _not_read(path: str, keys: list[str]) -> Words:
    hint = _("Check the spelling.")
    if path.startswith(paths.CARDS):
        hint = _("A trait goes under `traits:`, indented.")
    shown = [*keys[:20], *("…" for __ in keys[20:21])]
    return _(
        "{path}: nothing reads {shown}: there is no such field here. It is kept in the file. {hint}",
        path=path,
        shown=shown,
        hint=hint,
    )
