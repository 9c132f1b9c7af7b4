"""Finding the author's free notes, in `canon/` and `plan/`."""

from collections.abc import Iterator
from itertools import filterfalse
from typing import TYPE_CHECKING

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.disk.markdown_files import MarkdownFile
from novel_store.disk.stray_files import is_junk
from schemas.lazy import lazy_import
from schemas.plans import PLAN_NAME

if TYPE_CHECKING:
    from manuscripts.readers import notes as reader
else:
    reader = lazy_import("manuscripts.readers.notes")

_TEXT = ("md", "markdown", "txt", "json", "jsonl")
_NO_CARD = r"(?is).+(?<!\.md)"
_CONVERTED = ("docx", "csv")
_UNREADABLE = ("doc", "wps", "rtf", "odt", "pages", "pdf", "xls", "xlsx", "xmind", "html")


def note_paths(book: Book, *folders: str, with_cards: bool = False, with_word: bool = False) -> list[str]:
    """`with_word` adds the files that only `note_text` can read."""
    return [path for folder in folders for path in _files(book, folder, _TEXT + _CONVERTED * with_word, with_cards)]


def unreadable_notes(book: Book) -> list[str]:
    return list(_files(book, "canon", _UNREADABLE, with_cards=False))


def converted_notes(book: Book) -> dict[str, str]:
    """The text of each Word or CSV file in `canon/`. Inkgate reads these, and never writes them."""
    return {path: note_text(book, path) for path in _files(book, "canon", _CONVERTED, with_cards=False)}


def note_text(book: Book, path: str) -> str:
    if path.lower().rpartition(".")[2] not in _CONVERTED or not book.has(path):
        return book.text(path)
    raw = book.file(path).read_bytes()
    return book.cache.get((note_text, raw), lambda: reader.as_text(raw, path)[0])


def _files(book: Book, folder: str, suffixes: tuple[str, ...], with_cards: bool) -> Iterator[str]:
    skips_cards = folder == paths.CARDS and not with_cards
    others = set(filterfalse(is_junk, book.names(folder, _NO_CARD if skips_cards else None)))
    for name in (name for name in book.originals(folder) if name in others) if others else ():
        path, (stem, _, suffix) = f"{folder}/{name}", name.lower().rpartition(".")
        if suffix in suffixes:
            named_as_level = suffix == "md" and PLAN_NAME.fullmatch(stem)
            yield from [path] if book.holds(path) and not (named_as_level and _has_front_matter(book, path)) else []
        elif path != paths.SOURCES and not (book.root / path).is_symlink():
            yield from _files(book, path, suffixes, with_cards)


def _has_front_matter(book: Book, path: str) -> bool:
    """A level of the plan has. Without, a file of its name is a note like any other."""
    return bool(MarkdownFile(path, book.text(path), then="continue").front)
