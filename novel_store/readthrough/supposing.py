"""Story state as it would be if all that was extracted were confirmed. It has a disposable index of its own."""

from collections.abc import Iterator
from contextlib import contextmanager

from novel_store import paths
from novel_store.book import Book
from novel_store.memo import stamp_of
from novel_store.readthrough.extracted import extracted_chapters, supposed
from novel_store.story.index import Index, Source
from novel_store.story.state import State
from schemas.settlement import Settlement


@contextmanager
def supposed_story(book: Book, moment: int) -> Iterator[State]:
    index = _SupposedIndex(book, moment)
    try:
        index.refresh(recheck=True)
        yield State(index.query, moment)
    finally:
        index.close()


class _SupposedIndex(Index):
    """It reaches only as far as has been asked, so each new extraction is added at its end and nothing is replayed."""

    file = f"{paths.SCRATCH}/supposed.sqlite"

    def __init__(self, book: Book, moment: int) -> None:
        super().__init__(book)
        self._last = (moment - 1) // 2

    def _next_records(self) -> dict[str, str]:
        return {}

    def _names(self) -> list[str]:
        indexed = self._indexed()
        return [name for name in super()._names() if name in indexed or _number(name) <= self._last]

    def _on_disk(self) -> dict[str, str]:
        stamps = super()._on_disk()
        for own in map(paths.chapter_paths, extracted_chapters(self._book)):
            if (name := f"{own.work_id}.json") in stamps:
                stamps[name] += f"+{stamp_of((self._book.root / own.extracted).stat())}"
        return stamps

    def _read(self, name: str) -> Source:
        moment, name, record, digest = super()._read(name)
        if isinstance(record, Settlement):
            record.delta = supposed(self._book, record)
        return moment, name, record, digest


def _number(record: str) -> int:
    return paths.chapter_of(record.removesuffix(".json")) or 0
