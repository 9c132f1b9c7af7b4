"""Starting, steering, pausing and stopping a batch."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from inkgate.operations import batches, sequences
from inkgate.operations.driver import Driver
from inkgate.studio.routing import Number, Routes, Why
from inkgate.studio.snapshot import stale
from novel_store.book.folder import Book
from novel_store.plans.batch_file import active_batch, latest_batch
from novel_store.story.ahead import first_unwritten
from schemas.base import Closed
from schemas.errors import InkgateError
from schemas.words import _
from workers.config import load_config
from workers.home import Home

routes = Routes()


class Size(Closed):
    chapters: Annotated[int, Field(ge=1, le=100_000)]
    ahead: Annotated[int, Field(ge=1, le=100)] = 10
    approve_clean: bool = False


@routes.reads("/batch/estimate")
def expected(book: Book, asked: Size) -> batches.Outlook:
    return batches.outlook(book, load_config(Home.current()), batches.draft_batch(book, **asked.model_dump()))


class Limits(Closed):
    max_tokens: PositiveInt | None = None
    max_cost: PositiveFloat | None = None


class NewBatch(Size, Limits):
    first: Number
    """Where the page said that it would begin: a standing approval is of a range."""
    why: Why = ""


@routes.drives("/batch/start")
async def start(driver: Driver, book: Book, asked: NewBatch) -> None:
    if asked.first != (first := first_unwritten(book)):
        raise stale(_("The next chapter has become {first}.", first=first))
    await sequences.start_batch(driver, book, **asked.model_dump(exclude={"first"}))


class BatchRequest(Closed):
    batch: str

    def check(self, book: Book) -> None:
        if (latest := latest_batch(book)) and latest.id != self.batch:
            raise stale(_("Another batch has been started."))


class Steering(BatchRequest):
    note: Why
    chapters: Number = 5


@routes.posts("/batch/steer")
def steer(book: Book, asked: Steering) -> object:
    asked.check(book)
    __, note = batches.steer(book, asked.note, asked.chapters)
    return note


@routes.posts("/batch/pause")
def pause(book: Book, asked: BatchRequest) -> None:
    asked.check(book)
    batches.pause(book)


@routes.drives("/batch/resume")
async def resume(driver: Driver, book: Book, asked: BatchRequest) -> None:
    asked.check(book)
    batches.resume(book, None, None)
    await sequences.go_on_with_everything(driver, book, follow=False, of_the_batch=True)


@routes.drives("/batch/cancel")
async def cancel(driver: Driver, book: Book, asked: BatchRequest) -> None:
    asked.check(book)
    if not active_batch(book):
        raise InkgateError(_("The batch has ended already, so nothing was cancelled. Its chapters are kept."))
    await sequences.cancel_batch(driver, book)
