"""What follows from a settlement record. Each part can be run again with the same result."""

from typing import Any

import pydantic_core

from novel_store import paths
from novel_store.book import Book
from novel_store.boundaries import Writer
from novel_store.chapter import Chapter
from novel_store.files import to_json
from novel_store.past.findings import file_findings
from novel_store.prose import length
from novel_store.story.cards import all_pages, pages_touched, write_pages
from novel_store.story.edits import remove_orphans
from novel_store.story.index import story
from novel_store.story.narrative import withdraw_narrative_state, write_narrative_state
from novel_store.story.passages import settled_text
from novel_store.story.rows import end_of
from schemas.settlement import Settlement


def project_settlement(chapter: Chapter, record: Settlement) -> None:
    book, own = chapter.book, chapter.paths
    writer = book.writer("S6", chapter.number)
    # Any other text that is there is the author's edit, and stays.
    replaced = book.read(Settlement, record.replaces).text_sha256 if record.replaces else None
    if not book.has(own.manuscript) or book.prose(own.manuscript).sha256 == replaced != record.text_sha256:
        writer.write(own.manuscript, chapter.stored(record.text_sha256).text)
    if record.replaces:
        _project_afresh(book, writer, record.chapter)
        file_findings(book, writer, record)
    else:
        project_story(book, writer, end_of(record.chapter))
    index_chapters(book, writer, [record.chapter])
    common = {"work_id": own.work_id, "canon_promotion": own.settlement}
    trace = {
        "schema_version": "0.1",
        "stage_id": "S6",
        "status": "READY_FOR_SETTLEMENT",
        "source_draft": own.revised,
        "approval_ref": own.approval,
        "created_at": record.settled_at,
    }
    writer.write(own.trace("settlement"), to_json(common | trace))
    log = {
        "tool": "inkgate",
        "settled_at": record.settled_at,
        "source": own.revised,
        "target": own.manuscript,
        "approval": own.approval,
        "index_status": "UPDATED",
    }
    stamp = record.settled_at.replace("-", "").replace(":", "")
    writer.write(f"logs/repairs/settlement-{own.work_id}-{stamp}.json", to_json(common | log))


def project_story(book: Book, writer: Writer, moment: int) -> None:
    """Apply one moment's changes to the ledgers, the cards and CanonLoom's narrative state, in that order."""
    with story(book) as state:
        write_pages(book, writer, state, pages_touched(state, moment))
        if book.state_mode() != "disabled":
            write_narrative_state(book, writer, state, state.ever("r.since = ?", moment))


def _project_afresh(book: Book, writer: Writer, chapter: int) -> None:
    """A new version of an old chapter can reach any card, through all that came after it."""
    with story(book, recheck=True) as state:
        write_pages(book, writer, state, all_pages(state))
        remove_orphans(book, writer, state)
        if book.state_mode() != "disabled":
            withdraw_narrative_state(book, writer, chapter)
            rows = state.ever("r.since = ?", end_of(chapter)) + state.entries()
            write_narrative_state(book, writer, state, rows)


def index_chapters(book: Book, writer: Writer, numbers: list[int]) -> None:
    entries: dict[str, Any]
    try:
        # Read as bytes, by the faster parser: the file grows with the book.
        listed = pydantic_core.from_json((book.root / paths.CHAPTER_INDEX).read_bytes())["chapters"]
        entries = {str(entry["id"]): entry for entry in listed}
    except (OSError, ValueError, KeyError, TypeError):
        entries = {}  # It is derived: `repair` fills in the other chapters.
    for number in numbers:
        own, record = paths.chapter_paths(number), book.settlement(number)
        entries[own.work_id] = {
            "id": own.work_id,
            "title": record.title,
            "file": own.manuscript,
            "cjk_chars": length(settled_text(book, number, record.text_sha256).body, "han"),
            "contract": own.contract,
            "keywords": {},
            "source_sha256": record.text_sha256,
        }
    chapters = [entries[name] for name in sorted(entries, key=lambda name: (len(name), name))]
    index = {"schema_version": "0.2", "generated_at": record.settled_at, "chapter_count": len(chapters)}
    writer.write(paths.CHAPTER_INDEX, to_json(index | {"chapters": chapters}))
