"""What follows from a settlement record. Each part can be run again with the same result."""

from manuscripts.wording import TextChange
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.chapters.chapter import Chapter
from novel_store.disk.files import to_json
from novel_store.disk.grouping import flush
from novel_store.lessons.corrections import keep_corrections
from novel_store.settlement.broken_passages import file_findings
from novel_store.story.cards import all_pages, write_pages
from novel_store.story.chapter_index import index_chapters
from novel_store.story.edits import remove_orphans
from novel_store.story.index import story
from novel_store.story.narrative import withdraw_narrative_state, write_narrative_state
from novel_store.story.passages import settled_text
from novel_store.story.projection import project_story
from novel_store.story.rows import end_of
from schemas.settlement import Settlement
from schemas.steps import Decided


def project_settlement(chapter: Chapter, record: Settlement) -> None:
    book, own = chapter.book, chapter.paths
    writer = book.writer("S6", chapter.number)
    # Any other text that is there is the author's edit, and stays.
    replaced = book.read(Settlement, record.replaces).text_sha256 if record.replaces else None
    if not book.has(own.manuscript) or book.prose(own.manuscript).sha256 == replaced != record.text_sha256:
        writer.write(own.manuscript, chapter.stored(record.text_sha256).text)
    if record.replaces:
        flush()
        _project_afresh(book, writer, record.chapter)
    else:
        project_story(book, writer, end_of(record.chapter))
    if record.replaces or book.has(own.impacts):
        change = TextChange(settled_text(book, chapter.number, replaced), chapter.stored(record.text_sha256))
        steps = (entry.step for entry in chapter.progress.entries if entry.run == record.run_id)
        file_findings(book, writer, record, change, revised=any(isinstance(s, Decided) and s.notes for s in steps))
    if record.replaces and record.contract_sha256:
        writer.remove(own.extracted)  # The chapter now has state changes of its own.
    index_chapters(book, writer, [record.chapter])
    keep_corrections(chapter, record)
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


def _project_afresh(book: Book, writer: Writer, chapter: int) -> None:
    """A new version of an old chapter can reach any card, through all that came after it."""
    with story(book, recheck=True) as state:
        write_pages(book, writer, state, all_pages(state))
        flush()
        remove_orphans(book, writer, state)
        if book.state_mode() != "disabled":
            withdraw_narrative_state(book, writer, chapter)
            rows = state.ever("r.since = ?", end_of(chapter)) + state.entries()
            write_narrative_state(book, writer, state, rows)
