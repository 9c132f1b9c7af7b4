"""Everything that waits for the author, and what is being written meanwhile."""

from contextlib import suppress
from typing import Literal
from urllib.parse import quote

from inkgate.operations import notes, sequences
from inkgate.operations.batches import steerable
from inkgate.operations.choices import author
from inkgate.operations.driver import Driver
from inkgate.operations.edits import adopt_typos
from inkgate.operations.models import require_models
from inkgate.operations.overview import contents, falling_due, page_of
from inkgate.operations.plans import is_planned_already
from inkgate.operations.proposals import proposed
from inkgate.operations.questions import asking
from inkgate.operations.status import OpenChapter, book_status
from inkgate.studio.routes.proposals import last_decision, rows_of
from inkgate.studio.routing import Count, Nothing, Number, Routes, Subject, Why
from novel_store.book.folder import Book
from novel_store.decisions.open_work import load_plan
from novel_store.extraction.voices import waiting_voice
from novel_store.plans.batch_file import active_batch
from novel_store.rewrites.adoption import edited_chapters
from novel_store.settlement.open_chapters import load_chapter
from novel_store.story import authors
from novel_store.story.ahead import first_unwritten
from schemas.base import Closed, Json
from schemas.decision import Resolution
from schemas.errors import InkgateError
from schemas.words import Words
from schemas.workflow import READING, Target
from workers.home import Home
from workers.identity import BATCH, workflow_id
from workers.processes import live_server

routes = Routes()

_LISTED = 12


class Pages(Closed):
    unconfirmed: Count = 0
    affected: Count = 0


@routes.reads("/inbox")
def inbox(book: Book, asked: Pages) -> Json:
    status, server, setup = book_status(book), live_server(Home.current()), book.setup()

    def workflow(target: Target) -> Json:
        name = workflow_id(book, target)
        return {"workflow": name, "link": server and f"{server.ui}/namespaces/default/workflows/{quote(name, safe='')}"}

    with asking(book, None) as ask:
        latest, due = contents(ask, None)["rows"][-1:], falling_due(ask)
    proposals = page_of(status.unconfirmed, asked.unconfirmed, _LISTED)
    proposals["rows"] = rows_of(proposed(book, proposals["rows"])) if proposals["rows"] else []
    return vars(status) | {
        "premise": setup.premise,
        "confirmed": setup.author_confirmed,
        "no_model": _lacks_a_model(book),
        "open": [_headline(book, chapter) | workflow(chapter.chapter) for chapter in status.open],
        "planning": [
            vars(plan) | workflow(plan.target) | {"again": is_planned_already(load_plan(book, plan.target))}
            for plan in status.planning
        ],
        "steerable": _steerable(book),
        "undoable": last_decision(book),
        "batch": status.batch and vars(status.batch) | workflow(BATCH),
        "notes": notes.list_notes(book),
        "reading": status.reading and vars(status.reading) | workflow(READING),
        "extracted": len(status.extracted),
        "voice_proposed": bool(waiting_voice(book)),
        "unconfirmed": proposals,
        "affected": page_of(status.affected, asked.affected, _LISTED),
        "latest": next(iter(latest), None),
        "due": due,
        "unwritten": first_unwritten(book),
    }


def _steerable(book: Book) -> Json | None:
    with suppress(InkgateError):  # The plan cannot be read, which the batch reports.
        if (batch := active_batch(book)) and (span := steerable(book, batch)):
            return {"first": span[0], "last": span[-1]}
    return None


def _headline(book: Book, chapter: OpenChapter) -> Json:
    contract = load_chapter(book, chapter.chapter).progress.contract
    return vars(chapter) | {"title": contract and contract.title, "objective": contract and contract.objective}


def _lacks_a_model(book: Book) -> Words | None:
    try:
        require_models(book, Home.current())
    except InkgateError as error:
        return error.words
    return None


class Start(Closed):
    target: Subject | Literal["reading"]


@routes.drives("/work")
async def work(driver: Driver, book: Book, asked: Start) -> None:
    await driver.go_on(asked.target)


class Stop(Start):
    why: Why = ""


@routes.drives("/cancel")
async def cancel(driver: Driver, book: Book, asked: Stop) -> None:
    await sequences.cancel(driver, book, asked.target, asked.why)


class Withdrawal(Closed):
    id: str


@routes.drives("/notes/withdraw")
async def withdraw(driver: Driver, book: Book, asked: Withdrawal) -> Words:
    return await notes.withdraw(driver, book, asked.id)


class ResolveRequest(Closed):
    chapter: Number
    finding: str
    resolution: Resolution
    why: Why = ""


@routes.drives("/affected")
async def resolve(driver: Driver, book: Book, asked: ResolveRequest) -> None:
    await sequences.resolve_impact(
        driver, book, asked.chapter, asked.finding, asked.resolution, asked.why, follow=False
    )


@routes.drives("/sync")
async def sync(driver: Driver, book: Book, asked: Nothing) -> None:
    authors.sync(book, author())
    if to_read := adopt_typos(book, edited_chapters(book), ""):
        await sequences.adopt_and_read(driver, book, to_read, "")
