"""Inviting readers and editors, sharing chapters with them, and taking either back."""

import secrets
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from inkgate.operations.choices import author
from inkgate.operations.feedback import readmit_guest, revoke_guest
from inkgate.operations.guest_list import GuestAddress, changing_guests, guest_address, guests_of, marked
from inkgate.operations.sharing import Chapters, moves_in, shared_with
from inkgate.operations.voting import tell_workflows
from novel_store.book.folder import Book
from novel_store.book.publishing import details_of
from novel_store.book.skeleton import warn_agents_off_feedback
from novel_store.story.ahead import first_unwritten
from schemas.base import now, sha256
from schemas.errors import InkgateError
from schemas.invitations import GuestRole, Invitation, Move
from schemas.words import _
from workers.home import Home

USUAL_DAYS, MOST_DAYS = 30, 3650
MOST_GUESTS, LONGEST_NAME = 200, 40

_THE_AUTHOR = ("author", "the author", "you", "Inkgate", "作者", "作者本人", "你", "墨关")
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"
# Cyrillic and Greek letters that are drawn as Latin ones, in one case or the other.
_LOOK_ALIKES = str.maketrans("авеіјкмнорѕстухαβεηικμνορτυχ", "abeijkmhopsctyxabehikmnoptyx")


@dataclass(frozen=True)
class Guest:
    name: str
    role: GuestRole
    state: str
    invited_at: str
    expires_at: str | None
    chapters: str
    """As they would be typed, such as `1-3, 5`."""
    to_come: bool
    """Whether the chapters that are not written yet are shared as well."""
    options: bool


@dataclass(frozen=True)
class Link:
    guest: Guest
    url: str
    """Only its hash is kept, so it can be shown this once."""
    studio: GuestAddress


def list_guests(home: Home, book: Book) -> list[Guest]:
    moves, written = moves_in(book), first_unwritten(book) - 1
    return [_shown(guest, moves, written) for guest in guests_of(home, book)]


def who_sees(home: Home, book: Book, chapter: int) -> dict[str, bool]:
    """By name, of the guests whose links hold."""
    moves, active = moves_in(book), (guest for guest in guests_of(home, book) if guest.state == "active")
    return {guest.name: chapter in shared_with(guest, moves) for guest in active}


def invite(
    home: Home,
    book: Book,
    name: str,
    role: GuestRole = "reader",
    *,
    days: int = USUAL_DAYS,
    chapters: str = "",
    to_come: bool = False,
    options: bool = False,
) -> Link:
    """Nothing is shared but what is named here. With 0 `days`, the link never expires."""
    name, secret = _checked_name(book, name), secrets.token_urlsafe(24)
    shared = _asked_for(book, chapters, to_come=to_come)
    with changing_guests(home, book) as guests:
        if earlier := _named(guests, name):
            if earlier.state == "active":
                raise InkgateError(
                    _(
                        "{name} is invited already. Give them a new link, or use another name for someone else.",
                        name=earlier.name,
                    ),
                    next_command="inkgate invite",
                )
            guests.remove(earlier)
            name = earlier.name  # Their comments and votes are filed under it.
        if len(guests) >= MOST_GUESTS:
            raise InkgateError(_("A book can have at most {most} guests.", most=MOST_GUESTS))
        if not guests:
            with suppress(InkgateError):  # The file is the author's, and may be a link to anywhere.
                warn_agents_off_feedback(book)
        guest = Invitation(
            book=str(book.root),
            mark=marked(book),
            name=name,
            role=role,
            link_sha256=sha256(secret),
            invited_at=now(),
            expires_at=_expiry(days),
            chapters=shared.stretches,
            moves=moves_in(book),
            options=options,
        )
        guests.append(guest)
        readmit_guest(book, name)
    return _link(home, book, guest, secret)


def renew(home: Home, book: Book, name: str, *, days: int = USUAL_DAYS) -> Link:
    """A new link to the same chapters. The old one stops working."""
    secret = secrets.token_urlsafe(24)
    with changing_guests(home, book) as guests:
        guest = _find(guests, name)
        guest.link_sha256, guest.expires_at, guest.revoked_at = sha256(secret), _expiry(days), None
        readmit_guest(book, guest.name)
    return _link(home, book, guest, secret)


