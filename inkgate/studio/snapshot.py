"""What a tab saw. Every decision carries it, and one from a tab that has fallen behind is refused."""

from novel_store.chapters.chapter import Chapter
from novel_store.plans.plan import Plan
from schemas.base import Closed, digest
from schemas.decision import Decision
from schemas.errors import InkgateError
from schemas.words import Words, _, sentences


class Snapshot(Closed):
    seen: str | None
    """The hash of the text or, before there is one, of the options."""
    seen_delta: str | None = None
    seen_files: str | None = None
    """Of the options' own files, which the author may edit by hand."""
    seen_versions: str | None = None
    """Of the versions that a revision offers. While they wait, a decision is about them."""
    settled: bool = False
    """The same text means something else once it is the book's: an edit of it goes into the manuscript."""

    def bind(self, decided: Decision) -> Decision:
        """The workflow checks these again, in case the work moves on while the signal is on its way."""
        seen_delta = self.seen_delta if decided.kind == "approve" else None
        return decided.model_copy(update={"seen": self.seen_versions or self.seen, "seen_delta": seen_delta})


def snapshot_of(work: Chapter | Plan) -> Snapshot:
    book, at, progress = work.book, work.position(), work.progress
    if isinstance(work, Chapter):
        if work.stands_settled:
            text, delta = book.prose(work.paths.manuscript), book.settlement(work.number).delta
            return Snapshot(seen=text.sha256, seen_delta=delta.sha256, settled=True)
        if (path := work.text_path) and book.has(path):
            return Snapshot(
                seen=book.prose(path).sha256,
                seen_delta=None if work.stale else at.seen_delta,
                seen_versions=at.seen if at.waiting_for == "version" else None,
            )
    offered = progress.options.options if progress.options and not progress.selection else []
    files = [book.text(path) for option in offered if book.has(path := work.paths.option(option.option_id))]
    return Snapshot(seen=at.seen, seen_files=digest(files) if files else None)


def check_snapshot(work: Chapter | Plan, saw: Snapshot, *, text_only: bool = False) -> None:
    if (now := snapshot_of(work)) == saw or (text_only and (now.seen, now.settled) == (saw.seen, saw.settled)):
        return
    if now.settled != saw.settled:
        settled, reopened = (
            _("{work} has been settled.", work=work.name),
            _("{work} is being rewritten.", work=work.name),
        )
        raise stale(settled if now.settled else reopened)
    if saw.seen_files or saw.seen_versions:
        raise stale(_("{work}: its options have changed, or one was chosen.", work=work.name))
    if now.seen != saw.seen:
        raise stale(_("{work}: its text has changed.", work=work.name))
    raise stale(_("{work}: its state changes have changed.", work=work.name))


def stale(what: Words) -> InkgateError:
    advice = _(
        "That happened since this page showed it, so nothing was done. Look at it again; what you typed is kept."
    )
    return InkgateError(sentences(what, advice))
