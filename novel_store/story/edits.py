"""Finding the cards and ledger files that the author has edited, and reading what they changed."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from stat import S_ISREG
from typing import Any, get_args

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.cache import stamp_of
from novel_store.disk.markdown_files import MarkdownFile
from novel_store.disk.typed_values import unread
from novel_store.story.cards import (
    ENTRY_FIELDS,
    GROUPS,
    SINGLES,
    Page,
    all_pages,
    awaits_sync,
    fields_of,
    folder_of,
    is_written_in,
    notes_in,
    path_of,
)
from novel_store.story.names import normalise
from novel_store.story.state import State
from schemas.cards import Card, LedgerEntry
from schemas.delta import LIFE_CYCLES, Change, Entity, Fact, Knowledge, Ledger, Move, Stance
from schemas.errors import InkgateError, Wrong
from schemas.spellings import meant
from schemas.vocabulary import code_word
from schemas.words import _

_PAGE_KINDS = ("entity", *get_args(Ledger))


def hand_edits(book: Book, state: State) -> list[MarkdownFile]:
    clean, edited, newly_clean = dict(state.query("SELECT path, stamp FROM clean", ())), [], []
    for path, stamp in _files(book):
        if clean.get(path) != stamp:
            markdown = MarkdownFile(path, book.text(path))
            if markdown.text.strip() and awaits_sync(state, markdown):
                edited.append(markdown)
            else:
                newly_clean.append((path, stamp))
    for at in range(0, len(newly_clean), 400):
        batch = newly_clean[at : at + 400]
        values = [value for pair in batch for value in pair]
        state.query(f"INSERT OR REPLACE INTO clean VALUES {', '.join(['(?, ?)'] * len(batch))}", values)
    return edited


def remove_orphans(book: Book, writer: Writer, state: State) -> None:
    """Remove the pages of what is no longer in the story, unless the author has written in them."""
    wanted = {path_of(state, page) for page in all_pages(state)}
    for path, __ in _files(book):
        with suppress(InkgateError):
            if (
                path not in wanted
                and not (markdown := MarkdownFile(path, book.text(path))).edited
                and not is_written_in(markdown)
            ):
                writer.remove(path)


def _files(book: Book) -> Iterator[tuple[str, str]]:
    for folder in (folder_of(page_kind) for page_kind in _PAGE_KINDS):
        if (book.root / folder).resolve().is_relative_to(book.root):
            for name in (name for name in book.originals(folder) if name.lower().endswith(".md")):
                if S_ISREG((found := os.lstat(f"{book.root}/{folder}/{name}")).st_mode):
                    yield f"{folder}/{name}", stamp_of(found)


def all_sheets(book: Book) -> Iterator[MarkdownFile]:
    """Those that can be read at all."""
    for path, __ in _files(book):
        with suppress(InkgateError):
            yield MarkdownFile(path, book.text(path))


def _page_kind_of(markdown: MarkdownFile) -> str:
    return "entity" if markdown.path.startswith(paths.CARDS) else PurePosixPath(markdown.path).parent.name


def _typed(markdown: MarkdownFile) -> Card | LedgerEntry:
    heading = markdown.notes.partition("\n")[0]
    name = (heading.startswith("#") and heading.strip("# ")) or PurePosixPath(markdown.path).stem
    return (
        markdown.read(Card, name=name) if _page_kind_of(markdown) == "entity" else markdown.read(LedgerEntry, name=name)
    )


def unread_keys(markdown: MarkdownFile) -> list[str]:
    """Those that are no field, and those that are a field only in another ledger."""
    page_kind = _page_kind_of(markdown)
    if page_kind == "entity":
        return list(unread(_typed(markdown))) if markdown.holds_the_authors_words(Card.model_fields) else []
    own = ("name", "status", "text", *ENTRY_FIELDS[page_kind], *(["who"] if page_kind == "secret" else []))
    if not markdown.holds_the_authors_words(own):
        return []
    entry = _typed(markdown)
    return [*unread(entry), *(name for name in LedgerEntry.model_fields if name not in own and getattr(entry, name))]


def read_edits(book: Book, state: State) -> list[tuple[MarkdownFile, Page, list[Change]]]:
    """Every edited file. Of two for one card, neither may silently override the other."""
    edits, files = [], dict[Page, str]()
    for markdown in hand_edits(book, state):
        page, changes = read_edit(state, markdown)
        other = files.setdefault((page[0], normalise(page[1])), markdown.path)
        if other == markdown.path and markdown.shown_moment is not None and book.has(own := path_of(state, page)):
            other = own
        if other != markdown.path:
            raise markdown.error(
                markdown.line_of("name"),
                _(
                    "{other} is about {page} too. Keep one of the two files, or change this one's name field",
                    other=other,
                    page=page[1],
                ),
            )
        edits.append((markdown, page, changes))
    return edits


def read_edit(state: State, markdown: MarkdownFile) -> tuple[Page, list[Change]]:
    """Compare the file with what it showed when it was written, so that later chapters' changes are not undone."""
    page_kind, typed, notes = _page_kind_of(markdown), _typed(markdown), notes_in(state, markdown)
    entry = None if page_kind == "entity" else state.get("ledger", typed.name, page_kind)
    page = (page_kind, state.named(typed.name) if page_kind == "entity" else entry.subject if entry else typed.name)
    before, notes_before = _as_shown(state, markdown, page)
    if notes and path_of(state, page) != markdown.path and (now := fields_of(state, page)) and now[1] not in notes:
        notes = f"{now[1]}\n\n{notes}"  # A new file for a known name adds to what the old one said.
    if isinstance(typed, Card):
        return page, list(_card_changes(typed, Card.model_validate(before), notes, notes_before))
    try:
        return page, list(
            _entry_changes(state, page_kind, typed, LedgerEntry.model_validate(before), notes, notes_before)
        )
    except Wrong as error:
        raise markdown.error(markdown.line_of(str(error.where)), error.words) from None


