"""Studying a reference novel, its report, and adopting its patterns."""

from dataclasses import replace

from inkgate.operations import studies
from inkgate.operations.cost import estimate_study
from inkgate.operations.driver import Driver
from inkgate.operations.models import require_models
from inkgate.operations.status import reading_status
from inkgate.operations.study_report import headline, limits_of, spans_of, study_page
from inkgate.studio.bodies import Download
from inkgate.studio.offers import Agreed, Offer, OfferRoutes, Span, WorkOffer
from inkgate.studio.routing import Nothing, Number
from inkgate.studio.uploads import Upload
from manuscripts.readers.path import read_manuscript
from novel_store.book.folder import Book
from novel_store.study.analysis import analyse
from novel_store.study.guidance import in_words
from novel_store.study.records import latest_study
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.study import Study
from schemas.words import _
from workers.config import load_config
from workers.home import Home

routes = OfferRoutes()


def _latest(book: Book) -> Study:
    if not (chosen := latest_study(book)):
        raise InkgateError(_("No novel has been studied yet."))
    return chosen


def _summary(book: Book, chosen: Study) -> Json:
    found = analyse(book, chosen)
    return {
        "name": chosen.name,
        "headline": headline(chosen, found),
        "read": len(found.read),
        "patterns": list(in_words(found.patterns)) if found.read else [],
        "limits": limits_of(chosen, found) if found.read else [],
        "can_adopt": found.patterns.chapters >= studies.FEWEST_TO_ADOPT,
    }


@routes.reads("/study")
def latest(book: Book, asked: Nothing) -> Json:
    chosen, adopted = latest_study(book), studies.adopted_guidance(book)
    return {"study": chosen and _summary(book, chosen), "adopted": adopted, "reading": reading_status(book)}


@routes.reads("/study/report")
def report(book: Book, asked: Nothing) -> Download:
    chosen = _latest(book)
    if not (found := analyse(book, chosen)).read:
        raise InkgateError(_("No novel has been studied yet."))
    return Download(f"{chosen.name}.html", study_page(book, chosen, found).encode("utf-8", "replace"))


class GivenNovel(Span):
    file: Upload
    sample: Number | None = None
    encoding: str | None = None
    pattern: str | None = None


@routes.offers_work("/study")
def study(book: Book, asked: GivenNovel) -> WorkOffer:
    if asked.sample and (asked.first or asked.last):
        raise InkgateError(_("Give either a range of chapters or the size of a sample, and clear the other."))
    manuscript = read_manuscript(asked.file, encoding=asked.encoding, pattern=asked.pattern)
    # Several files come in a folder whose name the author never gave.
    reference = studies.reference_of(replace(manuscript, path=manuscript.files[0]))
    chosen = reference.study
    left = studies.left_to_study(book, chosen, asked.chapters(len(chosen.chapters)), asked.sample)
    calls = len(left.unread) + len(left.unlinked)

    async def start(driver: Driver) -> None:
        if calls:
            require_models(book, Home.current())
        studies.hand_in(book, reference, left.unread)
        if calls:
            await studies.start(driver, book, left)

    shown = {"name": chosen.name, "total": len(chosen.chapters), "left": left, "unread": spans_of(left.unread)}
    expected = estimate_study(book, load_config(Home.current()), chosen, left) if calls else None
    return WorkOffer(shown | {"calls": calls, "warnings": manuscript.warnings, "estimate": expected}, start)


class Adoption(Agreed):
    drop: bool = False


@routes.offers("/study/guidance")
def guidance(book: Book, asked: Adoption) -> Offer:
    text = None if asked.drop else studies.proposed_guidance(book, _latest(book))
    return Offer({"text": text, "replaces": studies.adopted_guidance(book)}, lambda: studies.set_guidance(book, text))
