"""Turning a function of the book and a typed request into a route."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeVar, get_type_hints
from urllib.parse import unquote

from pydantic import AfterValidator, BeforeValidator, Field
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from inkgate.operations.driver import Driver
from inkgate.operations.graph_status import changes_reach_the_graph
from inkgate.studio.bodies import answer_of, json_body, refused
from inkgate.studio.jobs import Job
from inkgate.studio.served_book import ServedBook, ServedBooks
from inkgate.studio.uploads import MOST_FILES, MOST_SENT, MOST_SENT_MEGABYTES, keep_upload
from novel_store.book.folder import Book
from novel_store.disk.validation import validate
from novel_store.upkeep.opening import catch_up
from schemas.base import Closed, Json
from schemas.decision import checked_note
from schemas.errors import InkgateError, Wrong
from schemas.plans import PLAN_NAME
from schemas.words import Words, _
from schemas.workflow import LAST_CHAPTER, Target
from workers.home import Home

MOST_BYTES = 4_000_000

A = TypeVar("A", bound=Closed)


def _target(value: object) -> object:
    if isinstance(value, str) and PLAN_NAME.fullmatch(value):
        return value
    if (text := str(value)).isdecimal() and len(text) < 10 and 0 < int(text) <= LAST_CHAPTER:
        return int(text)
    raise Wrong(_("give a chapter's number, or idea, project, volume-2 or arc-3"))


Number = Annotated[int, Field(ge=1, le=LAST_CHAPTER)]
Count = Annotated[int, Field(ge=0, le=LAST_CHAPTER)]
Subject = Annotated[Target, BeforeValidator(_target)]
Why = Annotated[str, AfterValidator(checked_note)]


class Nothing(Closed):
    pass


class Paged(Closed):
    page: Count = 0


class OfChapter(Closed):
    chapter: Number


class _Ended(Closed):
    id: str


class InBook:
    """Serve a book at an address that does not name it."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app, self._key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["path_params"]["book_key"] = self._key
        await self._app(scope, receive, send)


_Find = Callable[[ServedBooks, str | None], object]
"""What a route works on, given the key in its address."""


def _served(books: ServedBooks, key: str | None) -> ServedBook:
    if not key:
        raise InkgateError(_("Open a book first."))
    return books.by_key(key)


def _book_if_any(books: ServedBooks, key: str | None) -> Book | None:
    return books.by_key(key).fresh() if key else None


def _shelf(books: ServedBooks, key: str | None) -> ServedBooks:
    return books


