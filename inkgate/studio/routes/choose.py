"""The options for a chapter or a plan, and the author's choice among them."""

from typing import Any, Literal

from pydantic import Field

from inkgate.operations import choices, plans
from inkgate.operations.driver import Driver
from inkgate.operations.status import status_of
from inkgate.studio.routing import Routes, Subject, Why
from inkgate.studio.snapshot import Snapshot, check_snapshot, snapshot_of
from novel_store.book.folder import Book
from novel_store.chapters.chapter import Chapter
from novel_store.decisions.open_work import load_plan
from novel_store.plans.plan import Plan
from novel_store.settlement.open_chapters import load_chapter
from schemas.base import Closed, Json, digest
from schemas.decision import Decision

routes = Routes()


class OptionsRequest(Closed):
    target: Subject

    def load(self, book: Book) -> Chapter | Plan:
        return load_chapter(book, self.target) if isinstance(self.target, int) else load_plan(book, self.target)


@routes.reads("/choose/{target}")
def options(book: Book, asked: OptionsRequest) -> Json:
    work = asked.load(book)
    progress, stands = work.progress, status_of(work)
    shown = vars(stands) if stands else {}
    shown |= {"snapshot": snapshot_of(work), "deferred": progress.deferred, "options": []}
    if isinstance(work, Plan):
        offered = work.progress.options if not progress.outcome else None
        shown |= {"stage": "options", "again": plans.is_planned_already(work)}
        shown |= {"replaces": plans.replaced_by(book, work.target, offered.from_chapter) if offered else []}
    else:
        shown |= {"chosen": bool(work.progress.selection or work.stands_settled)}
    if progress.options and not (progress.selection or progress.outcome):
        # What the author types about an option is kept under its `key`, which no later option has.
        offer = [progress.run, len(progress.rejections)]
        keyed = [option | {"key": digest([offer, option])} for option in _as_left(work)]
        shown |= {"options": keyed, "recommended": progress.options.recommended, "why": progress.options.why}
    return shown


def _as_left(work: Chapter | Plan) -> list[Json]:
    """Choosing an option takes it as its file stands, so that is what is shown."""
    if isinstance(work, Plan):
        outlined = work.progress.options.options if work.progress.options else []
        return [option.data() | {"outline": plans.outline_as_left(work, option).data()} for option in outlined]
    listed = work.progress.options.options if work.progress.options else []
    contracts = [(option, choices.contract_as_left(work, option)) for option in listed]
    return [option.data() | {"contract": choices.contract_in_words(left)} for option, left in contracts]


class Choice(OptionsRequest):
    kind: Literal["select", "merge", "edit", "reject", "defer"]
    snapshot: Snapshot
    options: list[str] = Field(default=[])
    fields: dict[str, Any] = Field(default={})
    """For `edit`, the author's own wording. With none, `why` is a note for the planner."""
    why: Why = ""


@routes.drives("/choose/{target}")
async def choose(driver: Driver, book: Book, asked: Choice) -> None:
    work = asked.load(book)
    check_snapshot(work, asked.snapshot)
    await driver.decide(asked.target, asked.snapshot.bind(_decision(work, asked)))


def _decision(work: Chapter | Plan, asked: Choice) -> Decision:
    """Whatever does not fit is left for the check to refuse."""
    name, why = asked.options[0] if len(asked.options) == 1 else "", asked.why
    if asked.kind == "select" and name:
        if isinstance(work, Plan):
            return plans.choose(work, name, why, [], None, edit=False)
        return choices.select(work, name, why)
    if asked.kind == "edit" and asked.fields:
        if isinstance(work, Plan):
            if work.progress.options and (outlined := work.progress.options.get(name)):
                return plans.choose_reworded(work, outlined, asked.fields, why)
        elif work.progress.options and (option := work.progress.options.get(name)):
            return choices.select_reworded(work, option, asked.fields, why)
    return choices.decision(work, asked.kind, why, options=asked.options)
