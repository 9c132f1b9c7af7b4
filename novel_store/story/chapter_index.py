"""CanonLoom's `index/chapter-index.json`."""

import re
from textwrap import indent
from typing import Any

from manuscripts.prose import length
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import to_json
from novel_store.story.passages import settled_text
from schemas.errors import InkgateError

_HEAD = re.compile(
    rb'\{\n  "schema_version": "0.2",\n  "generated_at": "[^"]*",\n  "chapter_count": (\d+),\n(?=  "chapters")'
)
_TAIL = b"\n    }\n  ]\n}\n"


def index_chapters(book: Book, writer: Writer, numbers: list[int]) -> None:
    new, at = [_entry(book, number) for number in numbers], book.settlement(numbers[-1]).settled_at
    present = (book.root / paths.CHAPTER_INDEX).read_bytes() if book.has(paths.CHAPTER_INDEX) else b""
    head = _HEAD.match(present)
    # The file grows with the book, so the next chapter is added to it without parsing it.
    if (
        head
        and present.endswith(_TAIL)
        and numbers == [int(head[1]) + 1]
        and f'"{new[0]["id"]}"'.encode() not in present
    ):
        opening = to_json(_header(at, numbers[0])).removesuffix("\n}\n") + ",\n"
        closing = "\n    },\n" + indent(to_json(new[0]), "    ") + "  ]\n}\n"
        writer.write(paths.CHAPTER_INDEX, opening.encode() + present[head.end() : -len(_TAIL)] + closing.encode())
        return
    try:
        entries = {str(entry["id"]): entry for entry in book.data(paths.CHAPTER_INDEX)["chapters"]}
    except (InkgateError, KeyError, TypeError):
        entries = {}  # It is derived: `repair` fills in the other chapters.
    entries |= {entry["id"]: entry for entry in new}
    chapters = [entries[name] for name in sorted(entries, key=lambda name: (len(name), name))]
    writer.write(paths.CHAPTER_INDEX, to_json(_header(at, len(chapters)) | {"chapters": chapters}))


def indexed_chapters(book: Book) -> set[str]:
    try:
        return {entry["id"] for entry in book.data(paths.CHAPTER_INDEX)["chapters"]}
    except (InkgateError, KeyError, TypeError):
        return set()


def _header(at: str, count: int) -> dict[str, Any]:
    return {"schema_version": "0.2", "generated_at": at, "chapter_count": count}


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
