"""Settlement: one atomic write commits a chapter, and everything after it is a projection of that record."""

from novel_store.chapters.chapter import Chapter
from novel_store.chapters.gates import check_gates, check_manuscript
from novel_store.disk.grouping import together
from novel_store.settlement.approval import approved
from novel_store.settlement.carrying import change_of, followed, followed_or_unquoted
from novel_store.settlement.projections import project_settlement
from novel_store.settlement.records import commit, earlier_version
from novel_store.settlement.standing import standing_record
from novel_store.story.passages import settled_text
from schemas.base import digest, now
from schemas.delta import TAKEN_FROM
from schemas.errors import InkgateError
from schemas.settlement import Settlement
from schemas.steps import Decided, Settled
from schemas.words import _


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
    return earlier.model_copy(update=fields | {"kept_summaries": earlier.authors_summaries or None})


def _approved(chapter: Chapter) -> Settlement:
    check_gates(chapter)
    progress, version = chapter.progress, chapter.progress.current
    approval, adopted = version.approval, progress.reopened == "adopt"
    reports = [report for report in (version.strict, version.independent) if report and not adopted]
    assert progress.frozen and version.delta and (adopted or len(reports) == 2), "the gates were checked"
    reviewed = {report.text_sha256 for report in reports}
    if not approval or {approval.seen, *reviewed} != {version.text} or approval.seen_delta != version.delta.sha256:
        raise InkgateError(
            _("This exact text of chapter {number} has not been reviewed and approved.", number=chapter.number),
            next_command=f"inkgate show {chapter.number}",
        )
    taken = approved(chapter, approval)
    dismissed = [f.complaint for f, waiver in progress.waived if f.complaint and waiver.resolution == "dismiss"]
    record = Settlement(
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
        unconfirmed=taken.unconfirmed,
        dismissed=dismissed,
    )
    if progress.reopened:
        _keep_decisions(chapter, record)
    return record


def _keep_decisions(chapter: Chapter, record: Settlement) -> None:
    """What the author decided about the version that this one was made from still holds."""
    old = standing_record(chapter.book, chapter.number)
    if not chapter.progress.from_settled:
        # What CanonLoom had proposed rests on no reading of the text, so a new reading does not replace it.
        record.unconfirmed += [item for item in old.unconfirmed if TAKEN_FROM in item.data()]
        return
    change = change_of(settled_text(chapter.book, chapter.number), chapter.stored(record.text_sha256), old.delta)
    record.skipped = [*followed_or_unquoted(old.skipped, change), *record.skipped]
    record.unconfirmed = [*followed(old.unconfirmed, change), *record.unconfirmed]
    record.dismissed = list(dict.fromkeys([*old.dismissed, *record.dismissed]))
    record.kept_summaries = old.authors_summaries or None


@together()
def finish_settlement(chapter: Chapter) -> None:
    project_settlement(chapter, chapter.book.settlement(chapter.number))
    chapter.record(Settled())
