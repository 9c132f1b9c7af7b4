"""The book's voice: giving a sample, and taking, changing or discarding what is made of it."""

from pydantic import Field

from inkgate.operations import voice as voices
from inkgate.operations.cost import estimate_call
from inkgate.operations.driver import Driver
from inkgate.operations.status import reading_status
from inkgate.studio.offers import Agreed, OfferRoutes, Span, WorkOffer, hash_of
from inkgate.studio.routing import Nothing, Why
from inkgate.studio.uploads import Upload
from manuscripts.prose import estimate_tokens
from novel_store.book.folder import Book
from novel_store.book.voice import joined, kept_voice
from schemas.base import Json
from schemas.voice import Sample
from schemas.words import Words
from workers.config import load_config
from workers.home import Home

routes = OfferRoutes()


@routes.reads("/voice")
def voice(book: Book, asked: Nothing) -> Json:
    shown, kept = voices.view_voice(book), kept_voice(book)
    return vars(shown) | {
        "seen": hash_of(shown),
        "sample": kept.stretches if kept and shown.state == "set" else [],
        "hides_names": bool(kept and kept.names is not None),
        "settled": book.next_chapter() - 1,
        "reading": reading_status(book),
    }


def _describing(book: Book, sample: Sample, warnings: list[Words]) -> WorkOffer:
    is_new, tokens = not voices.is_described(book, sample), estimate_tokens(joined(sample.stretches).text)

    async def start(driver: Driver) -> None:
        if is_new:
            await voices.have_described(driver, book, sample)

    expected = estimate_call(book, load_config(Home.current()), "archivist", tokens) if is_new else None
    return WorkOffer({"sample": sample.stretches, "warnings": warnings, "estimate": expected}, start)


class GivenSample(Agreed):
    file: Upload
    """Or a folder of them."""
    encoding: str | None = None


@routes.offers_work("/voice/files")
def from_files(book: Book, asked: GivenSample) -> WorkOffer:
    files = sorted(asked.file.iterdir()) if asked.file.is_dir() else [asked.file]
    return _describing(book, *voices.sample_of_files(book, files, asked.encoding))


@routes.offers_work("/voice/chapters")
def from_chapters(book: Book, asked: Span) -> WorkOffer:
    return _describing(book, voices.sample_of_chapters(book, asked.chapters(book.next_chapter() - 1)), [])


@routes.posts("/voice/accept")
def accept(book: Book, asked: Agreed) -> None:
    with book.lock():
        asked.check(voices.view_voice(book))
        voices.accept_voice(book)


@routes.posts("/voice/drop")
def drop(book: Book, asked: Agreed) -> None:
    with book.lock():
        asked.check(voices.view_voice(book))
        voices.drop_voice(book)


class Description(Agreed):
    description: Why
    names: list[str] = Field(default_factory=list)


@routes.posts("/voice/edit")
def edit(book: Book, asked: Description) -> None:
    with book.lock():
        asked.check(voices.view_voice(book))
        voices.edit_voice(book, asked.description, asked.names)
