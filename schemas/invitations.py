"""`guests/invitations.json` in the user's own folder: who is invited to which book, and what is shared with them."""

from typing import Literal

from schemas.base import Record, now

GuestRole = Literal["reader", "editor"]
Stretch = tuple[int, int | None]
"""A first chapter and a last. With no last, it takes in all those to come."""


class Move(Record):
    """A chapter that was inserted or removed, by the number and time of that change."""

    change: int
    at: str
    chapter: int
    inserted: bool


class Invitation(Record):
    book: str
    """Its folder, so that a copy has no guests."""
    mark: str
    """Also kept in that folder, so that another book put in its place has none either."""
    name: str
    role: GuestRole
    link_sha256: str
    invited_at: str
    expires_at: str | None = None
    revoked_at: str | None = None
    chapters: list[Stretch] = []
    moves: list[Move] = []
    """Those that the numbers in `chapters` allow for."""
    options: bool = False
    """Whether a reader is shown the titles and pitches of a shared chapter's options."""

    @property
    def state(self) -> Literal["active", "expired", "revoked"]:
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at and self.expires_at <= now() else "active"


class Invitations(Record):
    invitations: list[Invitation] = []
