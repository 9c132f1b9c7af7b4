"""The plan above chapters: reading it, changing it, and having a level planned."""

from typing import Annotated, Any

from pydantic import Field

from inkgate.operations import sequences
from inkgate.operations.chosen_plan import change_plan, chosen_plan, seen_of
from inkgate.operations.driver import Driver
from inkgate.operations.notes import list_notes
from inkgate.operations.plans import due_plan, replaced_by
from inkgate.studio.routing import Count, Number, Routes, Why
from inkgate.studio.snapshot import stale
from novel_store.book.folder import Book
from novel_store.decisions.open_work import open_plans
from novel_store.story.ahead import first_unwritten
from schemas.base import Closed, Json
from schemas.errors import InkgateError
from schemas.form_errors import Invalid
from schemas.plans import PLAN_NAME
from schemas.words import _

routes = Routes()

PlanName = Annotated[str, Field(pattern=f"^(?:{PLAN_NAME.pattern})$")]


class Place(Closed):
    page: Count | None = None
    chapter: Number | None = None


@routes.reads("/plan")
def plan(book: Book, asked: Place) -> Json:
    return vars(chosen_plan(book, asked.page, asked.chapter)) | {
        "confirmed": book.setup().author_confirmed,
        "open": [work.target for work in open_plans(book)],
        "notes": [note for note in list_notes(book) if not isinstance(note.target, int)],
    }


class Level(Closed):
    target: PlanName | None = None
    end_at: Number | None = None

    def name(self, book: Book) -> str | None:
        return self.target or ("project" if self.end_at else due_plan(book))


@routes.reads("/plan/preview")
def preview(book: Book, asked: Level) -> Json:
    name = asked.name(book)
    return {"target": name, "replaces": replaced_by(book, name) if name else []}


class PlanRequest(Level):
    why: Why = ""


@routes.drives("/plan")
async def start(driver: Driver, book: Book, asked: PlanRequest) -> None:
    if not (target := asked.name(book)):
        raise InkgateError(_("The next chapters are planned already."))
    if asked.end_at and target != "project":
        raise Invalid.field("end_at", _("Only the book’s plan can say where the book ends."))
    if asked.end_at and asked.end_at < (first := first_unwritten(book)):
        raise Invalid.field("end_at", _("Give {bound} or more.", bound=first))
    await sequences.plan(driver, book, target, asked.why, asked.end_at, auto=False, follow=False)


class Change(Closed):
    target: PlanName
    seen: str | None
    fields: dict[str, Any]


@routes.posts("/plan/edit")
def edit(book: Book, asked: Change) -> None:
    with book.lock():
        if asked.seen != seen_of(book, asked.target):
            raise stale(_("This part of the plan has changed."))
        change_plan(book, asked.target, asked.fields)
