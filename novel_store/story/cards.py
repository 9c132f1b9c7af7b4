"""What a card or a ledger file shows of story state, and keeping those files current."""

import re
from collections.abc import Container, Iterable
from typing import Any, get_args

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.markdown_files import MarkdownFile, render_sheet
from novel_store.story.names import normalise
from novel_store.story.rows import FOREVER, Row
from novel_store.story.state import State
from schemas.base import sha256
from schemas.cards import Card, LedgerEntry
from schemas.errors import InkgateError
from schemas.words import Language, _

Page = tuple[str, str]
"""A kind of page (`entity`, or a ledger), and a name of that kind."""

SINGLES = ("life", "place", "holder")
GROUPS = {"traits": "trait", "status": "status", "kin": "kin", "relations": "relation", "rules": "rule"}
ENTRY_FIELDS = {
    "desire": ("weight", "due"),
    "cost": ("debtor", "creditor", "gain", "due", "trigger"),
    "secret": ("reader_knows", "due"),
    "thread": ("weight", "due"),
}
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def folder_of(page_kind: str) -> str:
    return paths.CARDS if page_kind == "entity" else f"{paths.LEDGERS}/{page_kind}"


def path_of(state: State, page: Page) -> str:
    """The file that the author chose for it, or else the usual one."""
    page_kind, name = page
    for (path,) in state.query(
        "SELECT path FROM files WHERE shelf = ? AND folded = ? ORDER BY rowid DESC", (page_kind, normalise(name))
    ):
        return str(path)
    return usual_path(page)


def usual_path(page: Page) -> str:
    """Named for the page, and legal on every system."""
    page_kind, name = page
    stem = re.sub(r"[\W_]+", "-", re.sub("['’]", "", name.casefold())).strip("-")
    if not stem or len(stem) > 40 or _RESERVED.fullmatch(stem) or normalise(stem.replace("-", " ")) != normalise(name):
        stem = f"{stem[:40]}-{sha256(normalise(name))[:6]}".lstrip("-")
    return f"{folder_of(page_kind)}/{stem}.md"


def fields_of(state: State, page: Page) -> tuple[dict[str, Any], str, list[Row]] | None:
    """A page's front matter, its notes, and the rows that it rests on. None if there is no such thing yet."""
    page_kind, name = page
    if page_kind != "entity":
        history = state.history("ledger", name, page_kind)
        if not history:
            return None
        entry, knowers = history[-1].details, state.knowers(name) if page_kind == "secret" else []
        fields = {"name": history[-1].subject, "status": history[-1].value, "text": entry.get("text", "")}
        fields |= {field: entry.get(field) or None for field in ENTRY_FIELDS[page_kind]}
        if page_kind == "secret":
            fields["who"] = {
                row.subject: ": ".join(filter(None, [row.value, row.details["belief"]])) for row in knowers
            }
        return fields, entry.get("notes", ""), history + knowers
    if not (entity := state.get("entity", name)):
        return None
    rows = state.on_card(entity.subject)
    own = [row for row in rows if row.subject == entity.subject and not row.believer]
    singles = {row.kind: row.value for row in own}
    fields = {
        "name": entity.subject,
        "type": entity.key,
        "aliases": entity.details["aliases"],
        "description": entity.value,
    }
    fields |= {aspect: singles.get(aspect, "") for aspect in SINGLES}
    fields |= {group: {row.key: row.value for row in own if row.kind == aspect} for group, aspect in GROUPS.items()}
    return fields, singles.get("note", ""), [row for row in rows if row.kind != "note"]


def pages_touched(state: State, since: int) -> list[Page]:
    """What the deltas of one moment changed: ledger entries first, then cards."""
    rows = state.ever("r.since = ?", since) + state.ever(f"r.until = ? AND r.until < {FOREVER}", since)
    entries = [(row.key, row.subject) for row in rows if row.kind == "ledger"]
    entries += [("secret", row.key) for row in rows if row.kind == "knowledge"]
    ids = ", ".join(str(row.id) for row in rows)
    cards = [
        ("entity", name) for (name,) in state.query(f"SELECT entity FROM links WHERE row IN ({ids}) ORDER BY 1", ())
    ]
    return list(dict.fromkeys(entries + cards))


def all_pages(state: State) -> list[Page]:
    entries = [(row.key, row.subject) for row in state.entries()]
    return entries + [("entity", row.subject) for row in state.rows("r.kind = 'entity'")]


def awaits_sync(state: State, markdown: MarkdownFile) -> bool:
    """Whether a hand has changed the file since Inkgate wrote it or last took it in."""
    if not markdown.edited:
        return False
    taken = state.query("SELECT sha256 FROM files WHERE path = ? ORDER BY rowid DESC LIMIT 1", (markdown.path,))
    return taken != [(sha256(markdown.text),)]


def latest_moment(state: State) -> int:
    return int(state.query("SELECT coalesce(max(since), 0) FROM sources", ())[0][0])


def write_pages(
    book: Book, writer: Writer, state: State, pages: Iterable[Page], taken: Container[MarkdownFile] = ()
) -> None:
    """Bring files up to date, except any that holds an edit which has not been taken in, now or earlier."""
    language, moment = book.language(), latest_moment(state)
    for page in pages:
        path = path_of(state, page)
        try:
            old = MarkdownFile(path, book.text(path)) if book.has(path) else None
            if old and old not in taken and awaits_sync(state, old):
                continue
            typed = old.notes if old else ""
        except InkgateError:
            continue
        if shown := fields_of(state, page):
            fields, notes, rows = shown
            notes = notes if typed in notes else typed
            text = render_sheet(fields, notes, _lines(rows, language), moment, old, language)
            if not (old and old.unstamped == MarkdownFile(path, text).unstamped and not old.edited):
                writer.write(path, text)
        elif old and not is_written_in(old):
            writer.remove(path)  # It has turned out to be someone else.


def is_written_in(markdown: MarkdownFile) -> bool:
    """Whether it holds words of the author's that story state could not give back."""
    return bool(markdown.notes) or markdown.holds_the_authors_words([*Card.model_fields, *LedgerEntry.model_fields])


def notes_in(state: State, markdown: MarkdownFile) -> str:
    """With whatever was typed on a line of the history, or among them in their shape."""
    typed = []
    for found in markdown.doubtful_history:
        line, rows = found[0].strip(), state.ever("r.ref = ?", found["ref"])
        written = [own for row in rows for language in get_args(Language) for own in _lines([row], language)]
        if found["ref"] and normalise(line) not in map(normalise, written):
            typed.append(min([line, *(line.removeprefix(own) for own in written)], key=len).strip())
    return "\n\n".join(filter(None, [markdown.notes, *typed]))


def _lines(rows: list[Row], language: Language) -> list[str]:
    latest = rows[-60:]
    lines = [f"- {row.ref}  {row.line(language)}" + (f"  «{row.quote}»" if row.quote else "") for row in latest]
    earlier = len(rows) - len(latest)
    more = _("- {earlier} earlier: see `inkgate state NAME`", earlier=earlier)
    return [" ".join(line.split("\n")) for line in ([more.say(language)] if earlier else []) + lines]
