"""Taking a manuscript into a book. Each chapter joins it by one write, so an import can be killed and run again."""

import re
from collections import defaultdict

from manuscripts.manuscript import Manuscript
from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.extras import Slot, new_slot, slots
from novel_store.book.folder import Book
from novel_store.disk.files import to_json
from novel_store.rewrites.adoption import adopted_record
from novel_store.story.chapter_index import index_chapters
from novel_store.story.passages import settled_text
from novel_store.transfer.placing import Placing, place

_WRITES = (
    f"{paths.SOURCES}/*",
    "manuscript/*",
    f"{paths.ARCHIVE}/chapter-*",
    f"{paths.SETTLEMENTS}/chapter-*",
    paths.CHAPTER_INDEX,
)


def import_manuscript(book: Book, manuscript: Manuscript, by: str, why: str, *, append: bool = False) -> Placing:
    writer = _writer(book)
    with book.lock():
        finish_import(book)
        placing = place(book, manuscript, append=append)
        extras = _new_extras(book, manuscript, placing.first)
        if placing.new or extras:
            _keep_source(book, writer, manuscript)
        if placing.new:
            writer.write(paths.IMPORTING, to_json({"first": placing.new.start}))
        for number, chapter in enumerate(manuscript.chapters, placing.first):
            _write_extras(writer, extras.pop(number - 1, {}))
            if number in placing.new:
                own, prose = paths.chapter_paths(number), chapter.prose(number, manuscript.language)
                writer.write(own.text(prose.sha256), prose.text)
                writer.write(own.settlement, to_json(adopted_record(number, prose, by, why).data()))
                writer.write(own.manuscript, prose.text, may_lag=True)
        for last in extras.values():
            _write_extras(writer, last)
        finish_import(book)
    return placing


def finish_import(book: Book) -> None:
    """Write what follows from the records that an import has committed, whether it ended or was killed."""
    with book.lock():
        if not book.has(paths.IMPORTING):
            return
        writer, numbers = _writer(book), list(range(book.data(paths.IMPORTING)["first"], book.next_chapter()))
        for number in numbers:
            if not book.has(path := paths.chapter_paths(number).manuscript):
                writer.write(path, settled_text(book, number).text)
        if numbers:
            index_chapters(book, writer, numbers)
        writer.remove(paths.IMPORTING)


def _writer(book: Book) -> Writer:
    return Writer(book.root, "import", [*_WRITES, paths.IMPORTING])


def source_folder(manuscript: Manuscript) -> str:
    stem = re.sub(r"[^\w-]+", "-", manuscript.path.resolve().stem).strip("-")[:40]
    return f"{paths.SOURCES}/{stem or 'manuscript'}-{manuscript.sha256[:8]}"


def _keep_source(book: Book, writer: Writer, manuscript: Manuscript) -> None:
    folder, language = source_folder(manuscript), book.language()
    base = manuscript.path if manuscript.path.is_dir() else manuscript.path.parent
    for file in manuscript.files:
        # The book may be opened on Windows, which allows fewer names.
        name = re.sub(r'[<>:"\\|?*\x00-\x1f\ud800-\udfff]', "_", file.relative_to(base).as_posix())
        writer.write(f"{folder}/original/{name}", file.read_bytes())
    if manuscript.asides:
        parts = (f"## {a.what.say(language)} ({a.where})\n\n" + "\n".join(a.lines) for a in manuscript.asides)
        writer.write(f"{folder}/set-aside.md", "\n\n".join(parts) + "\n")


def _new_extras(book: Book, manuscript: Manuscript, first: int) -> dict[int, dict[str, Prose]]:
    """By the chapter that they follow. One that the book has there, by its heading or its text, stays as it is."""
    held: dict[int, list[Slot]] = defaultdict(list)
    for slot in slots(book):
        held[slot.after].append(slot)
    unmatched = {after: [book.prose(slot.path) for slot in there] for after, there in held.items()}
    new: dict[int, dict[str, Prose]] = defaultdict(dict)
    after = first - 1
    earlier = [slot for there in held.values() for slot in there if slot.kind == "volume" and slot.after < after]
    volume, going_on = len(earlier), book.prose(earlier[-1].path).title if earlier else None
    for section in manuscript.sections:
        if section.kind == "chapter":
            after += 1
            continue
        volume += section.kind == "volume"
        prose, there = section.prose(volume, manuscript.language), unmatched.get(after, [])
        if section.kind == "volume" and after == first - 1 and prose.title == going_on:
            continue
        if same := [old for old in there if old.title == prose.title or (old.paragraphs and old.body == prose.body)]:
            there.remove(same[0])
            continue
        held[after].append(new_slot(after, held[after][-1].order + 1 if held[after] else 1, section.kind))
        new[after][held[after][-1].path] = prose
    return dict(new)


def _write_extras(writer: Writer, extras: dict[str, Prose]) -> None:
    for path, prose in extras.items():
        writer.write(path, prose.text)
