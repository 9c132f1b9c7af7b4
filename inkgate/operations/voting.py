"""The votes that the author requires before approval, and letting a waiting chapter know of a change in them."""

import asyncio
from contextlib import suppress

from inkgate.operations.driver import Driver
from inkgate.operations.settings_files import change_settings
from novel_store.book.folder import Book
from novel_store.feedback.votes import required
from novel_store.settlement.open_chapters import load_chapter
from schemas.errors import InkgateError
from schemas.settings import MOST_VOTES_REQUIRED
from schemas.words import _
from workers.home import Home
from workers.processes import engine_is_up


def require_votes(book: Book, count: int) -> None:
    """With 0, none are needed."""
    if not 0 <= count <= MOST_VOTES_REQUIRED:
        raise InkgateError(_("You can require from 0 to {most} votes.", most=MOST_VOTES_REQUIRED))
    change_settings(book, "review", {"votes": count})
    _tell(book, book.open_chapters())


def tell_workflows(book: Book, chapter: int | None = None) -> None:
    """Call it outside any event loop, after a vote on a chapter or, with none, after a revocation."""
    if required(book):
        _tell(book, [number for number in book.open_chapters() if chapter in (None, number)])


def _tell(book: Book, chapters: list[int]) -> None:
    """An engine that is down stays down, and one that fails loses nothing: the next to start counts from the files."""

    async def signal(driver: Driver) -> None:
        driver.keep_models()
        for number in chapters:
            if load_chapter(book, number).written:
                await driver.count_votes(number)
        await driver.tell_batch()

    if chapters and engine_is_up(home := Home.current(), book.root):
        with suppress(InkgateError):
            asyncio.run(signal(Driver(book, home, lambda __: None)))
