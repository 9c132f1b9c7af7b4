"""A study's files. Each is named by what it was made from, so nothing that has been paid for is made twice."""

from collections.abc import Iterator
from dataclasses import dataclass

from manuscripts.prose import Prose
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.paths import STUDIES
from novel_store.disk.files import to_json
from schemas.base import digest
from schemas.study import Dissection, Links, Study

LINKED_AT_ONCE = 25
_LATEST = f"{STUDIES}/latest.txt"


@dataclass(frozen=True)
class Stretch:
    """Chapters whose notes are linked in one call."""

    chapters: list[int]
    key: str
    before: str
    """The key of the stretch before it."""


def text_path(key: str) -> str:
    return f"{STUDIES}/texts/{key}.md"


def notes_path(key: str) -> str:
    return f"{STUDIES}/notes/{key}.json"


def load_study(book: Book, name: str) -> Study:
    return book.shared(Study, f"{STUDIES}/{name}.json")


def latest_study(book: Book) -> Study | None:
    return load_study(book, book.text(_LATEST).strip()) if book.has(_LATEST) else None


def keep_study(book: Book, study: Study, texts: dict[str, Prose]) -> None:
    writer = Writer(book.root, "study", [f"{STUDIES}/*"])
    for key, prose in texts.items():
        writer.write(text_path(key), prose.text)
    writer.write(f"{STUDIES}/{study.id}.json", to_json(study.data()))
    writer.write(_LATEST, study.id + "\n")


def keep_notes(writer: Writer, notes: Dissection | Links) -> None:
    writer.write(notes_path(notes.key), to_json(notes.data()))


def chapters_read(book: Book, study: Study) -> list[int]:
    return [number for number, chapter in enumerate(study.chapters, 1) if book.has(notes_path(chapter.key))]


def dissection_of(book: Book, study: Study, number: int) -> Dissection:
    return book.read(Dissection, notes_path(study.chapters[number - 1].key))


def links_of(book: Book, key: str) -> Links | None:
    return book.read(Links, notes_path(key)) if key and book.has(notes_path(key)) else None


def stretches(study: Study, chapters: list[int]) -> Iterator[Stretch]:
    """A stretch's key covers those before it, since their open threads are carried into it."""
    key = ""
    for at in range(0, len(chapters), LINKED_AT_ONCE):
        own, before = chapters[at : at + LINKED_AT_ONCE], key
        key = digest([before, [(number, study.chapters[number - 1].key) for number in own]])[:16]
        yield Stretch(own, key, before)
