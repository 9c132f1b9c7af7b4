"""Making a book-wide change, finishing one that was cut short, and keeping what undoes it."""

import json
from dataclasses import dataclass, field

from novel_store.book import paths
from novel_store.book.boundaries import STORY_FILES
from novel_store.book.folder import Book
from novel_store.bookwide.changeset import Changeset, Files, commit, fingerprint, read_files, unpack, writer_for
from novel_store.bookwide.feedback import is_feedback, spare_later_feedback
from novel_store.disk.files import json_bytes
from novel_store.disk.grouping import together
from novel_store.story.cards import all_pages, write_pages
from novel_store.story.chapter_index import reindex_from
from novel_store.story.edits import remove_orphans
from novel_store.story.index import rewind_index, story
from novel_store.story.narrative import unprojected, withdraw_narrative_state, write_narrative_state
from schemas.base import now
from schemas.bookwide import BookChange, Renaming

_PROJECTED = tuple(path.removesuffix("*") for path in (*STORY_FILES, paths.CHAPTER_INDEX))
_COPIES_KEPT = 3
"""For so many of the latest changes, the files that they replaced are kept."""


@dataclass
class Prepared:
    """The book as it is and as it would be. Nothing has been written."""

    before: Files
    after: Files
    moves: list[tuple[str, str]] = field(default_factory=list)


def folder_of(number: int) -> str:
    return f"{paths.CHANGES}/{number:03d}"


def next_number(book: Book) -> int:
    return max(_numbers(book), default=0) + 1


def _numbers(book: Book) -> list[int]:
    return sorted(int(name[:-5]) for name in book.names(paths.CHANGES, r"\d{3,9}\.json"))


def latest_change(book: Book) -> tuple[int, BookChange] | None:
    """Of those that have not been undone."""
    changes = ((n, book.read(BookChange, f"{folder_of(n)}.json")) for n in reversed(_numbers(book)))
    return next(((number, change) for number, change in changes if not change.undone_at), None)


def make_change(book: Book, prepared: Prepared, change: BookChange) -> None:
    """The caller has held the lock since preparing it."""
    number, changeset = next_number(book), _changeset(prepared)
    changeset.writes |= {
        f"{folder_of(number)}.json": json_bytes(change.data()),
        f"{folder_of(number)}.zip": _way_back(prepared).packed(),
    }
    _discard(book, changeset, f"{folder_of(number - _COPIES_KEPT)}.zip")
    _carry_out(book, changeset, number)
    change.left_as = _fingerprint(book, change, read_files(book))
    writer_for(book).write(f"{folder_of(number)}.json", json_bytes(change.data()))


def can_put_back(book: Book, number: int, change: BookChange, files: Files) -> bool:
    return book.has(f"{folder_of(number)}.zip") and change.left_as == _fingerprint(book, change, files)


def _fingerprint(book: Book, change: BookChange, files: Files) -> str:
    """A rename that has no opposite can only be put back, and a guest's comment must not take that from the author."""
    if _has_no_opposite(change):
        files = {path: content for path, content in files.items() if not is_feedback(path)}
    return fingerprint(book, files)


def _has_no_opposite(change: BookChange) -> bool:
    return isinstance(change.what, Renaming) and not change.back


def undo_change(book: Book, number: int, change: BookChange, files: Files, opposite: Prepared | None) -> None:
    """By making the opposite change or, with none, by putting every file back as it was."""
    if opposite:
        changeset = _changeset(opposite)
    else:
        changeset = Changeset.read(book, f"{folder_of(number)}.zip")
        if _has_no_opposite(change):
            spare_later_feedback(changeset, files)
        projected = {path: content for path, content in files.items() if path.startswith(_PROJECTED)}
        removing = Changeset.between(projected, {}, [])
        changeset.writes, changeset.replaces = (
            removing.writes | changeset.writes,
            changeset.replaces | removing.replaces,
        )
    for path in (f"{folder_of(number)}.zip", f"{folder_of(number)}.json"):
        _discard(book, changeset, path)
    changeset.writes[f"{folder_of(number)}.json"] = json_bytes(change.data() | {"undone_at": now()})
    _carry_out(book, changeset, number)


def _changeset(prepared: Prepared) -> Changeset:
    changeset = Changeset.between(prepared.before, prepared.after, prepared.moves)
    changeset.projects = True
    return changeset


def _first_new_text(book: Book, changeset: Changeset) -> int:
    for number in book.settled():
        if (path := paths.chapter_paths(number).settlement) in changeset.writes:
            new = json.loads(changeset.writes[path] or "{}")
            if new.get("text_sha256") != book.data(path)["text_sha256"]:
                return number
    return book.next_chapter()


def _way_back(prepared: Prepared) -> Changeset:
    """It has all that is projected from story state, since that is rewritten only after the commit."""
    back = {new: old for old, new in prepared.moves}

    def moved_back(path: str) -> str:
        folder = "/".join(path.split("/")[:2])
        return back.get(folder, folder) + path.removeprefix(folder)

    after = {moved_back(path): content for path, content in prepared.after.items() if not path.startswith(_PROJECTED)}
    return Changeset.between(after, prepared.before, list(reversed(back.items())))


def _discard(book: Book, changeset: Changeset, path: str) -> None:
    if book.has(path):
        removing = Changeset.between({path: book.file(path).read_bytes()}, {}, [])
        changeset.writes |= removing.writes
        changeset.replaces |= removing.replaces


def _carry_out(book: Book, changeset: Changeset, number: int) -> None:
    changeset.kept = f"{folder_of(number)}/kept"
    changeset.texts_from = _first_new_text(book, changeset)
    commit(book, changeset)
    records = {path.removeprefix(f"{paths.SETTLEMENTS}/") for path in changeset.writes}
    rewind_index(book, records, changeset.texts_from)
    _finish(book, changeset)


def finish_change(book: Book) -> None:
    with book.lock():
        if book.has(paths.CHANGING):
            _finish(book, Changeset.read(book, paths.CHANGING))


def _finish(book: Book, changeset: Changeset) -> None:
    unpack(book, changeset)
    book.records.forget()
    book.charges.forget()
    if changeset.projects:
        commit(book, Changeset(projects=True, texts_from=changeset.texts_from))  # All that is left to do.
        _project(book, changeset.texts_from)
    writer_for(book).remove(paths.CHANGING)


def _project(book: Book, texts_from: int) -> None:
    writer = writer_for(book)
    with story(book, recheck=True) as state:
        with together():
            write_pages(book, writer, state, all_pages(state))
        remove_orphans(book, writer, state)
        if book.state_mode() != "disabled":
            withdraw_narrative_state(book, writer, 0)
            entries = sorted(state.entries(), key=lambda row: state.history("ledger", row.subject, row.key)[0].id)
            write_narrative_state(book, writer, state, entries)
            write_narrative_state(book, writer, state, [r for rows in unprojected(book, state).values() for r in rows])
    reindex_from(book, writer, texts_from)
