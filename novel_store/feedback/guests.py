"""What a book knows of its guests: whose invitation is revoked, and how fast each is going.

The invitations themselves are kept outside the book. A revocation is noted in it, so that any worker counts alike.
"""

import time

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import json_bytes
from novel_store.feedback.files import key_of, readable, writer_of
from schemas.base import Record, now
from schemas.feedback import MOST_A_MINUTE, Person, Refused
from schemas.words import _


class _Pace(Record):
    times: tuple[float, ...] = ()


def _revocation(name: str) -> str:
    return f"{paths.REVOKED_GUESTS}/{key_of(name)}.json"


def set_revoked(book: Book, name: str, *, revoked: bool) -> None:
    if revoked:
        writer_of(book).write(_revocation(name), json_bytes({"name": name, "revoked_at": now()}))
    else:
        writer_of(book).remove(_revocation(name))


def is_revoked(book: Book, name: str) -> bool:
    """The file's being there is enough, so damage to it brings no vote back."""
    return book.has(_revocation(name))


def admit(book: Book, person: Person) -> None:
    """Raise unless this person may write now, and count it against their rate. The caller holds the lock."""
    if person.role == "author":
        return
    if is_revoked(book, person.name):
        raise Refused(_("Your invitation has been withdrawn. Ask the author for a new one."))
    path, moment = f"{paths.SCRATCH}/pace/{key_of(person.name)}.json", time.time()
    recent = [at for at in (readable(book, _Pace, path) or _Pace()).times if 0 <= moment - at < 60]
    if len(recent) >= MOST_A_MINUTE:
        raise Refused(
            _("You can comment or vote {most} times in a minute. Wait a little, and try again.", most=MOST_A_MINUTE)
        )
    Writer(book.root, "pace", [path]).write(path, json_bytes({"times": [*recent, moment]}), may_lag=True)
