"""The story so far. None of this needs the engine, and each answer is one page of it."""

from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import Field

from inkgate.operations import overview
from inkgate.operations.impact import reach_of
from inkgate.operations.questions import Questions, asking
from inkgate.operations.sheets import Sheet, edit_sheet, open_sheet
from inkgate.studio.routing import Count, Number, Paged, Routes
from novel_store.book.extras import slots
from novel_store.book.folder import Book
from novel_store.calls.spending import OF_QUESTIONS, added, spent_by
from novel_store.rewrites.adoption import awaits_sync
from novel_store.story.finding import phrases_in, places_of
from novel_store.story.search_terms import telling_terms
from schemas.base import Closed, Json
from schemas.delta import EntityType, Ledger
from schemas.errors import InkgateError
from schemas.words import _

routes = Routes()

Typed = Annotated[str, Field(max_length=200)]
_HITS, _IMPACTS, _BARS, _NEAREST = 20, 20, 50, 50


class AsOf(Paged):
    at: Count | None = None


def _when(book: Book, ask: Questions) -> Json:
    return {"at": ask.chapter, "last": book.next_chapter() - 1}


class Contents(Closed):
    page: Count | None = None


@routes.reads("/chapters")
def chapters(book: Book, asked: Contents) -> Json:
    with asking(book, None) as ask:
        listed = overview.contents(ask, asked.page) | _when(book, ask)
    edited = [row["chapter"] for row in listed["rows"] if awaits_sync(book, row["chapter"])]
    return listed | {"open": book.open_chapters(), "edited": edited}


class Entries(AsOf):
    ledger: Ledger | None = None
    show: Literal["open", "overdue", "all"] = "open"


@routes.reads("/story/timeline")
def timeline(book: Book, asked: Entries) -> Json:
    with asking(book, asked.at) as ask:
        return overview.timeline(ask, asked.ledger, asked.show, asked.page) | _when(book, ask)


class Secrets(AsOf):
    q: Typed = ""
    show: Literal["open", "all"] = "open"


@routes.reads("/story/secrets")
def secrets(book: Book, asked: Secrets) -> Json:
    with asking(book, asked.at) as ask:
        return overview.secrets(ask, asked.q, asked.show, asked.page) | _when(book, ask)


class Named(AsOf):
    name: Typed = ""


@routes.reads("/story/graph")
def graph(book: Book, asked: Named) -> Json:
    with asking(book, asked.at) as ask:
        return overview.neighbours(ask, asked.name, asked.page) | _when(book, ask)


class Cards(AsOf):
    q: Typed = ""
    type: EntityType | None = None


@routes.reads("/story/cards")
def cards(book: Book, asked: Cards) -> Json:
    with asking(book, asked.at) as ask:
        return overview.cards(ask, asked.q, asked.type, asked.page) | _when(book, ask)


@routes.reads("/story/card")
def card(book: Book, asked: Named) -> Json:
    with asking(book, asked.at) as ask:
        return overview.card(ask, asked.name, asked.page) | _when(book, ask)


class Search(Paged):
    q: Typed


@routes.reads("/story/search")
def search(book: Book, asked: Search) -> Json:
    with asking(book, None) as ask:
        words = [asked.q] if ask.state.resolve(asked.q) else phrases_in(asked.q)
        found = ask.search(words, _HITS + 1, asked.page * _HITS)
        nearest = [] if found or asked.page else ask.nearest(words)
        spellings = [spelling for group in ask.sought(words) for spelling in group]
    rows = [hit | {"marks": places_of(spellings, hit["text"])} for hit in found[:_HITS]]
    parts = [word for phrase in words for word in telling_terms(phrase)]
    nearest = [hit | {"marks": places_of([*spellings, *parts], hit["text"])} for hit in nearest]
    return {"rows": rows, "page": asked.page, "more": len(found) > _HITS, "nearest": nearest}


class Extra(Closed):
    name: Typed


@routes.reads("/extras/{name}")
def extra(book: Book, asked: Extra) -> Json:
    for slot in slots(book):
        if PurePosixPath(slot.path).stem == asked.name:
            prose = book.prose(slot.path)
            return {"title": prose.title, "paragraphs": prose.paragraphs}
    raise InkgateError(_("The book has no such prologue or extra now."))


class SheetName(Closed):
    kind: Literal["entity"] | Ledger
    name: Typed


@routes.posts("/story/sheet/open")
def sheet(book: Book, asked: SheetName) -> Sheet:
    return open_sheet(book, (asked.kind, asked.name))


class SheetEdit(SheetName):
    changed: Json
    seen: str | None
    holds_from: Number | None = None


@routes.posts("/story/sheet")
def save_sheet(book: Book, asked: SheetEdit) -> Json:
    changes = edit_sheet(book, (asked.kind, asked.name.strip()), asked.changed, asked.seen, asked.holds_from)
    saved = _("Saved. It holds from chapter {chapter}.", chapter=asked.holds_from or book.next_chapter())
    return {"told": [saved if changes else _("That changed nothing.")]}


class Rewrite(Paged):
    chapter: Number
    whole: bool = False
    """To search every later chapter takes as long as the book is, so the page first shows the nearest."""


@routes.reads("/story/impact")
def impact(book: Book, asked: Rewrite) -> Json:
    last = asked.chapter + _NEAREST
    partial = not asked.whole and last < book.next_chapter()
    reach = reach_of(book, asked.chapter, last if partial else None)
    return overview.page_of(reach.findings, asked.page, _IMPACTS) | {
        "change": reach.change,
        "chapters": len({finding.chapter for finding in reach.findings}),
        "searched_to": last if partial and reach.change != "settled" else None,
    }


@routes.reads("/story/spend")
def spend(book: Book, asked: Paged) -> Json:
    """Pages run back from the latest chapter."""
    last = max([book.next_chapter() - 1, *book.open_chapters()])
    end = last - asked.page * _BARS
    shown = range(max(1, end - _BARS + 1), max(1, end + 1))
    by_chapter = spent_by(book, "chapter")
    others = [spend for number, spend in by_chapter.items() if (number or 0) > 0 and number not in shown]
    return {
        "rows": [{"chapter": number, "spent": by_chapter.get(number)} for number in shown],
        "page": asked.page,
        "size": _BARS,
        "total": last,
        "besides": {
            "others": added(others),
            "planning": by_chapter.get(None),
            "reading": by_chapter.get(0),
            "questions": by_chapter.get(OF_QUESTIONS),
        },
        "total_spent": added(list(by_chapter.values())),
        "roles": spent_by(book, "role"),
    }
