"""A guest's routes. They have threads and open books of their own, so that no guest can keep the author waiting."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_type_hints

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from inkgate.operations.visits import Visit, visiting
from inkgate.studio.bodies import json_body, json_response
from inkgate.studio.routing import A
from inkgate.studio.served_book import ServedBook, ServedBooks
from novel_store.disk.validation import validate
from schemas.errors import InkgateError
from schemas.feedback import Refused
from schemas.invitations import Invitation
from schemas.words import Words, _

MOST_BYTES = 64_000
MOST_AT_ONCE = 8
"""Of one guest's requests. They are answered one at a time."""
_THREADS = 2
_SECONDS_TO_SEND = 30
_log = logging.getLogger(__name__)

Work = Callable[[ServedBook, Invitation, Any], object]


def refusal(words: Words, status: int) -> Response:
    return json_response({"error": words}, status)


class GuestQueue:
    """One for each studio."""

    def __init__(self) -> None:
        self.waiting = Counter[str]()
        self._books = ServedBooks()
        self._turns = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._threads = anyio.CapacityLimiter(_THREADS)

    async def run(self, work: Work, guest: Invitation, asked: object) -> object:
        async with self._turns[guest.link_sha256]:
            return await anyio.to_thread.run_sync(
                lambda: work(self._books.of(Path(guest.book)), guest, asked), limiter=self._threads
            )


class GuestRoutes:
    """Each function is given a `Visit`, which knows the guest's role and what is shared with them."""

    def __init__(self) -> None:
        self.all: list[Route] = []

    def reads(self, path: str) -> Callable[[Callable[[Visit, A], object]], None]:
        def add(read: Callable[[Visit, A], object]) -> None:
            def work(served: ServedBook, guest: Invitation, asked: A) -> object:
                with served.for_reading() as book, visiting(book, guest) as visit:
                    return read(visit, asked)

            self._add("GET", path, read, work)

        return add

    def posts(self, path: str) -> Callable[[Callable[[Visit, A], Callable[[], None] | None]], None]:
        """The function runs under the book's lock, and may return something to do once that is free."""

        def add(act: Callable[[Visit, A], Callable[[], None] | None]) -> None:
            def work(served: ServedBook, guest: Invitation, asked: A) -> object:
                with (book := served.fresh()).lock(), visiting(book, guest) as visit:
                    afterwards = act(visit, asked)
                if afterwards:
                    afterwards()
                return {}

            self._add("POST", path, act, work)

        return add

    def _add(self, method: str, path: str, declared: Callable[..., object], work: Work) -> None:
        model = get_type_hints(declared)["asked"]

        async def answer(request: Request) -> Response:
            guest: Invitation = request.scope["guest"]
            queue: GuestQueue = request.app.state.guest_queue
            if queue.waiting[guest.link_sha256] >= MOST_AT_ONCE:
                return refusal(_("That is too much at once. Wait a little, and try again."), 429)
            queue.waiting[guest.link_sha256] += 1
            try:
                return await _answer(request, model, lambda asked: queue.run(work, guest, asked))
            finally:
                queue.waiting[guest.link_sha256] -= 1

        self.all.append(Route(f"/api{path}", answer, methods=[method]))


async def _answer(request: Request, model: Any, run: Callable[[object], Any]) -> Response:
    """Only a `Refused` is passed on. Any other error may name a file, or quote one."""
    named = {name: value for name, value in request.path_params.items() if name != "secret"}
    try:
        async with asyncio.timeout(_SECONDS_TO_SEND):
            given = await json_body(request, MOST_BYTES) if request.method == "POST" else dict(request.query_params)
        asked = validate(model, given | named, "request")
    except InkgateError as error:
        return refusal(error.words, 400)
    except (TimeoutError, ClientDisconnect):
        return refusal(_("The request took too long to arrive. Try again."), 408)
    try:
        return json_response(await run(asked), 200)
    except Refused as error:
        return refusal(error.words, 409)
    except Exception as error:
        _log.error("A guest's request failed: %s", error, exc_info=not isinstance(error, InkgateError | OSError))
        return refusal(_("The book cannot be opened just now. Try again later, or tell the author."), 503)
