"""The author's guests: inviting them, what is shared with each, and the votes that approval needs."""

from typing import Annotated, Literal

from pydantic import Field

from inkgate.operations import invitations, voting
from inkgate.operations.guest_list import guest_address
from inkgate.operations.invitations import MOST_DAYS, USUAL_DAYS, Link
from inkgate.operations.sharing import moves_in
from inkgate.studio.routing import Nothing, OfChapter, Routes
from inkgate.studio.snapshot import stale
from novel_store.book.folder import Book
from schemas.base import Closed, Json, digest
from schemas.invitations import GuestRole
from schemas.settings import MOST_VOTES_REQUIRED
from schemas.words import _
from workers.home import Home

routes = Routes()

Days = Annotated[int, Field(ge=0, le=MOST_DAYS)]
Typed = Annotated[str, Field(max_length=10_000)]


def _numbering(book: Book) -> str:
    return digest([move.data() for move in moves_in(book)])


class Numbered(Closed):
    numbering: str
    """What the chapters' numbers meant when the page was shown."""

    def check(self, book: Book) -> None:
        if self.numbering != _numbering(book):
            raise stale(_("The chapters have been renumbered."))


@routes.reads("/readers")
def readers(book: Book, asked: Nothing) -> Json:
    home = Home.current()
    return {
        "guests": invitations.list_guests(home, book),
        "studio": guest_address(home),
        "numbering": _numbering(book),
        "days": USUAL_DAYS,
        "votes": book.settings().review.votes,
    }


@routes.reads("/readers/of/{chapter}")
def readers_of(book: Book, asked: OfChapter) -> Json:
    return {"shared": invitations.who_sees(Home.current(), book, asked.chapter), "numbering": _numbering(book)}


class Sharing(Numbered):
    chapters: Typed = ""
    to_come: bool = False
    options: bool | None = None


class Inviting(Sharing):
    name: str
    role: GuestRole
    days: Days


@routes.posts("/readers/invite")
def invite(book: Book, asked: Inviting) -> Link:
    asked.check(book)
    shared = asked.model_dump(include={"days", "chapters", "to_come", "options"}, exclude_none=True)
    return invitations.invite(Home.current(), book, asked.name, asked.role, **shared)


class SharingWith(Sharing):
    names: list[str] = Field(min_length=1)
    how: Literal["add", "remove", "only"]


@routes.posts("/readers/share")
def share(book: Book, asked: SharingWith) -> None:
    asked.check(book)
    how = asked.model_dump(include={"how", "to_come", "options"})
    invitations.share(Home.current(), book, asked.names, asked.chapters, **how)


class Named(Closed):
    name: str


class Renewing(Named):
    days: Days


@routes.posts("/readers/renew")
def renew(book: Book, asked: Renewing) -> Link:
    return invitations.renew(Home.current(), book, asked.name, days=asked.days)


@routes.posts("/readers/revoke")
def revoke(book: Book, asked: Named) -> None:
    invitations.revoke(Home.current(), book, asked.name)


class Requiring(Closed):
    votes: int = Field(ge=0, le=MOST_VOTES_REQUIRED)


@routes.posts("/readers/votes")
def require(book: Book, asked: Requiring) -> None:
    voting.require_votes(book, asked.votes)
