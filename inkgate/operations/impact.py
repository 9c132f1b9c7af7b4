"""What a change to a settled chapter breaks, before the author commits to it and after."""

from dataclasses import dataclass
from typing import Literal

from novel_store.book.folder import Book
from novel_store.rewrites.adoption import awaits_sync, record_of_edit
from novel_store.settlement.approval import approved
from novel_store.settlement.broken_passages import open_findings, resolve_command
from novel_store.settlement.impact import impact_of
from novel_store.settlement.open_chapters import load_chapter
from novel_store.settlement.standing import last_approved, standing_record
from schemas.decision import Decision
from schemas.delta import Delta
from schemas.errors import InkgateError
from schemas.impact import Impact
from schemas.words import _


@dataclass(frozen=True)
class Reach:
    chapter: int
    change: Literal["proposed", "edited", "settled", "removed", "none"]
    """With `none`, the findings are all that later chapters rely on, and so all that a rewrite could break."""
    findings: list[Impact]
    next: str


def reach_of(book: Book, number: int, last: int | None = None) -> Reach:
    """With `last`, no later chapter is searched."""
    standing = [finding for finding in open_findings(book) if finding.against.chapter == number]
    lost = any(finding.against.removed for finding in standing)
    if lost and not (
        book.is_settled(number) and (awaits_sync(book, number) or load_chapter(book, number).progress.reopened)
    ):
        return Reach(number, "removed", standing, resolve_command(standing[0]))
    if not book.is_settled(number):
        raise InkgateError(
            _(
                "Chapter {number} is not settled. `approve {number} --dry-run` shows what a change to it would reach.",
                number=number,
            )
        )
    chapter, record = load_chapter(book, number), standing_record(book, number)
    version, old = chapter.progress.version, last_approved(record)
    if chapter.progress.reopened and version and version.delta:
        proposed = approved(chapter, Decision(kind="approve", by="-")).delta
        return Reach(number, "proposed", impact_of(book, number, old, proposed, last), f"inkgate show {number}")
    if record.unread or awaits_sync(book, number):
        left = record_of_edit(book, number).delta
        return Reach(number, "edited", impact_of(book, number, old, left, last), "inkgate sync")
    if record.replaces:
        return Reach(number, "settled", standing, resolve_command(standing[0]) if standing else "inkgate status")
    return Reach(number, "none", impact_of(book, number, old, Delta(), last), f"inkgate retry S0 {number}")
