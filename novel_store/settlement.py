"""Settlement: one atomic write commits a chapter, and everything after it is a projection of that record."""

from novel_store.approval import approved_delta
from novel_store.chapter import Chapter
from novel_store.files import to_json
from novel_store.gates import check_gates
from schemas.base import digest, now
from schemas.errors import InkgateError
from schemas.settlement import Settlement
from schemas.steps import Settled


def settle(chapter: Chapter) -> None:
    """The caller has held the book's lock since loading the chapter."""
    check_gates(chapter)
    progress, version = chapter.progress, chapter.progress.current
    approval = version.approval
    assert progress.frozen and version.strict and version.independent and version.delta, "the gates were checked"
    reviewed = {version.strict.text_sha256, version.independent.text_sha256}
    if not approval or {approval.seen, *reviewed} != {version.text} or approval.seen_delta != version.delta.sha256:
        raise InkgateError(
            f"This exact text of chapter {chapter.number} has not been reviewed and approved.",
            f"第 {chapter.number} 章的这一稿尚未经过审读和批准。",
            next_command=f"inkgate show {chapter.number}",
        )
    delta, unconfirmed = approved_delta(version.delta, approval)
    record = Settlement(
        chapter=chapter.number,
        run_id=progress.run,
        settled_at=now(),
        title=chapter.stored(version.text).title,
        text_sha256=version.text,
        contract_sha256=digest(progress.frozen.contract.data()),
        reviews=[version.strict.review_id, version.independent.review_id],
        approval=approval,
        delta=delta,
        skipped=[item for item in version.delta.items if item.id in approval.skip],
        unconfirmed=unconfirmed,
        dismissed=[f.complaint for f, waiver in progress.waived if f.complaint and waiver.resolution == "dismiss"],
    )
    chapter.book.writer("S6", chapter.number).write(chapter.paths.settlement, to_json(record.data()))
    finish_settlement(chapter)


def committed(chapter: Chapter) -> bool:
    """Whether this run's record has been written, and its projection not finished."""
    if chapter.progress.outcome is not None or not chapter.book.has(chapter.paths.settlement):
        return False
    return chapter.book.settlement(chapter.number).run_id == chapter.progress.run


def finish_settlement(chapter: Chapter) -> None:
    from novel_store.projections import project_settlement  # Every reader imports this module; few need this.

    project_settlement(chapter, chapter.book.settlement(chapter.number))
    chapter.record(Settled())
