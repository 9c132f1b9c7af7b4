"""Taking notes into the book. Each write leaves it whole, so after a kill the same command does the rest."""

from pathlib import PurePosixPath

from novel_store.book import paths
from novel_store.book.boundaries import STORY_FILES, Writer
from novel_store.book.folder import Book
from novel_store.disk.files import to_json
from novel_store.disk.grouping import flush
from novel_store.notes.proposals import Comparison, File, Proposal
from novel_store.notes.records import in_hand, keep_in_hand, taken
from novel_store.story.authors import changes_made, commit
from novel_store.story.cards import all_pages, write_pages
from novel_store.story.edits import remove_orphans
from novel_store.story.index import story
from novel_store.story.narrative import withdraw_narrative_state, write_narrative_state
from novel_store.story.rows import source_path
from schemas.base import now, sha256
from schemas.delta import Change
from schemas.notes import NotesFile, NotesInHand, TakenNotes
from schemas.settlement import AuthorDelta

_ARCHIVE = f"{paths.ARCHIVE}/notes"


def take(book: Book, files: list[File], chosen: list[Proposal], left: list[Proposal], by: str, why: str) -> None:
    """The caller has held the lock since the comparison."""
    allowed = [paths.NOTES_TAKEN, paths.NOTES_IN_HAND, f"{paths.NOTES}/*", f"{_ARCHIVE}/*", *STORY_FILES]
    writer = Writer(book.root, "notes", [*allowed, f"{paths.SETTLEMENTS}/author-*"])
    if removed := [each.item for each in chosen if each.item and each.standing == "removed"]:
        _strike(book, writer, removed)
    if items := [_as_the_authors(each.item) for each in chosen if each.item and each.standing != "removed"]:
        commit(book, AuthorDelta(origin="notes", at=now(), by=by, why=why, chapter=book.next_chapter(), items=items))
    # The record says which sentences are secret, so it comes before the text.
    records = {file.path: file for file in taken(book).files}
    for file in files:
        records.pop(file.before.path, None)
        records[file.given.path] = _record(file, chosen, left)
    writer.write(paths.NOTES_TAKEN, to_json(TakenNotes(files=list(records.values())).data()))
    for file in files:
        _put_in_place(book, writer, file)
    kept = {block.key for file in records.values() for block in file.blocks}
    keep_in_hand(writer, NotesInHand(read=[block for block in in_hand(book).read if block.key not in kept]))


def _as_the_authors(item: Change) -> Change:
    """It keeps its sentence. With no paragraph, nothing takes that for a chapter's."""
    return item.model_copy(update={"span": item.span and item.span.model_copy(update={"paragraph": 0}), "edited": True})


def _record(file: File, chosen: list[Proposal], left: list[Proposal]) -> NotesFile:
    for __, block in file.blocks:
        overruled = [each.span for each in chosen if each.block is block]
        block.clashes = [clash for clash in block.clashes if clash.span not in overruled]
        block.set_aside = [each.span for each in left if each.block is block and each.span and each.contradicts_canon]
    skipped = [each.as_read for each in left if each.file is file and each.as_read]
    return NotesFile(path=file.given.path, blocks=[block for __, block in file.blocks], skipped=skipped)


def _put_in_place(book: Book, writer: Writer, file: File) -> None:
    given = file.given
    if given.text is None:
        return
    for path in filter(book.has, filter(None, (given.path, given.replaces))):
        if (old := book.text(path)) != given.text:
            writer.write(f"{_ARCHIVE}/{sha256(old)[:8]}-{PurePosixPath(path).name}", old)
    writer.write(given.path, given.text)
    if given.replaces:
        writer.remove(given.replaces)


def _strike(book: Book, writer: Writer, removed: list[Change]) -> None:
    """No step in a ledger says that an entry never was, so what is removed leaves the records that brought it."""
    numbers = (number for number in range(1, changes_made(book) + 1) if book.has(source_path(f"a{number}")))
    records = {number: book.read(AuthorDelta, source_path(f"a{number}")) for number in numbers}
    with story(book) as state:
        slot_of = Comparison(book, state, []).slot_of
        slots = set(map(slot_of, removed))
        struck = {
            number: record.model_copy(update={"items": [item for item in record.items if slot_of(item) not in slots]})
            for number, record in records.items()
            if record.origin == "notes" and not slots.isdisjoint(map(slot_of, record.items))
        }
    for number, record in struck.items():
        writer.write(source_path(f"a{number}"), to_json(record.data()))
    with story(book) as state:
        write_pages(book, writer, state, all_pages(state))
        remove_orphans(book, writer, state)
        if book.state_mode() != "disabled":
            withdraw_narrative_state(book, writer, *(f"a{number}" for number in struck))
            flush()
            write_narrative_state(book, writer, state, state.entries() + state.ever("r.ref LIKE 'a%'"))
