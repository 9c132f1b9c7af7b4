"""Taking up a book's work with no author at hand."""

from inkgate.operations.driver import Driver
from novel_store.book.folder import Book
from novel_store.decisions.open_work import open_beside_chapters
from novel_store.settlement.loading import open_chapters


async def take_up(book: Book, driver: Driver) -> None:
    """Unlike `continue`, this decides nothing: what was cancelled, has failed or is being edited stays as it is."""
    for work in (*open_beside_chapters(book), *(chapter for chapter in open_chapters(book) if not chapter.stale)):
        if (at := work.position()).runnable or at.retry_in:
            await driver.wake(work.target)
    await driver.tell_batch()
