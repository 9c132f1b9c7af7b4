"""Handing in a chapter that the author wrote."""

from inkgate.operations.cost import estimate_check
from inkgate.operations.own_chapter import handing_in, preview
from inkgate.studio.offers import Agreed, OfferRoutes, WorkOffer
from inkgate.studio.routing import Number
from inkgate.studio.snapshot import snapshot_of
from inkgate.studio.uploads import Upload
from manuscripts.prose import UNITS
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.settlement.open_chapters import load_chapter
from workers.config import load_config
from workers.home import Home

routes = OfferRoutes()


class GivenChapter(Agreed):
    file: Upload
    chapter: Number | None = None
    encoding: str | None = None


@routes.offers_work("/check")
def check(book: Book, asked: GivenChapter) -> WorkOffer:
    own = preview(book, asked.file, asked.chapter, asked.encoding)
    chapter = load_chapter(book, own.number)
    shown = vars(own) | {
        "prose": [paragraph.text for paragraph in own.prose.paragraphs],
        "title": own.prose.title,
        "unit": UNITS[resolve_limits(book, None).rule],
        "replaces": snapshot_of(chapter),
        "estimate": estimate_check(book, load_config(Home.current())),
    }
    return WorkOffer(shown, lambda driver: driver.decide(own.number, handing_in(chapter, own)))
