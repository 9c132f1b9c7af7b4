"""Work that takes minutes. It has a thread of its own, so the author can leave its page and come back."""

import asyncio
import logging
import secrets
import threading
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from typing import Literal

from inkgate.operations.driver import Driver
from inkgate.operations.graph_status import changes_reach_the_graph
from novel_store.book.folder import Book
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.form_errors import Invalid
from schemas.words import Words, _
from workers.home import Home

_LINES_KEPT = 50
_log = logging.getLogger(__name__)


def for_the_page(refusal: InkgateError) -> Json:
    words, faults = (refusal.labelled, refusal.faults) if isinstance(refusal, Invalid) else (refusal.words, [])
    return {"error": words, "next": refusal.next_command, "faults": faults}


def refusal_of(error: Exception) -> InkgateError:
    """What the page is told of any failure."""
    if isinstance(error, InkgateError):
        return error
    if isinstance(error, OSError):
        return InkgateError.of_system(error)
    _log.error("The studio met a fault", exc_info=error)
    return InkgateError(
        _(
            "The studio met a fault of its own ({kind}); its terminal has the details. Nothing is lost.",
            kind=type(error).__name__,
        ),
        next_command="inkgate diagnose",
    )


class Job:
    def __init__(self, book: Book | None) -> None:
        self.id = secrets.token_hex(8)
        self.state: Literal["running", "done", "failed"] = "running"
        self.progress: Callable[[], tuple[int, int] | None] = lambda: None
        """Set this to a function that says how much is done, and of how much. It is asked when the page looks."""
        self._book = book
        self._driver: Driver | None = None
        self._told: list[Words] = []
        self._ending: Json = {}

    @property
    def driver(self) -> Driver:
        assert self._book, "the shelf has no engine to drive"
        self._driver = self._driver or Driver(self._book, Home.current(), self.tell)
        return self._driver

    def tell(self, words: Words) -> None:
        self._told = [*self._told[1 - _LINES_KEPT :], words]

    def run(self, work: Callable[["Job"], Awaitable[object]]) -> None:
        async def whole() -> object:
            outcome = await work(self)
            if self._driver:
                await self._driver.tell_batch()
            return outcome

        try:
            with changes_reach_the_graph(self._book) if self._book else nullcontext():
                self._ending, self.state = {"outcome": asyncio.run(whole())}, "done"
        except Exception as error:
            refusal = refusal_of(error)
            self._ending, self.state = for_the_page(refusal), "failed"

    def view(self) -> Json:
        progress = self.progress() if (state := self.state) == "running" else None
        return {"id": self.id, "state": state, "told": self._told, "progress": progress, **self._ending}


class Jobs:
    """A book's latest job of each name. They last as long as the studio; what they began in the engine outlasts it."""

    def __init__(self) -> None:
        self._latest: dict[str, Job] = {}
        self._turn = threading.Lock()

    def start(self, name: str, book: Book | None, work: Callable[[Job], Awaitable[object]]) -> Json:
        with self._turn:
            if name in self._latest and self._latest[name].state == "running":
                raise InkgateError(_("That has begun already. Wait for it to end."))
            job = self._latest[name] = Job(book)
        threading.Thread(target=job.run, args=(work,), daemon=True).start()
        return job.view()

    def view(self, name: str) -> Json | None:
        return job.view() if (job := self._latest.get(name)) else None

    def dismiss(self, name: str, seen: str) -> None:
        with self._turn:
            if (job := self._latest.get(name)) and job.id == seen and job.state != "running":
                del self._latest[name]
