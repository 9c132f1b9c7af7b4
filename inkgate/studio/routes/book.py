"""The book as a whole: whether there is one, its set-up, and whether anything in it has moved."""

from contextlib import suppress
from typing import Any

from inkgate.operations.my_books import remember_book
from inkgate.studio.routing import Nothing, Routes
from inkgate.studio.snapshot import stale
from manuscripts.prose import UNITS
from novel_store.book import paths
from novel_store.book.folder import Book, is_book
from novel_store.book.limits import resolve_limits
from novel_store.book.setup import change_setup, create_book
from novel_store.disk.cache import stamp_at
from novel_store.plans.batch_file import batch_path
from schemas.base import Closed, Json, digest
from schemas.errors import InkgateError
from schemas.form_errors import Invalid
from schemas.intent import AuthorSetup
from schemas.words import _
from workers.home import Home
from workers.processes import book_key, engine_is_up

routes = Routes()

_NOT_TYPED = {"schema_version", "author_confirmed", "confirmed_at"}


def _pulse(book: Book) -> str:
    """Changes whenever a page might. A file is written by renaming, which stamps its folder too."""
    watched = [paths.SETUP, paths.SETTLEMENTS, paths.IMPACTS, paths.OPEN_CHAPTERS, paths.AGENT_TASKS, "manuscript"]
    watched += [paths.DRAFT_STATE, paths.PROPOSALS, "plan", "plan/volumes", "plan/arcs"]
    watched += [paths.SETTINGS, paths.UNREAD_FEEDBACK, paths.REVOKED_GUESTS, paths.OPEN_QUESTIONS, paths.QUESTIONS]
    watched += [batch_path(name) for name in book.names(paths.BATCHES, paths.INSTANT)[-1:]]
    for own in map(paths.chapter_paths, book.open_chapters()):
        watched += [own.marker, own.draft, own.revised, own.contract, own.feedback]
    return digest([[stamp_at(book.file(path)) for path in watched], engine_is_up(Home.current(), book.root)])


@routes.anywhere("GET", "/book")
def about(book: Book | None, asked: Nothing) -> Json:
    """Answers even for a damaged book, so that the page can say what is wrong with it."""
    if not book:
        return {"shelf": True, "exists": False, "key": "shelf", "title": None, "language": None, "pulse": ""}
    title, exists = book.root.name, is_book(book.root)
    with suppress(InkgateError):
        title = book.setup().project_title
    language = book.language() if exists else None
    return {"exists": exists, "key": book_key(book.root), "title": title, "language": language, "pulse": _pulse(book)}


@routes.reads("/setup")
def setup(book: Book, asked: Nothing) -> Json:
    if not is_book(book.root):
        blank = AuthorSetup(project_title=book.root.name, author_confirmed=False)
        return {"setup": blank, "seen": None, "folder": str(book.root), "crowded": bool(book.names("."))}
    chosen, limits = book.setup(), resolve_limits(book, None)
    return {"setup": chosen, "seen": digest(chosen.data()), "limits": limits, "unit": UNITS[limits.rule]}


class NewSetup(Closed):
    fields: dict[str, Any]
    seen: str | None
    confirm: bool = False


@routes.posts("/setup")
def change(book: Book, asked: NewSetup) -> None:
    exists = is_book(book.root)
    fixed = _NOT_TYPED | ({"language"} if exists else set())
    if unknown := ", ".join(sorted(asked.fields.keys() - (AuthorSetup.model_fields.keys() - fixed))):
        raise InkgateError(_("The set-up has no field to change called {unknown}.", unknown=unknown))
    if not str(asked.fields.get("project_title", "-")).strip():
        raise Invalid.field("project_title", _("The title is blank. Give the book one."))
    if not exists:
        create_book(book.root, asked.fields)
        remember_book(Home.current(), book.root)
    with book.lock():
        if exists and asked.seen != digest(book.setup().data()):
            raise stale(_("The set-up has changed."))
        change_setup(book, asked.fields, confirm=asked.confirm)
