"""Starting a book, and changing the author's set-up."""

from pathlib import Path
from typing import Any

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book, is_book
from novel_store.book.skeleton import skeleton
from novel_store.book.tasks import move_cursor
from novel_store.disk.files import to_json
from novel_store.disk.validation import validate
from schemas.base import now
from schemas.errors import InkgateError
from schemas.form_errors import Invalid
from schemas.intent import AuthorSetup
from schemas.words import _


def create_book(root: Path, fields: dict[str, Any]) -> Book:
    """Files that are already in the folder are left as they are."""
    setup = _as_given({"project_title": root.resolve().name, "author_confirmed": False} | fields)
    book = Book(root)
    if is_book(book.root):
        raise InkgateError(
            _("{root} is already a book. Choose another folder.", root=root), next_command="inkgate status"
        )
    book.root.mkdir(parents=True, exist_ok=True)
    files = skeleton(setup)
    writer = Writer(book.root, "init", files)
    with book.lock():
        for path, content in files.items():
            if not book.has(path):
                writer.write(path, content)
    return book


def change_setup(book: Book, fields: dict[str, Any], *, confirm: bool) -> AuthorSetup:
    with book.lock():
        before = book.setup()
        book.project()
        data = book.typed(AuthorSetup, paths.SETUP)
        for name, value in fields.items():
            data[name] = (data.get(name) or {}) | value if isinstance(value, dict) else value
        if confirm:
            data |= {"author_confirmed": True, "confirmed_at": now()}
        setup = _as_given(data)
        if not setup.project_title.strip() and setup.author_confirmed:
            raise InkgateError(
                _("{setup}: project_title is blank. Give the book a title.", setup=paths.SETUP),
                next_command="inkgate setup --name TITLE --confirm",
            )
        writer = Writer(book.root, "setup", [paths.SETUP, paths.PROJECT])
        writer.write(paths.SETUP, to_json(data))
        newly_confirmed = setup.author_confirmed and not before.author_confirmed
        move_cursor(
            book, writer, {"mode": setup.automation_mode} | ({"next_action": "work"} if newly_confirmed else {})
        )
    return setup


def _as_given(data: dict[str, Any]) -> AuthorSetup:
    """In a form or by flags. Neither shows the file's keys."""
    try:
        return validate(AuthorSetup, data, "setup")
    except Invalid as error:
        raise Invalid(error.labelled, error.faults) from None
