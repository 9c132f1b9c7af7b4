"""CanonLoom's `index/chapter-index.json`."""

import re
from contextlib import suppress
from typing import Any

from manuscripts.prose import length
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import to_json
from novel_store.story.passages import settled_text
from schemas.errors import InkgateError

_END = re.compile(rb'(?<=\n    \})\n  \],\n  "chapter_count": (\d+),\n  "generated_at": "[^"]*"\n\}\n\Z')


def index_chapters(book: Book, writer: Writer, numbers: list[int]) -> None:
    new, at = [_entry(book, number) for number in numbers], book.settlement(numbers[-1]).settled_at
    present = (book.root / paths.CHAPTER_INDEX).read_bytes() if book.has(paths.CHAPTER_INDEX) else b""
    end = _END.search(present[-200:])
    # The file grows with the book, so its count comes last, and the next chapter is written over that.
    if end and numbers == [int(end[1]) + 1] and f'"{new[0]["id"]}"'.encode() not in present:
        added = _document(new, numbers[0], at).partition('"chapters": [')[2]
        writer.replace_end(paths.CHAPTER_INDEX, end[0], f",{added}".encode())
        return
    entries = _entries(book) | {entry["id"]: entry for entry in new}
    chapters = [entries[name] for name in sorted(entries, key=lambda name: (len(name), name))]
    writer.write(paths.CHAPTER_INDEX, _document(chapters, len(chapters), at))


def reindex_from(book: Book, writer: Writer, first: int) -> None:
    """After the chapters from this one on have changed or moved."""
    known, settled = _entries(book), book.settled()
    chapters = [(number < first and known.get(paths.work_id(number))) or _entry(book, number) for number in settled]
    at = book.settlement(settled[-1]).settled_at if settled else ""
    writer.write(paths.CHAPTER_INDEX, _document(chapters, len(chapters), at))


def _entries(book: Book) -> dict[str, Any]:
    """The index is derived, so one that a death has left half-written is made again."""
    with suppress(InkgateError, KeyError, TypeError):
        return {str(entry["id"]): entry for entry in book.data(paths.CHAPTER_INDEX)["chapters"]}
    entries = {}
    for number in book.settled():
        with suppress(InkgateError):  # `diagnose` names a record that cannot be read.
            entries[paths.work_id(number)] = _entry(book, number)
    return entries


def indexed_chapters(book: Book) -> set[str]:
    try:
        return {entry["id"] for entry in book.data(paths.CHAPTER_INDEX)["chapters"]}
    except (InkgateError, KeyError, TypeError):
        return set()


def _document(chapters: list[dict[str, Any]], count: int, at: str) -> str:
    return to_json({"schema_version": "0.2", "chapters": chapters, "chapter_count": count, "generated_at": at})


def _entry(book: Book, number: int) -> dict[str, Any]:
    own, record = paths.chapter_paths(number), book.settlement(number)
    return {
        "id": own.work_id,
        "title": record.title,
        "file": own.manuscript,
        "cjk_chars": length(settled_text(book, number, record.text_sha256).body, "han"),
        "contract": own.contract,
        "keywords": {},
        "source_sha256": record.text_sha256,
    }
