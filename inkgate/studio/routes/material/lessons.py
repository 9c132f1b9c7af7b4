"""The author's lessons: what is proposed, what holds, whether it helps, and deciding each."""

from inkgate.operations.cost import estimate_call
from inkgate.operations.lessons import (
    Action,
    Lessons,
    decide_lessons,
    gather,
    learn_now,
    rates_in_words,
    view_lessons,
)
from inkgate.operations.status import reading_status
from inkgate.studio.offers import Agreed, OfferRoutes, WorkOffer, hash_of
from inkgate.studio.routing import Nothing
from inkgate.studio.snapshot import stale
from novel_store.book.folder import Book
from schemas.base import Json
from schemas.errors import InkgateError
from schemas.lessons import KINDS, MOST_LESSONS, Learner
from schemas.words import _
from workers.config import load_config
from workers.home import Home

routes = OfferRoutes()


def _groups(shown: Lessons) -> dict[str, list[Json]]:
    groups = {"proposed": shown.proposed, "in_force": shown.in_force, "set_aside": shown.set_aside}
    return {
        group: [
            vars(each)
            | {
                "corrected": each.corrected and rates_in_words(each.corrected),
                "seen": hash_of([group, each.id, each.text, each.roles]),
            }
            for each in lessons
        ]
        for group, lessons in groups.items()
    }


@routes.reads("/lessons")
def lessons(book: Book, asked: Nothing) -> Json:
    shown = view_lessons(book)
    made = {kind: rates for kind, rates in shown.kinds.items() if rates.before.corrections + rates.since.corrections}
    kinds = [{"name": KINDS[kind], "rates": rates_in_words(rates)} for kind, rates in made.items()]
    return vars(shown) | _groups(shown) | {"kinds": kinds, "most": MOST_LESSONS, "reading": reading_status(book)}


class LessonDecision(Agreed):
    action: Action
    rule: str = ""
    roles: list[Learner] | None = None


@routes.posts("/lessons")
def decide(book: Book, asked: LessonDecision) -> object:
    if asked.roles == []:
        raise InkgateError(_("Choose at least one role that is to follow the lesson."))
    with book.lock():
        names = [
            row["id"] for rows in _groups(view_lessons(book)).values() for row in rows if row["seen"] == asked.seen
        ]
        if not names and asked.action != "add":
            raise stale(_("The lesson has changed, or was decided."))
        roles = ",".join(asked.roles or [])
        return decide_lessons(book, asked.action, names, rule=asked.rule, roles=roles, apply=True)[0]


@routes.offers_work("/lessons/learn")
def learn(book: Book, asked: Agreed) -> WorkOffer:
    if not gather(book):
        raise InkgateError(
            _("There is nothing new to learn from. A lesson takes corrections in at least two chapters.")
        )
    expected = estimate_call(book, load_config(Home.current()), "editor", book.settings().context.others)
    return WorkOffer({"estimate": expected}, lambda driver: learn_now(driver, book))
