"""A CanonLoom project's chapters. Its work ids are free text, where Inkgate's are all `chapter-NNN`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.paths import ChapterPaths
from novel_store.disk.files import to_json
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.words import Words, _, ngettext

_NUMBERED = re.compile(r"(?:chapter|chap|ch|c|第)?[-_ ]*(\d{1,6})(?:[-_ ]*[章回].*|[-_ ]+\D.*)?", re.IGNORECASE)
_FOLDERS = {"manuscript": ".md", "drafts": ".md", "plan/chapter-contracts": ".json", "workspace/selections": ".json"}
_WORTH_COPYING = ("manuscript", "draft", "revised", "selection", "contract")


def number_in(name: object) -> int | None:
    """The chapter that a work id, or the path of one of its files, stands for."""
    stem = PurePosixPath(str(name).replace("\\", "/").partition("#")[0]).name.partition(".")[0]
    return (int(match[1]) or None) if (match := _NUMBERED.fullmatch(stem)) else None


def object_at(book: Book, path: str) -> Json:
    """For files that only add detail, so that one which is missing or broken is no obstacle."""
    with suppress(InkgateError):
        return data if isinstance(data := book.data(path), dict) else {}
    return {}


@dataclass(frozen=True)
class Found:
    """A chapter, under the work id that CanonLoom knew it by."""

    book: Book
    number: int
    work_id: str

    @property
    def own(self) -> ChapterPaths:
        return paths.chapter_paths(self.number)

    def path(self, kind: str) -> str:
        return str(getattr(self.own, kind)).replace(self.own.work_id, self.work_id)

    def data(self, kind: str) -> Json:
        return object_at(self.book, self.path(kind))

    def prose(self, kind: str) -> Prose | None:
        """None if there is no such text, or a blank one."""
        prose = self.book.prose(self.path(kind)) if self.book.has(self.path(kind)) else None
        return prose if prose and prose.paragraphs else None

    def copy_to_own_name(self, writer: Writer) -> None:
        for kind in _WORTH_COPYING:
            source, target = self.path(kind), getattr(self.own, kind)
            if self.book.has(source) and not self.book.has(target):
                contract = self.data(kind) if kind == "contract" else None
                renamed = contract and to_json(contract | {"id": self.own.work_id})
                writer.write(target, renamed or (self.book.root / source).read_bytes())


def find_chapters(book: Book) -> tuple[list[Found], list[Words]]:
    """In order, with what the author should know about their names."""
    found: dict[int, Found] = {}
    notes = []
    for name in dict.fromkeys(_work_ids(book)):
        number = number_in(name)
        if number and number not in found:
            found[number] = Found(book, number, name)
        elif not number or name != paths.work_id(number):
            notes.append(
                _(
                    "{name} has no chapter number of its own, so its files are kept and are not part of the book.",
                    name=name,
                )
            )
    if renamed := [chapter for chapter in found.values() if chapter.work_id != chapter.own.work_id]:
        old, new = renamed[0].work_id, renamed[0].own.work_id
        notes.append(
            ngettext(
                "{count} chapter was copied to Inkgate's name for it: {old} to {new}. Edit the copy.",
                "{count} chapters were copied to Inkgate's names, such as {old} to {new}. Edit the copies.",
                len(renamed),
                old=old,
                new=new,
            )
        )
    return [found[number] for number in sorted(found)], notes


def _work_ids(book: Book) -> Iterator[str]:
    """Manuscripts first. In a folder, Inkgate's names come last: they may be copies from a try that was cut short."""
    for folder, suffix in _FOLDERS.items():
        names = (name.removesuffix(suffix) for name in book.originals(folder) if name.endswith(suffix))
        yield from sorted((name.removesuffix(".revised") for name in names), key=lambda n: bool(paths.chapter_of(n)))
