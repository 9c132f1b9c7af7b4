"""The author's books: listing them, beginning one, adding and forgetting one, and playing the demo."""

import asyncio
import sys
from pathlib import Path
from typing import Annotated, Literal

from pydantic import StringConstraints

from inkgate.operations.models import has_models
from inkgate.operations.my_books import add_books, begin_book, forget_book, my_books, remember_book, unused_folder
from inkgate.operations.overview import page_of
from inkgate.operations.shelf import shelf_of
from inkgate.studio.jobs import Job
from inkgate.studio.routing import Paged, Routes
from inkgate.studio.served_book import ServedBooks
from novel_store.book.folder import Book, is_book
from schemas.base import Closed, Json
from schemas.errors import InkgateError
from schemas.words import _
from workers.home import Home
from workers.processes import book_key

routes = Routes()

_LISTED = 24
_PATIENCE_SECONDS = 1.5
_DEMO_CHAPTERS = 3

Tag = Literal["en", "zh-CN"]
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]


@routes.on_shelf("GET", "/shelf")
def listed(books: ServedBooks, asked: Paged) -> Json:
    home, here = Home.current(), books.here.fresh()
    page = page_of(sorted(my_books(home).values(), key=lambda root: (root.name.casefold(), root)), asked.page, _LISTED)
    unused = {"key": books.here.key, "root": str(here.root), "empty": not here.names(".")}
    return page | {
        "rows": [dict(book, said=book.state_in_words) for book in shelf_of(page["rows"], _PATIENCE_SECONDS)],
        "folder": str(home.books),
        "here": None if is_book(here.root) else unused,
        "has_models": has_models(home),
    }


class NewBook(Closed):
    project_title: Line
    language: Tag
    premise: str = ""


@routes.on_shelf("POST", "/shelf/new")
def begin(books: ServedBooks, asked: NewBook) -> Json:
    return {"key": book_key(begin_book(Home.current(), asked.model_dump()).root)}


class Folder(Closed):
    folder: Line


@routes.on_shelf("POST", "/shelf/add")
def add(books: ServedBooks, asked: Folder) -> Json:
    return {"added": len(add_books(Home.current(), asked.folder))}


class Shelved(Closed):
    key: str


@routes.on_shelf("POST", "/shelf/forget")
def forget(books: ServedBooks, asked: Shelved) -> None:
    if root := my_books(home := Home.current()).get(asked.key):
        forget_book(home, root)


class Demo(Closed):
    language: Tag


@routes.starts_on_shelf("/demo")
async def demo(job: Job, asked: Demo) -> Json:
    """In a process of its own, since it plays its recording by setting the environment."""
    folder = unused_folder((home := Home.current()).books, "inkgate-demo").resolve()
    job.progress = lambda: (len(Book(folder).settled()), _DEMO_CHAPTERS)
    if said := await _failure_of_demo(folder, asked.language):
        raise InkgateError(_("The demo stopped: {said}", said=said))
    remember_book(home, folder)
    return {"key": book_key(folder), "title": Book(folder).setup().project_title}


async def _failure_of_demo(folder: Path, language: Tag) -> str | None:
    command = [sys.executable, "-P", "-m", "inkgate", "demo", str(folder), "--language", language]
    nowhere, pipe = asyncio.subprocess.DEVNULL, asyncio.subprocess.PIPE
    playing = await asyncio.create_subprocess_exec(*command, stdin=nowhere, stdout=nowhere, stderr=pipe)
    __, said = await playing.communicate()
    return (said.decode("utf-8", "replace").partition("\n")[0] or "?") if playing.returncode else None
