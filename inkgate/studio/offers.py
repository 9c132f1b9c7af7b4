"""Routes for what the author previews first. What is done is what was previewed, or it is refused."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import wraps
from typing import TypeVar

from inkgate.operations.driver import Driver
from inkgate.operations.plain import plain
from inkgate.studio.routing import Number, Routes
from inkgate.studio.snapshot import stale
from novel_store.book.folder import Book
from novel_store.upkeep.opening import catch_up
from schemas.base import Closed, Json, sha256
from schemas.errors import InkgateError
from schemas.words import _


class Agreed(Closed):
    seen: str | None = None
    """The hash of what the author was shown."""

    def check(self, shown: object) -> None:
        if self.seen != hash_of(shown):
            raise stale(_("The book has changed."))


class Span(Agreed):
    first: Number | None = None
    last: Number | None = None

    def chapters(self, end: int) -> range:
        first, last = self.first or 1, self.last or max(end, self.first or 1)
        if first > last:
            raise InkgateError(_("The first chapter, {first}, comes after the last, {last}.", first=first, last=last))
        return range(first, last + 1)


A = TypeVar("A", bound=Agreed)


@dataclass(frozen=True)
class Offer:
    preview: object
    apply: Callable[[], object]
    """It returns the outcome."""


@dataclass(frozen=True)
class WorkOffer:
    preview: object
    start: Callable[[Driver], Awaitable[None]]


def hash_of(shown: object) -> str:
    return sha256(json.dumps(shown, default=plain, sort_keys=True))


def previewed(preview: object) -> Json:
    return {"preview": preview, "seen": hash_of(preview)}


class OfferRoutes(Routes):
    """Each offer is two routes: `PATH/preview`, and `PATH`, which takes the same request and the preview's hash."""

    def offers(self, path: str) -> Callable[[Callable[[Book, A], Offer]], None]:
        def add(make: Callable[[Book, A], Offer]) -> None:
            self._previews(path, make)

            @self.posts(path)
            @wraps(make)
            def apply(book: Book, asked: A) -> object:
                catch_up(book)
                with book.lock():
                    asked.check((offer := make(book, asked)).preview)
                    return offer.apply()

        return add

    def offers_work(self, path: str) -> Callable[[Callable[[Book, A], WorkOffer]], None]:
        """For what the engine does."""

        def add(make: Callable[[Book, A], WorkOffer]) -> None:
            self._previews(path, make)

            @self.drives(path)
            @wraps(make)
            async def start(driver: Driver, book: Book, asked: A) -> None:
                asked.check((offer := make(book, asked)).preview)
                await offer.start(driver)

        return add

    def _previews(self, path: str, make: Callable[[Book, A], Offer | WorkOffer]) -> None:
        @self.posts(f"{path}/preview")
        @wraps(make)
        def preview(book: Book, asked: A) -> Json:
            catch_up(book)
            return previewed(make(book, asked).preview)
