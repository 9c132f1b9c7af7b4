"""Editing a card or a ledger entry from a form. It is written to its file and taken in, just as a hand edit is."""

from dataclasses import dataclass

from inkgate.operations.choices import author
from novel_store.book.boundaries import STORY_FILES, Writer
from novel_store.book.folder import Book
from novel_store.disk.markdown_files import MarkdownFile, as_edited, render_sheet
from novel_store.disk.validation import validate
from novel_store.story.authors import check_holds_from, sync
from novel_store.story.cards import ENTRY_FIELDS, Page, fields_of, latest_moment, path_of
from novel_store.story.edits import read_edit
from novel_store.story.index import story
from novel_store.story.state import State
from schemas.base import Json, digest
from schemas.cards import Card, LedgerEntry
from schemas.delta import LIFE_CYCLES, Change
from schemas.errors import InkgateError
from schemas.words import _


@dataclass(frozen=True)
class Sheet:
    fields: Json
    """Those of its file, and its notes."""
    statuses: list[str]
    seen: str | None
    """None if there is no such card or entry yet."""


def open_sheet(book: Book, page: Page) -> Sheet:
    """With whatever the author has typed in its file."""
    sync(book, author())
    with story(book) as state:
        return _sheet(state, page)


def edit_sheet(
    book: Book, page: Page, changed: Json, seen: str | None, holds_from: int | None = None
) -> dict[str, Change]:
    """Return what changed, by its ref."""
    with book.lock():
        sheet = open_sheet(book, page)
        _check(book, page, sheet, changed, seen, holds_from)
        fields = sheet.fields | changed
        notes = str(fields.pop("notes")).strip()
        validate(Card if page[0] == "entity" else LedgerEntry, fields, "request")
        with story(book) as state:
            path = path_of(state, (page[0], fields["name"]))
            old = MarkdownFile(path, book.text(path)) if book.has(path) else None
            text = as_edited(render_sheet(fields, notes, [], latest_moment(state), old, book.language()))
            read_edit(state, MarkdownFile(path, text))  # A file that `sync` would refuse is never written.
        Writer(book.root, "sync", STORY_FILES).write(path, text)
        return sync(book, author(), holds_from=holds_from)


def _check(book: Book, page: Page, sheet: Sheet, changed: Json, seen: str | None, holds_from: int | None) -> None:
    name = sheet.fields["name"]
    if unknown := sorted(changed.keys() - (sheet.fields.keys() - {"name"})):
        raise InkgateError(_("{name} has no field to change called {unknown}.", name=page[1], unknown=unknown))
    if sheet.seen and not seen:
        raise InkgateError(_("{name} is in the story already. Edit that, or give another name.", name=name))
    if sheet.seen != seen:
        raise InkgateError(
            _("{name} has changed since you opened it. Open it again; what you typed is kept.", name=name)
        )
    check_holds_from(book, holds_from)


def _sheet(state: State, page: Page) -> Sheet:
    kind, name = page
    statuses = [
        status for ledger, (open_, closed) in LIFE_CYCLES.items() if ledger == kind for status in open_ + closed
    ]
    entry = None if kind == "entity" else state.get("ledger", name, kind)
    if shown := fields_of(state, (kind, entry.subject if entry else state.named(name) if kind == "entity" else name)):
        fields = shown[0] | {"notes": shown[1]}
        return Sheet(fields, statuses, digest(fields))
    if kind == "entity":
        blank = Card(name="-").model_dump()
    else:
        own = {"text", *ENTRY_FIELDS[kind], *(["who"] if kind == "secret" else [])}
        blank = LedgerEntry(name="-").model_dump(include=own) | {"status": statuses[0]}
    return Sheet(blank | {"name": name, "notes": ""}, statuses, None)
