"""Settlement: one atomic write commits a chapter, and everything after it is a projection of that record."""

from novel_store.approval import approved
from novel_store.chapter import Chapter
from novel_store.gates import check_gates, check_manuscript
from novel_store.grouping import together
from novel_store.past.records import commit, earlier_version
from schemas.base import digest, now
from schemas.delta import TAKEN_FROM
from schemas.errors import InkgateError
from schemas.settlement import Settlement
from schemas.steps import Decided, Settled


def settle(chapter: Chapter) -> None:
    """The caller has held the book's lock since loading the chapter."""
    record = _restored(chapter) if chapter.progress.reopened == "restore" else _approved(chapter)
    commit(chapter.book, record)
    finish_settlement(chapter)


def _restored(chapter: Chapter) -> Settlement:
    check_manuscript(chapter)
    earlier, progress = earlier_version(chapter.book, chapter.number), chapter.progress
    opening = next(entry.step for entry in progress.entries if entry.run == progress.run)
    assert earlier and isinstance(opening, Decided), "a decision is checked before it is recorded"
    chapter.stored(earlier.text_sha256)
    fields = {"origin": "restored", "run_id": progress.run, "settled_at": now(), "approval": opening.decision}
    return earlier.model_copy(update=fields)


def _approved(chapter: Chapter) -> Settlement:
    check_gates(chapter)
    progress, version = chapter.progress, chapter.progress.current
    approval, adopted = version.approval, progress.reopened == "adopt"
    reports = [report for report in (version.strict, version.independent) if report and not adopted]
    assert progress.frozen and version.delta and (adopted or len(reports) == 2), "the gates were checked"
    reviewed = {report.text_sha256 for report in reports}
    if not approval or {approval.seen, *reviewed} != {version.text} or approval.seen_delta != version.delta.sha256:
        raise InkgateError(
            f"This exact text of chapter {chapter.number} has not been reviewed and approved.",
            f"第 {chapter.number} 章的这一稿尚未经过审读和批准。",
            next_command=f"inkgate show {chapter.number}",
        )
    taken = approved(chapter, approval)
    unconfirmed = taken.unconfirmed
    if progress.reopened:
        # What CanonLoom had proposed rests on no reading of the text, so a new reading does not replace it.
        unconfirmed += [
            item for item in chapter.book.settlement(chapter.number).unconfirmed if TAKEN_FROM in item.data()
        ]
    return Settlement(
        chapter=chapter.number,
        origin="adopted" if adopted else "gates",
        run_id=progress.run,
        settled_at=now(),
        title=chapter.stored(version.text).title,
        text_sha256=version.text,
        contract_sha256=digest(progress.frozen.contract.data()),
        reviews=[report.review_id for report in reports],
        approval=approval,
        delta=taken.delta,
        skipped=taken.skipped,
        unconfirmed=unconfirmed,
        dismissed=[f.complaint for f, waiver in progress.waived if f.complaint and waiver.resolution == "dismiss"],
    )


def committed(chapter: Chapter) -> bool:
    """Whether this run's record has been written, and its projection not finished."""
    if chapter.progress.outcome is not None or not chapter.book.has(chapter.paths.settlement):
        return False
    return chapter.book.settlement(chapter.number).run_id == chapter.progress.run


@together()
def finish_settlement(chapter: Chapter) -> None:
    from novel_store.projections import project_settlement  # Every reader imports this module; few need this.

    project_settlement(chapter, chapter.book.settlement(chapter.number))
    chapter.record(Settled())
