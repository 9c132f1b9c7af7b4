"""The user's private files about guests: the invitations, and the address at which the studio last served them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import filelock
import psutil

from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import put_in_place, sync_folder, to_json, write_beside
from novel_store.disk.validation import load, read_text
from schemas.base import sha256
from schemas.invitations import Invitation, Invitations
from workers import processes
from workers.home import Home

USUAL_PORT = 8642
"""A browser keeps unsaved edits by port, and a guest's link names it, so the studio comes back to the same one."""
_MARK = "memory/guests.mark"


def _folder(home: Home) -> Path:
    return home.config.parent / "guests"


def _private_folder(home: Home) -> Path:
    (folder := _folder(home)).mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _all(home: Home) -> list[Invitation]:
    """Read afresh each time, so that a revocation holds at once."""
    file = _folder(home) / "invitations.json"
    return _parsed(read_text(file, str(file), record=True), str(file)) if file.exists() else []


@lru_cache(maxsize=1)
def _parsed(text: str, name: str) -> list[Invitation]:
    return load(Invitations, text, name).invitations


def _mark_at(root: Path) -> str:
    return read_text(root / _MARK, _MARK).strip() if (root / _MARK).is_file() else ""


def marked(book: Book) -> str:
    """What tells this book from another that is later put in its folder. It is no secret."""
    if not _mark_at(book.root):
        Writer(book.root, "invite", [_MARK]).write(_MARK, f"{os.urandom(8).hex()}\n")
    return _mark_at(book.root)


def guests_of(home: Home, book: Book) -> list[Invitation]:
    own = (str(book.root), _mark_at(book.root))
    return [guest for guest in _all(home) if (guest.book, guest.mark) == own]


def holder_of(home: Home, secret: str) -> Invitation | None:
    """Whose link it is, whether or not it still holds."""
    hashed = sha256(secret)
    guest = next((guest for guest in _all(home) if guest.link_sha256 == hashed), None)
    return guest if guest and guest.mark == _mark_at(Path(guest.book)) else None


@contextmanager
def changing_guests(home: Home, book: Book) -> Iterator[list[Invitation]]:
    """The book's guests, which are saved as the caller leaves them."""
    folder = _private_folder(home)
    with filelock.FileLock(folder / "invitations.lock"):
        before = guests_of(home, book)
        yield (own := [guest.model_copy(deep=True) for guest in before])
        others = [guest for guest in _all(home) if guest not in before]
        partial = write_beside(folder / "invitations.json", to_json(Invitations(invitations=others + own).data()))
        partial.chmod(0o600)
        put_in_place(partial, folder / "invitations.json")
        sync_folder(folder)


class _StudioProcess(processes.Process):
    url: str
    public: bool
    flags: list[str]


@dataclass(frozen=True)
class GuestAddress:
    url: str
    public: bool
    """Whether it can be reached from another computer."""
    running: bool
    flags: list[str]
    """With which `inkgate studio` serves it again."""


@contextmanager
def serving_guests(home: Home, url: str, flags: list[str], *, public: bool) -> Iterator[None]:
    """Each studio leaves its address, and clears away those of studios that have closed."""
    for file, studio in _studios(home):
        if not (studio.ready and studio.find()):
            file.unlink(missing_ok=True)
    born = processes.birth(psutil.Process())
    own = _StudioProcess(pid=os.getpid(), born=born, ready=True, url=url, public=public, flags=flags)
    processes.save(file := _private_folder(home) / f"studio-{sha256(url)[:10]}.json", own)
    try:
        yield
    finally:
        processes.save(file, own.model_copy(update={"ready": False}))


def _studios(home: Home) -> list[tuple[Path, _StudioProcess]]:
    files = sorted(_folder(home).glob("studio-*.json"))
    return [(file, studio) for file in files if (studio := processes.load(_StudioProcess, file))]


def guest_address(home: Home) -> GuestAddress:
    """Of a studio that is running, a public one by choice; or else of the last that ran."""
    known = [
        GuestAddress(each.url, each.public, bool(each.ready and each.find()), each.flags) for __, each in _studios(home)
    ]
    usual = GuestAddress(f"http://127.0.0.1:{USUAL_PORT}", public=False, running=False, flags=[])
    return max(known, key=lambda address: (address.running, address.public), default=usual)
