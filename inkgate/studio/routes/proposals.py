"""What is proposed and not yet canon: by the plan, by a chapter that had no quote for it, or by an extraction."""

from typing import Annotated

from pydantic import Field

from inkgate.operations.overview import page_of
from inkgate.operations.proposals import Proposed, decide_proposals, preview_proposals, proposed
from inkgate.studio.routing import Paged, Routes, Why
from inkgate.studio.snapshot import stale
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.disk.cache import stamp_at
from novel_store.extraction.confirming import STYLE
from novel_store.extraction.consequences import Unsupported
from novel_store.extraction.extracted import SUMMARY, extracted_chapters
from novel_store.extraction.undoing import latest_undoable, undo_latest
from novel_store.story.items import statement
from schemas.base import Closed, Json, digest
from schemas.errors import InkgateError
from schemas.words import Words, _

routes = Routes()

_LISTED = 50


def rows_of(waiting: Proposed) -> list[Json]:
    """Each with the name by which it is confirmed, and its hash."""
    items: dict[str, Json] = {
        f"{number}.{SUMMARY}": {"kind": "summary", "name": SUMMARY, "text": text}
        for number, text in waiting.summaries.items()
    }
    items |= {ref: item.data() for ref, item in waiting.unconfirmed.items()}
    items |= {STYLE: waiting.style.data()} if waiting.style else {}
    return [{"ref": ref, "item": item, "seen": digest(item)} for ref, item in items.items()]


def _everything(book: Book, chapters: list[int]) -> str:
    """Stands for the whole extraction without reading it."""
    return digest([chapters, stamp_at(book.file(paths.DRAFT_STATE))])


@routes.reads("/extracted")
def extracted(book: Book, asked: Paged) -> Json:
    """A chapter to a page."""
    chapters = extracted_chapters(book)
    page = page_of(chapters, asked.page, 1)
    names = [*map(str, page["rows"]), *([STYLE] if book.has(paths.VOICE) else [])]
    shown = {"chapter": next(iter(page["rows"]), None), "seen": _everything(book, chapters)}
    shown |= {"doubtful": list(preview_proposals(book, names).held), "undoable": last_decision(book)}
    waiting = proposed(book, names)
    return page | shown | {"rows": rows_of(waiting), "needs_a_look": waiting.needs_a_look}


def last_decision(book: Book) -> Json | None:
    latest = latest_undoable(book)
    return latest.model_dump(include={"id", "dropped", "count"}) if latest else None


class ConfirmOrDrop(Closed):
    drop: bool = False
    why: Why = ""


class SomeProposals(ConfirmOrDrop):
    items: Annotated[dict[str, str], Field(min_length=1)]
    """The hash of each, by its name."""


@routes.posts("/confirm/preview")
def dry_run(book: Book, asked: SomeProposals) -> Json:
    """What else would go with them."""
    _check_unchanged(book, asked)
    try:
        outcome = preview_proposals(book, list(asked.items), drop=asked.drop)
    except Unsupported as error:
        needs = Words(statement(error.needs, "en"), statement(error.needs, "zh"))
        raise InkgateError(_("It depends on “{needs}”, which is not canon. Decide that first.", needs=needs)) from None
    along = [{"ref": ref, "item": outcome.decided[ref].data()} for ref in list(outcome.along)[:_LISTED]]
    return {"along": along, "count": len(outcome.along), "renamed": len(outcome.renamed)}


@routes.posts("/confirm")
def confirm(book: Book, asked: SomeProposals) -> Json:
    with book.lock():
        _check_unchanged(book, asked)
        decide_proposals(book, list(asked.items), asked.why, drop=asked.drop)
        return {"undoable": last_decision(book)}


def _check_unchanged(book: Book, asked: SomeProposals) -> None:
    """A flag is part of what is hashed, so an audit that has ended meanwhile is heeded."""
    now = {row["ref"]: row["seen"] for row in rows_of(proposed(book, list(asked.items)))}
    if any(now.get(ref) != seen for ref, seen in asked.items.items()):
        raise stale(_("A proposal has changed, or was decided."))


class Undoing(Closed):
    id: str


@routes.posts("/confirm/undo")
def undo(book: Book, asked: Undoing) -> None:
    with book.lock():
        if (latest := latest_undoable(book)) and latest.id != asked.id:
            raise stale(_("That is no longer the latest decision."))
        undo_latest(book)


class AllProposals(ConfirmOrDrop):
    seen: str


@routes.posts("/extracted")
def confirm_all(book: Book, asked: AllProposals) -> Json:
    with book.lock():
        if asked.seen != _everything(book, chapters := extracted_chapters(book)) or not chapters:
            raise stale(_("What was extracted has changed."))
        outcome = decide_proposals(book, [f"{chapters[0]}-{chapters[-1]}"], asked.why, drop=asked.drop)
        return {"undoable": last_decision(book), "held": len(outcome.held)}
