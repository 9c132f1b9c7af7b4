"""Reading chapters that are already written: extracting their state, and auditing them against one another."""

from inkgate.operations.audit import audit_page, audit_report, audit_to_do
from inkgate.operations.cost import estimate_reading
from inkgate.operations.overview import page_of
from inkgate.operations.proposals import decide_proposals, preview_proposals
from inkgate.operations.readings import agenda_of, assign, settled_range
from inkgate.operations.status import first_unread, reading_status
from inkgate.operations.unsynced import unsynced
from inkgate.studio.bodies import Download
from inkgate.studio.offers import Agreed, Offer, OfferRoutes, Span, WorkOffer
from inkgate.studio.routing import Nothing, Number, Paged, Why
from inkgate.studio.snapshot import stale
from novel_store.book.folder import Book
from novel_store.book.paths import VOICE
from novel_store.extraction.agenda import style_is_unread
from novel_store.extraction.extracted import extracted_chapters
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.extraction import Assignment
from schemas.words import Words, _
from workers.config import load_config
from workers.home import Home

routes = OfferRoutes()

_CHAPTERS_A_PAGE = 50


def _reading(book: Book, assignment: Assignment | None, if_done: Words) -> WorkOffer:
    if not (assignment and (agenda := agenda_of(book, assignment)).phase):
        raise InkgateError(if_done)
    expected = estimate_reading(book, load_config(Home.current()), agenda)
    return WorkOffer({"estimate": expected}, lambda driver: assign(driver, book, assignment))


@routes.reads("/extract")
def extraction(book: Book, asked: Nothing) -> Json:
    settled, extracted, reading = book.settled(), extracted_chapters(book), reading_status(book)
    unread, style = None if reading else first_unread(book, set(settled) - set(extracted)), book.has(VOICE)
    can_read = unread or (settled and style_is_unread(book) and not style)
    waiting = {"extracted": len(extracted), "style": style, "can_read": bool(can_read)}
    return waiting | {"settled": len(settled), "unread": unread, "reading": reading}


@routes.offers_work("/extract")
def extract(book: Book, asked: Agreed) -> WorkOffer:
    assignment = Assignment(task="extract", last=settled_range(book)[-1])
    return _reading(book, assignment, _("Every chapter has been read already."))


@routes.reads("/audit")
def findings(book: Book, asked: Paged) -> Json:
    page = page_of(range(1, book.next_chapter()), asked.page, _CHAPTERS_A_PAGE)
    report = audit_report(book, chapters) if (chapters := page.pop("rows")) else None
    edited = unsynced(book, list(chapters))
    return page | {
        "report": report,
        "headline": report and report.headline,
        "edited": edited,
        "reading": reading_status(book),
    }


@routes.reads("/audit/report")
def whole_report(book: Book, asked: Nothing) -> Download:
    page = audit_page(book, audit_report(book, settled_range(book)))
    name = _("{title}, audited", title=book.setup().project_title).say(book.language())
    return Download(f"{name}.html", page.encode("utf-8", "replace"))


class Audit(Span):
    again: bool = False


@routes.offers_work("/audit")
def audit(book: Book, asked: Audit) -> WorkOffer:
    wanted = settled_range(book, asked.chapters(book.next_chapter() - 1))
    done = _("These chapters have been audited, and have not changed since.")
    return _reading(book, audit_to_do(book, wanted, again=asked.again), done)


class Ruling(Agreed):
    chapter: Number
    finding: str
    drop: bool
    why: Why = ""


@routes.offers("/audit/decide")
def decide(book: Book, asked: Ruling) -> Offer:
    """Whether what a finding's sentence says is true, or a slip."""
    report = audit_report(book, range(asked.chapter, asked.chapter + 1))
    found = next(
        (each for each in (*report.findings, *report.unverified, *report.echoes) if each.id == asked.finding), None
    )
    if not (refs := found and (found.holds or (found.confirmed if asked.drop else []))):
        raise stale(_("The finding has changed, or was decided."))
    decided = list(preview_proposals(book, refs, drop=asked.drop).decided.values())
    return Offer(decided, lambda: {"count": len(decide_proposals(book, refs, asked.why, drop=asked.drop).decided)})
