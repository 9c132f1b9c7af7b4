"""The author's outline: giving one, and how far the book has come through it."""

from inkgate.operations.outlines import OutlineRequest, command_after_outline, give_outline, heading_of, view_outline
from inkgate.operations.overview import page_of
from inkgate.studio.offers import Agreed, Offer, OfferRoutes
from inkgate.studio.routing import Count, Number
from inkgate.studio.uploads import Upload
from novel_store.book.folder import Book
from novel_store.plans.tree import authors_outline
from schemas.base import Closed, Json

routes = OfferRoutes()

_STRETCHES_A_PAGE = 20


class Place(Closed):
    page: Count | None = None
    """By default, that of the next chapter."""


@routes.reads("/outline")
def outline(book: Book, asked: Place) -> Json:
    stretches, following = authors_outline(book).stretches, book.next_chapter()
    ahead = (at for at, each in enumerate(stretches) if each.kind == "chapters" and (each.last or 0) >= following)
    number = next(ahead, len(stretches)) // _STRETCHES_A_PAGE if asked.page is None else asked.page
    page = page_of(stretches, number, _STRETCHES_A_PAGE)
    return page | {"rows": [vars(each) | {"heading": heading_of(each)} for each in view_outline(book, page["rows"])]}


class GivenOutline(Agreed):
    file: Upload
    start: Number | None = None
    replace: bool = False
    as_story: bool = False
    encoding: str | None = None


@routes.offers("/outline")
def give(book: Book, asked: GivenOutline) -> Offer:
    request = OutlineRequest(asked.file, asked.start, asked.replace, asked.as_story, asked.encoding)
    report = give_outline(book, request, apply=False)
    changes = [vars(each) | {"heading": heading_of(each.stretch)} for each in report.changes]

    def apply() -> Json:
        give_outline(book, request, apply=True)
        return {"next": command_after_outline(book)}

    return Offer(vars(report) | {"changes": changes}, apply)
