"""Turning a function of the book and a typed request into a route. Errors come back as words, in both languages."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeVar, get_type_hints

from pydantic import AfterValidator, BeforeValidator, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from inkgate.operations.driver import Driver
from inkgate.operations.plain import plain
from inkgate.studio.served_book import ServedBook
from manuscripts.decoding import decode
from novel_store.book.folder import Book
from novel_store.disk.validation import parse, validate
from novel_store.upkeep.opening import catch_up
from schemas.base import Closed, Json
from schemas.decision import checked_note
from schemas.errors import InkgateError, Wrong
from schemas.plans import PLAN_NAME
from schemas.words import Words, _
from schemas.workflow import LAST_CHAPTER, Target
from workers.home import Home

MOST_BYTES = 4_000_000
_log = logging.getLogger(__name__)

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
            self._add("POST", path, act, lambda served, asked: act(served.fresh(), asked) or {})

        return add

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
        self, method: str, path: str, declared: Callable[..., object], run: Callable[[ServedBook, Any], object]
    ) -> None:
        model = get_type_hints(declared)["asked"]

        async def answer(request: Request) -> Response:
            try:
                given = await _body(request) if method == "POST" else dict(request.query_params)
                asked = validate(model, given | request.path_params, "request")
            except InkgateError as error:
                return _refused(error, 400)
            try:
                return _json(await run_in_threadpool(run, request.app.state.served, asked), 200)
            except InkgateError as error:
                return _refused(error, 409)
            except OSError as error:
                return _refused(InkgateError.of_system(error), 409)
            except Exception as error:
                _log.exception("%s %s failed", method, path)
                kind = type(error).__name__
                fault = InkgateError(
                    _(
                        "The studio met a fault of its own ({kind}); its terminal has the details. Nothing is lost.",
                        kind=kind,
                    ),
                    next_command="inkgate diagnose",
                )
                return _refused(fault, 500)

        self.all.append(Route(f"/api{path}", answer, methods=[method]))


async def _body(request: Request) -> Json:
    # A form on another site cannot send this type.
    if request.headers.get("content-type", "").partition(";")[0].strip() != "application/json":
        raise InkgateError(_("Send the request as application/json."))
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BYTES:
            raise InkgateError(_("The request is over {most_bytes:,} bytes. Send less at once.", most_bytes=MOST_BYTES))
    data = parse(decode(bytes(body), "request"), "request")
    if not isinstance(data, dict):
        raise InkgateError(_("The request must be a JSON object."))
    return data


def _refused(error: InkgateError, status: int) -> Response:
    return _json({"error": error.words, "next": error.next_command}, status)


def _json(data: object, status: int) -> Response:
    text = json.dumps(data, default=plain, ensure_ascii=False).encode("utf-8", "replace")
    return Response(text, status, {"Cache-Control": "no-store"}, "application/json")
