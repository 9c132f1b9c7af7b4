"""Many books at a glance: how each stands, what it has cost, and what waits. Needs no engine."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Literal

from inkgate.operations.status import Status, book_status
from novel_store.book import paths
from novel_store.book.folder import Book, is_book
from novel_store.book.observed import ObservedBook
from novel_store.calls.spending import Spend, spent
from novel_store.disk.remembered import recall
from novel_store.upkeep.opening import is_foreign
from schemas.base import Closed
from schemas.errors import InkgateError
from schemas.words import Language, Words, _, ngettext
from workers.processes import book_key

State = Literal["writing", "waiting", "stopped", "idle", "unopened", "missing", "damaged", "busy"]

_REMEMBERED = f"{paths.SCRATCH}/shelf.json"
_AT_ONCE = 4


class Wait(Closed):
    kind: str
    count: int
    words: Words


class ShelvedBook(Closed):
    key: str
    root: str
    title: str
    state: State
    language: Language | None = None
    settled: int = 0
    open: int = 0
    """Chapters that are begun, and not settled."""
    spent: Spend = Spend()
    waits: Sequence[Wait] = ()
    problem: Words | None = None
    """Why it is missing, damaged or unopened."""
    next: str | None = None

    @property
    def state_in_words(self) -> Words:
        return {
            "writing": _("Being written"),
            "waiting": _("Waiting for you"),
            "stopped": _("Stopped"),
            "idle": _("Nothing waits"),
            "unopened": _("Not opened yet"),
            "missing": _("Not found"),
            "damaged": _("Needs repair"),
            "busy": _("Being read"),
        }[self.state]


def shelf_of(roots: Sequence[Path], seconds: float | None = None) -> list[ShelvedBook]:
    """In the order given. A book that has not answered within `seconds` is "busy", and holds up no other."""
    threads = ThreadPoolExecutor(_AT_ONCE)
    looks = [threads.submit(shelved, root) for root in roots]
    done = wait(looks, seconds).done
    threads.shutdown(wait=False, cancel_futures=True)
    return [look.result() if look in done else _bare(root, "busy") for root, look in zip(roots, looks, strict=True)]


def shelved(root: Path) -> ShelvedBook:
    """It changes nothing in the book but its indexes. A book at rest is read again only when a file has changed."""
    try:
        if not is_book(root):
            return _bare(root, "missing", _("Its folder has been moved or deleted, or its disk is not connected."))
        if remembered := recall(root, _REMEMBERED):
            return ShelvedBook.model_validate(remembered)
        if is_foreign(Book(root)):
            return _bare(root, "unopened", _("This is a CanonLoom project. Opening it makes it a book."))
        return _afresh(ObservedBook(root))
    except InkgateError as error:
        return _bare(root, "damaged", error.words)
    except OSError as error:
        return _bare(root, "damaged", InkgateError.of_system(error).words)
    except Exception as error:  # Whatever is wrong with one book, the others are shown.
        return _bare(root, "damaged", _("It could not be read ({kind}).", kind=type(error).__name__))


def _bare(root: Path, state: State, problem: Words | None = None) -> ShelvedBook:
    command = "inkgate diagnose" if state == "damaged" else None
    return ShelvedBook(key=book_key(root), root=str(root), title=root.name, state=state, problem=problem, next=command)


def _afresh(book: ObservedBook) -> ShelvedBook:
    book.settings()
    status = book_status(book)
    waits = _waits(status, confirmed=book.setup().author_confirmed)
    states = {work.state for work in (*status.open, *status.planning, status.reading, status.batch) if work}
    stopped = states & {"failed", "stale"} or any(wait.kind in ("model", "budget") for wait in waits)
    seen = ShelvedBook(
        key=book_key(book.root),
        root=str(book.root),
        title=status.title,
        state="writing" if "running" in states else "stopped" if stopped else "waiting" if waits else "idle",
        language=book.language(),
        settled=status.settled,
        open=len(status.open),
        spent=spent(book),
        waits=waits,
        next=status.next,
    )
    if status.is_at_rest:
        book.remember(_REMEMBERED, seen.model_dump(mode="json"))
    return seen


def _waits(status: Status, *, confirmed: bool) -> list[Wait]:
    works = [work for work in (*status.open, *status.planning, status.reading) if work and work.state != "running"]
    counts = Counter[str](
        work.waiting_for or work.state for work in works if work.waiting_for or work.state != "waiting"
    )
    if (batch := status.batch) and (batch.state in ("paused", "stale") or batch.waiting_for == "budget"):
        counts.setdefault("budget" if batch.waiting_for == "budget" else batch.state, 1)
    counts["setup"] = not confirmed
    counts["proposals"] = bool(status.unconfirmed or status.extracted or status.style_proposed or status.notes_waiting)
    counts["affected"], counts["edited"] = len(status.affected), len(status.edited)
    return [Wait(kind=kind, count=count, words=_worded(kind, count)) for kind, count in counts.items() if count]


def _worded(kind: str, count: int) -> Words:
    return {
        "selection": ngettext("{count} direction to choose", "{count} directions to choose", count),
        "version": ngettext("{count} version to pick", "{count} versions to pick", count),
        "approval": ngettext("{count} chapter to approve", "{count} chapters to approve", count),
        "finding": ngettext(
            "{count} chapter has a finding to decide", "{count} chapters have findings to decide", count
        ),
        "split": ngettext("{count} chapter divides its reviewers", "{count} chapters divide their reviewers", count),
        "votes": ngettext("{count} chapter waits for votes", "{count} chapters wait for votes", count),
        "affected": ngettext("{count} passage broken by a rewrite", "{count} passages broken by a rewrite", count),
        "edited": ngettext("{count} edited chapter to take in", "{count} edited chapters to take in", count),
        "agent": _("An agent's task waits for an answer"),
        "model": _("The model needs attention"),
        "budget": _("A spending limit is reached"),
        "paused": _("The batch is paused"),
        "setup": _("The set-up is to be confirmed"),
        "proposals": _("Proposals to confirm"),
    }.get(kind) or _("Work has stopped, and can go on")