def revoke(home: Home, book: Book, name: str) -> Guest:
    with changing_guests(home, book) as guests:
        guest = _find(guests, name)
        guest.revoked_at = guest.revoked_at or now()
    revoke_guest(book, guest.name)
    tell_workflows(book)
    return _shown(guest, moves_in(book), first_unwritten(book) - 1)


def share(
    home: Home,
    book: Book,
    names: list[str],
    chapters: str,
    *,
    how: Literal["add", "remove", "only"] = "add",
    to_come: bool = False,
    options: bool | None = None,
) -> list[Guest]:
    """With no `names`, for every guest whose link holds."""
    asked = _asked_for(book, chapters, to_come=to_come, must_exist=how != "remove")
    moves, written = moves_in(book), first_unwritten(book) - 1
    with changing_guests(home, book) as guests:
        chosen = [_find(guests, name) for name in names] or [guest for guest in guests if guest.state == "active"]
        if not chosen:
            raise InkgateError(_("Nobody is invited yet."), next_command="inkgate invite NAME --role reader")
        for guest in chosen:
            had = shared_with(guest, moves)
            guest.chapters = {"add": had | asked, "remove": had - asked, "only": asked}[how].stretches
            guest.moves, guest.options = moves, guest.options if options is None else options
    return [_shown(guest, moves, written) for guest in chosen]


def _link(home: Home, book: Book, guest: Invitation, secret: str) -> Link:
    address, shown = guest_address(home), _shown(guest, moves_in(book), first_unwritten(book) - 1)
    return Link(shown, f"{address.url}/guest/{secret}/", address)


def _shown(guest: Invitation, moves: list[Move], written: int) -> Guest:
    shared = shared_with(guest, moves)
    to_come = not (Chapters.of([(written + 1, None)]) - shared).runs
    return Guest(
        name=guest.name,
        role=guest.role,
        state=guest.state,
        invited_at=guest.invited_at,
        expires_at=guest.expires_at,
        chapters=str(shared.up_to(written) if to_come else shared),
        to_come=to_come,
        options=guest.options or guest.role == "editor",
    )


def _asked_for(book: Book, typed: str, *, to_come: bool, must_exist: bool = True) -> Chapters:
    chapters, begun = Chapters.typed(typed), max([book.next_chapter() - 1, *book.open_chapters()])
    if must_exist and (beyond := max((last or 0 for __, last in chapters.stretches), default=0)) > begun:
        raise InkgateError(
            _("Chapter {number} has not been begun. Leave it out, or share all the chapters to come.", number=beyond)
        )
    return chapters | Chapters.of([(first_unwritten(book), None)] if to_come else [])


def _expiry(days: int) -> str | None:
    if not 0 <= days <= MOST_DAYS:
        raise InkgateError(_("A link can last from 1 to {most} days, or with 0 for ever.", most=MOST_DAYS))
    return f"{datetime.now(UTC) + timedelta(days):%Y-%m-%dT%H:%M:%SZ}" if days else None


def _skeleton(name: str) -> str:
    """What is left when case, width, spaces, punctuation and invisible characters are set aside."""
    folded = unicodedata.normalize("NFKC", name).casefold().translate(_LOOK_ALIKES)
    return "".join(each for each in folded if each.isalnum() and each not in _BLANK_LETTERS)


def _checked_name(book: Book, typed: str) -> str:
    visible = (each for each in typed if each.isspace() or unicodedata.category(each) not in ("Cc", "Cf", "Cs"))
    name = " ".join(unicodedata.normalize("NFC", "".join(visible)).split())
    if not _skeleton(name) or len(name) > LONGEST_NAME:
        raise InkgateError(
            _("A guest's name needs a letter or digit, and at most {most} characters.", most=LONGEST_NAME)
        )
    if _skeleton(name) in map(_skeleton, (*_THE_AUTHOR, author(), details_of(book).pen_name)):
        raise InkgateError(_("“{name}” could be taken for the author. Give the guest another name.", name=name))
    return name


def _named(guests: list[Invitation], name: str) -> Invitation | None:
    return next((guest for guest in guests if _skeleton(guest.name) == _skeleton(name)), None)


def _find(guests: list[Invitation], name: str) -> Invitation:
    if not (guest := _named(guests, name)):
        raise InkgateError(_("Nobody called “{name}” is invited.", name=name[:80]), next_command="inkgate invite")
    return guest