def _one_of(field: str, typed: str, allowed: Sequence[str]) -> str:
    if found := meant(typed, allowed):
        return found
    group = "stance" if field == "who" else field
    names = [code_word(group, name) for name in allowed]
    raise Wrong(_("{field}: «{typed}» is not one of: {allowed}", field=field, typed=typed, allowed=names), field)


def _as_shown(state: State, markdown: MarkdownFile, page: Page) -> tuple[dict[str, Any], str]:
    shown = fields_of(state.at(markdown.shown_moment), page) if markdown.shown_moment is not None else None
    if shown and path_of(state, page) == markdown.path:
        return shown[0], shown[1]
    # A copy of a card under a new name is a new card. The card itself cannot change its name: chapters use it.
    for kind, key, name in state.query(
        "SELECT DISTINCT kind, key, subject FROM rows WHERE kind IN ('entity', 'ledger')", ()
    ):
        page_kind = key if kind == "ledger" else kind
        same_file = (
            markdown.shown_moment is not None
            and page_kind == page[0]
            and path_of(state, (page_kind, name)) == markdown.path
        )
        if same_file and normalise(state.named(name)) != normalise(page[1]):
            raise markdown.error(
                markdown.line_of("name"),
                _("the name must stay {name}; `inkgate rename` changes it through the whole book", name=name),
            )
    return {"name": page[1]}, ""


def _card_changes(card: Card, before: Card, notes: str, notes_before: str) -> Iterator[Change]:
    yield Entity(
        id="",
        name=card.name,
        type=card.type if card.type != before.type else "other",
        aliases=[alias for alias in card.aliases if alias not in before.aliases],
        dropped_aliases=[alias for alias in before.aliases if alias not in card.aliases],
        description=card.description if card.description != before.description else "",
    )
    changed = [
        (aspect, "", getattr(card, aspect)) for aspect in SINGLES if getattr(card, aspect) != getattr(before, aspect)
    ]
    for group, aspect in GROUPS.items():
        new, old = getattr(card, group), getattr(before, group)
        changed += [(aspect, key, new.get(key, "")) for key in old | new if new.get(key, "") != old.get(key, "")]
    if notes != notes_before:
        changed.append(("note", "", notes))
    for aspect, key, value in changed:
        yield Fact.model_validate({"id": "", "subject": card.name, "aspect": aspect, "key": key, "value": value})


def _entry_changes(
    state: State, ledger: Any, entry: LedgerEntry, before: LedgerEntry, notes: str, notes_before: str
) -> Iterator[Change]:
    unset = {"due": 0, "reader_knows": False}
    changed = {
        name: unset.get(name) if (value := getattr(entry, name)) is None else value
        for name in ("text", *ENTRY_FIELDS[ledger])
        if getattr(entry, name) != getattr(before, name)
    }
    changed |= {"notes": notes} if notes != notes_before else {}
    now = state.get("ledger", entry.name, ledger)
    status = entry.status and _one_of("status", entry.status, [*LIFE_CYCLES[ledger][0], *LIFE_CYCLES[ledger][1]])
    status = status if status != before.status else ""
    if changed or status or not now:
        status = status or (now.value if now else LIFE_CYCLES[ledger][0][0])
        yield Move.model_validate({"id": "", "ledger": ledger, "name": entry.name, "status": status, **changed})
    for who in before.who | entry.who if ledger == "secret" else ():
        if entry.who.get(who) != before.who.get(who):
            stance, __, belief = (entry.who.get(who) or "unaware").replace("：", ":", 1).partition(":")
            said = {"who": who, "secret": entry.name, "stance": _one_of("who", stance, get_args(Stance))}
            yield Knowledge.model_validate({"id": "", "belief": belief.strip(), **said})
