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
from novel_store.extraction.extracted import SUMMARY, extracted_chapters
from schemas.base import Closed, Json, digest
from schemas.words import _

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
    doubtful = list(preview_proposals(book, names).held)
    waiting = proposed(book, names)
    return page | shown | {"rows": rows_of(waiting), "needs_a_look": waiting.needs_a_look, "doubtful": doubtful}


class ConfirmOrDrop(Closed):
    drop: bool = False
    why: Why = ""


class SomeProposals(ConfirmOrDrop):
    items: Annotated[dict[str, str], Field(min_length=1)]
    """The hash of each, by its name."""


@routes.posts("/confirm/preview")
def dry_run(book: Book, asked: SomeProposals) -> Json:
    """What else would go with them."""
    outcome = preview_proposals(book, list(asked.items), drop=asked.drop)
    along = [{"ref": ref, "item": outcome.decided[ref].data()} for ref in list(outcome.along)[:_LISTED]]
    return {"along": along, "count": len(outcome.along), "renamed": len(outcome.renamed)}


@routes.posts("/confirm")
def confirm(book: Book, asked: SomeProposals) -> None:
    with book.lock():
        now = {row["ref"]: row["seen"] for row in rows_of(proposed(book, list(asked.items)))}
        for ref, seen in asked.items.items():
            if now.get(ref) != seen:
                raise stale(_("Proposal {ref} has changed, or was decided.", ref=ref))
        decide_proposals(book, list(asked.items), asked.why, drop=asked.drop)


class AllProposals(ConfirmOrDrop):
    seen: str


@routes.posts("/extracted")
def confirm_all(book: Book, asked: AllProposals) -> None:
    with book.lock():
        if asked.seen != _everything(book, chapters := extracted_chapters(book)) or not chapters:
            raise stale(_("What was extracted has changed."))
        decide_proposals(book, [f"{chapters[0]}-{chapters[-1]}"], asked.why, drop=asked.drop)
