"""All that a reader or an editor can ask for, or do."""

from collections.abc import Callable
from functools import partial

from inkgate.operations import feedback, voting
from inkgate.operations.visits import Visit
from inkgate.studio.guest_routing import GuestRoutes
from inkgate.studio.routing import Nothing, OfChapter, Paged
from schemas.base import Json
from schemas.feedback import NewComment, NewVote

routes = GuestRoutes()


@routes.reads("/visit")
def about(visit: Visit, asked: Nothing) -> Json:
    return visit.about()


@routes.reads("/read")
def contents(visit: Visit, asked: Paged) -> Json:
    return visit.contents(asked.page)


@routes.reads("/read/{chapter}")
def chapter(visit: Visit, asked: OfChapter) -> Json:
    return visit.chapter(asked.chapter)


class Commenting(OfChapter, NewComment):
    pass


@routes.posts("/read/{chapter}/comment")
def comment(visit: Visit, asked: Commenting) -> None:
    visit.check_shown(asked.chapter, on_options=bool(asked.option))
    feedback.comment(visit.book, asked.chapter, visit.person, asked)


class OnComment(OfChapter):
    id: str


class Replying(OnComment):
    words: str


@routes.posts("/read/{chapter}/reply")
def reply(visit: Visit, asked: Replying) -> None:
    visit.check_shared(asked.chapter)
    feedback.reply(visit.book, asked.chapter, visit.person, asked.id, asked.words)


@routes.posts("/read/{chapter}/withdraw")
def withdraw(visit: Visit, asked: OnComment) -> None:
    visit.check_shared(asked.chapter)
    feedback.withdraw(visit.book, asked.chapter, visit.person, asked.id)


class Closing(OnComment):
    closed: bool


@routes.posts("/read/{chapter}/close")
def close(visit: Visit, asked: Closing) -> None:
    visit.check_shared(asked.chapter)
    feedback.close(visit.book, asked.chapter, visit.person, asked.id, closed=asked.closed)


class Voting(OfChapter, NewVote):
    pass


@routes.posts("/read/{chapter}/vote")
def vote(visit: Visit, asked: Voting) -> Callable[[], None]:
    visit.check_shown(asked.chapter, on_options=asked.on == "options")
    feedback.vote(visit.book, asked.chapter, visit.person, asked)
    return partial(voting.tell_workflows, visit.book, asked.chapter)
