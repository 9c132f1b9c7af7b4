"""The last check before a text may be approved or settled."""

from novel_store.chapters.artifacts import artifacts
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.route import due
from schemas.errors import InkgateError
from schemas.stages import STAGE_TITLES


def check_unedited(chapter: Chapter) -> None:
    if chapter.contract_edited:
        chapter.read_contract()
    if chapter.stale:
        path = chapter.paths.contract if chapter.contract_edited else chapter.text_path
        raise InkgateError(
            f"{path} has changed since it was reviewed, which voids its reviews. It must be checked again first.",
            f"{path} 在审读之后有改动，原审读作废，须重新检查。",
            next_command=f"inkgate review {chapter.number}",
        )


def check_gates(chapter: Chapter) -> None:
    """Raise unless every gate before the author's has been passed by the very text that is on disk."""
    progress, own, number = chapter.progress, chapter.paths, chapter.number
    check_unedited(chapter)
    if progress.frozen and (pipeline := progress.frozen.pipeline).reduced:
        raise InkgateError(
            f"Chapter {number} was written under an eval's condition, {pipeline.name}, which leaves out gates. It "
            "cannot be settled until it has passed them all in a real book.",
            f"第 {number} 章是在评测条件 {pipeline.name} 下写的，没有经过全部关卡。"
            "须在真正的书稿里通过各道关卡，才能定稿。",
            next_command=f"inkgate review {number}",
        )
    stage, waiting_for = due(progress)
    if waiting_for in ("finding", "split"):
        first = progress.awaiting_author()[0]
        raise InkgateError(
            f"Chapter {number} has not passed every gate: {first.id} waits for you to fix, accept or dismiss it. "
            f"{first.issue}",
            f"第 {number} 章尚未通过全部关卡：{first.id} 等你裁定（修改、接受或驳回）。{first.issue}",
            next_command=f"inkgate show {number}",
        )
    if stage != "S6":
        title = STAGE_TITLES[stage]
        raise InkgateError(
            f"Chapter {number} has not passed every gate: it stands at {title.en}.",
            f"第 {number} 章尚未通过全部关卡：目前在 {title.zh}。",
            next_command=f"inkgate show {number}" if waiting_for else "inkgate continue",
        )
    expected = artifacts(progress, own, with_context=False)
    reports = [own.review(kind) for kind in ("strict", "independent", "cross-validation")]
    for path in (own.revised, own.proposal, *([] if progress.reopened == "adopt" else reports)):
        if chapter.read_artifact(path) != expected[path]:
            raise InkgateError(
                f"{path} is missing, or is not what the gates produced. Editing it decides nothing: use `resolve` for "
                "a finding, and `approve --edit` for a state change. `repair` puts the file back.",
                f"{path} 丢失，或与关卡的记录不符。直接改它不起作用：裁定问题请用 resolve，"
                "修改状态变更请用 approve --edit。repair 可以还原该文件。",
                next_command="inkgate repair",
            )
    check_manuscript(chapter, progress.current.text)


def check_manuscript(chapter: Chapter, *wanted: str) -> None:
    """A manuscript is replaced only if it is the settled text, which is kept."""
    book, path = chapter.book, chapter.paths.manuscript
    settled = book.settlement(chapter.number).text_sha256 if book.is_settled(chapter.number) else None
    if not book.has(path) or book.prose(path).sha256 in (settled, *wanted):
        return
    if settled:
        raise InkgateError(
            f"{path} has an edit of yours that has not been taken in.",
            f"{path} 有你的改动尚未收入。",
            next_command="inkgate sync",
        )
    raise InkgateError(
        f"{path} already holds another text, which will not be overwritten. Move it away first.",
        f"{path} 已有另一份文字，不会被覆盖。请先把它移走。",
    )