class Routes:
    """Each function runs in a thread, since the book's lock and the engine's start both block."""

    def __init__(self) -> None:
        self.all: list[Route] = []

    def reads(self, path: str) -> Callable[[Callable[[Book, A], object]], None]:
        def add(read: Callable[[Book, A], object]) -> None:
            def run(served: ServedBook, asked: A) -> object:
                with served.for_reading() as book:
                    return read(book, asked)

            self._add("GET", path, read, run)

        return add

    def posts(self, path: str) -> Callable[[Callable[[Book, A], object]], None]:
        """For what needs no engine."""

        def add(act: Callable[[Book, A], object]) -> None:
            def run(served: ServedBook, asked: A) -> object:
                with changes_reach_the_graph(book := served.fresh()):
                    return act(book, asked) or {}

            self._add("POST", path, act, run)

        return add

    def reads_slowly(self, path: str) -> Callable[[Callable[[Book, A], object]], None]:
        """For what reads the whole book. It takes no turn, so no other page waits for it."""

        def add(read: Callable[[Book, A], object]) -> None:
            self._add("GET", path, read, lambda served, asked: read(served.fresh(), asked))

        return add

    def anywhere(self, method: str, path: str) -> Callable[[Callable[[Book | None, A], object]], None]:
        """For what the shelf asks too, where there is no book. It takes no turn, so it may be slow."""

        def add(act: Callable[[Book | None, A], object]) -> None:
            self._add(method, path, act, lambda book, asked: act(book, asked) or {}, _book_if_any)

        return add

    def on_shelf(self, method: str, path: str) -> Callable[[Callable[[ServedBooks, A], object]], None]:
        def add(act: Callable[[ServedBooks, A], object]) -> None:
            self._add(method, path, act, lambda books, asked: act(books, asked) or {}, _shelf)

        return add

    def starts(
        self, path: str, *, may_be_damaged: bool = False
    ) -> Callable[[Callable[[Job, Book, A], Awaitable[object]]], None]:
        """For work that takes minutes. What it returns is its outcome, which the page finds with jobs.js."""

        def add(act: Callable[[Job, Book, A], Awaitable[object]]) -> None:
            def start(served: ServedBook, asked: A) -> Json:
                book = served.fresh()
                if not may_be_damaged:
                    catch_up(book)
                return {"job": served.jobs.start(path, book, lambda job: act(job, book, asked))}

            self._add_job(path, act, start, _served)

        return add

    def starts_on_shelf(self, path: str) -> Callable[[Callable[[Job, A], Awaitable[object]]], None]:
        def add(act: Callable[[Job, A], Awaitable[object]]) -> None:
            def start(books: ServedBooks, asked: A) -> Json:
                return {"job": books.jobs.start(path, None, lambda job: act(job, asked))}

            self._add_job(path, act, start, _shelf)

        return add

    def _add_job(self, path: str, act: Callable[..., object], start: Callable[[Any, Any], Json], find: _Find) -> None:
        def look(owner: ServedBook | ServedBooks, asked: Nothing) -> Json:
            return {"job": owner.jobs.view(path)}

        def dismiss(owner: ServedBook | ServedBooks, asked: _Ended) -> Json:
            owner.jobs.dismiss(path, asked.id)
            return {}

        self._add("POST", path, act, start, find)
        self._add("GET", f"{path}/job", look, look, find)
        self._add("POST", f"{path}/job", dismiss, dismiss, find)

    def drives(self, path: str) -> Callable[[Callable[[Driver, Book, A], Awaitable[Words | None]]], None]:
        """Do the work, let a batch know of it, and answer with what the driver had to say."""

        def add(act: Callable[[Driver, Book, A], Awaitable[Words | None]]) -> None:
            async def whole(book: Book, asked: A) -> Json:
                catch_up(book)
                told: list[Words] = []
                said = await act(driver := Driver(book, Home.current(), told.append), book, asked)
                await driver.tell_batch()
                return {"told": [*told, *([said] if said else [])]}

            self._add("POST", path, act, lambda served, asked: asyncio.run(whole(served.fresh(), asked)))

        return add

    def _add(
        self,
        method: str,
        path: str,
        declared: Callable[..., object],
        run: Callable[[Any, Any], object],
        find: _Find = _served,
    ) -> None:
        model = get_type_hints(declared)["asked"]

        async def answer(request: Request) -> Response:
            named = dict(request.path_params)
            key = named.pop("book_key", None)
            try:
                given = await json_body(request, MOST_BYTES) if method == "POST" else dict(request.query_params)
                asked = validate(model, given | named, "request")
            except InkgateError as error:
                return refused(error, 400)
            return await answer_of(lambda: run(find(request.app.state.books, key), asked))

        self.all.append(Route(f"/api{path}", answer, methods=[method]))


async def upload(request: Request) -> Response:
    """Each file is a part of a form, under its percent-encoded path."""
    too_much = _(
        "That is too much to send at once: the most is {megabytes} MB, in {files:,} files.",
        megabytes=MOST_SENT_MEGABYTES,
        files=MOST_FILES,
    )
    if int(request.headers.get("content-length", MOST_SENT + 1)) > MOST_SENT:
        return refused(InkgateError(too_much), 400)
    try:
        async with request.form(max_files=MOST_FILES, max_fields=0) as form:
            files = [(unquote(name), part.file) for name, part in form.multi_items() if isinstance(part, UploadFile)]
            if not files:
                return refused(InkgateError(_("Choose a file first.")), 400)
            return await answer_of(lambda: {"id": keep_upload(files)})
    except HTTPException:
        return refused(InkgateError(too_much), 400)
