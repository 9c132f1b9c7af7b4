"""Story state as it would be if what was extracted were confirmed in bulk. It has a disposable index of its own.

What bulk confirming would leave for the author, such as a slip, is among this state's unconfirmed items.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.disk.cache import stamp_at
from novel_store.extraction.audits import flags_of
from novel_store.extraction.extracted import extracted_chapters, undecided, with_proposals
from novel_store.story.index import Index
from novel_store.story.items import unconfirmed_in
from novel_store.story.rows import end_of, start_of
from novel_store.story.state import State
from novel_store.story.withholding import withhold
from schemas.delta import Delta
from schemas.findings import Finding
from schemas.settlement import AuthorDelta, Settlement


@contextmanager
def proposed_story(book: Book, moment: int) -> Iterator[State]:
    index = _ProposedIndex(book, moment)
    try:
        index.refresh(recheck=True)
        yield State(index.query, moment)
    finally:
        index.close()


def flagged_up_to(book: Book, last: int) -> dict[str, Finding]:
    """By ref, the contradictions that wait for the author."""
    with proposed_story(book, end_of(last)) as state:
        return {ref: item.flagged for ref, item in unconfirmed_in(state).items() if item.flagged}


class _ProposedIndex(Index):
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
        for own in map(paths.chapter_paths, set(map(_number, stamps)).intersection(extracted_chapters(self._book))):
            files = [self._book.root / path for path in (own.extracted, own.audit)]
            stamps[f"{own.work_id}.json"] += "".join(f"+{stamp_at(file)}" for file in files)
        return stamps

    def _catch_up(self) -> None:
        """An audit or a decision bears on all later chapters. Those are read again only when they are asked for."""
        found = self._on_disk()
        changed = {name: stamp for name, stamp in self._indexed().items() if found.get(name) != stamp}
        replaced = [name for name in changed if found.get(name, "").split("+")[0] != changed[name].split("+")[0]]
        # Several new records may be another copy of the book, for which the index is made afresh.
        if changed and len(replaced) <= 1 and all(name in found and _number(name) for name in changed):
            self._run("BEGIN IMMEDIATE", ())
            self._go_back_to(end_of(min(map(_number, changed))))
            self._run("COMMIT", ())
        super()._catch_up()

    def _apply(self, moment: int, name: str, record: Settlement | AuthorDelta) -> None:
        if isinstance(record, Settlement) and (proposed := undecided(self._book, record)) != Delta():
            delta = with_proposals(record.delta, proposed, proposed.items)
            before = State(self._run, start_of(record.chapter))
            flags = flags_of(self._book, record, delta, before)
            flags = {item.id: flags[item.id] for item in proposed.items if item.id in flags}
            record.delta, held = withhold(record.chapter, delta, before, flags)
            record.unconfirmed += held
        super()._apply(moment, name, record)


def _number(record: str) -> int:
    return paths.chapter_of(record.removesuffix(".json")) or 0
