"""What `show` last showed of a chapter, so that an approval is of what the author saw."""

from contextlib import suppress

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.chapters.chapter import Chapter
from novel_store.disk.files import to_json
from schemas.base import Record
from schemas.errors import InkgateError


class Shown(Record):
    text: str
    delta: str | None = None


def _path(chapter: Chapter) -> str:
    return f"{paths.SCRATCH}/shown/{chapter.paths.work_id}.json"


def remember(chapter: Chapter, shown: Shown) -> None:
    Writer(chapter.book.root, "show", [_path(chapter)]).write(_path(chapter), to_json(shown.data()))


def last_shown(chapter: Chapter) -> Shown | None:
    with suppress(InkgateError):
        return chapter.book.read(Shown, _path(chapter))
    return None
