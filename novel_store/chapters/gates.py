"""The last check before a text may be approved or settled."""

from novel_store.chapters.artifacts import artifacts
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.route import due
from schemas.errors import InkgateError
from schemas.stages import STAGE_TITLES
from schemas.words import _


def check_unedited(chapter: Chapter) -> None:
    if chapter.contract_edited:
        chapter.read_contract()
    if chapter.stale:
        path = chapter.paths.contract if chapter.contract_edited else chapter.text_path
        raise InkgateError(
            _(
                "{path} has changed since it was reviewed, which voids its reviews. It must be checked again first.",
                path=path,
            ),
            # `review` would read the whole chapter again, however little has changed.
            next_command=f"inkgate {'review' if chapter.contract_edited else 'work'} {chapter.number}",
        )


def check_gates(chapter: Chapter) -> None:
    """Raise unless every gate before the author's has been passed by the very text that is on disk."""
    progress, own, number = chapter.progress, chapter.paths, chapter.number
    check_unedited(chapter)
    if progress.frozen and (pipeline := progress.frozen.pipeline).reduced:
        raise InkgateError(
            _(
                "Chapter {number} was written under an eval's condition, {name}, which leaves out gates. It "
                "cannot be settled until it has passed them all in a real book.",
                number=number,
                name=pipeline.name,
            ),
            next_command=f"inkgate review {number}",
        )
    stage, waiting_for = due(progress)
    if waiting_for in ("finding", "split"):
        first = progress.awaiting_author()[0]
        raise InkgateError(
            _(
                "Chapter {number} has not passed every gate: {id} waits for you to fix, accept or dismiss it. {issue}",
                number=number,
                id=first.id,
                issue=first.issue,
            ),
            next_command=f"inkgate show {number}",
        )
    if stage != "S6":
        title = STAGE_TITLES[stage]
        raise InkgateError(
            _("Chapter {number} has not passed every gate: it stands at {title}.", number=number, title=title),
            next_command=f"inkgate show {number}" if waiting_for else "inkgate continue",
        )
    expected = artifacts(progress, own, with_context=False)
    reports = [own.review(kind) for kind in ("strict", "independent", "cross-validation")]
    for path in (own.revised, own.proposal, *([] if progress.reopened == "adopt" else reports)):
        if chapter.read_artifact(path) != expected[path]:
            raise InkgateError(
                _(
                    "{path} is missing, or is not what the gates produced. Editing it decides nothing: use "
                    "`resolve` for a finding, and `approve --edit` for a state change. `repair` puts the file "
                    "back.",
                    path=path,
                ),
                next_command="inkgate repair",
            )
    check_manuscript(chapter, progress.current.text)
    _check_votes(chapter)


def _check_votes(chapter: Chapter) -> None:
    required = chapter.book.settings().review.votes if chapter.needs_votes else 0
    if required and (count := chapter.votes_in_favour()) < required:
        raise InkgateError(
            _(
                "Chapter {number} has {count} of the {required} votes in favour that you require. Wait for them, or "
                "require fewer.",
                number=chapter.number,
                count=count,
                required=required,
            ),
            next_command="inkgate votes",
        )


def check_manuscript(chapter: Chapter, *wanted: str) -> None:
    """A manuscript is replaced only if it is the settled text, which is kept."""
    book, path = chapter.book, chapter.paths.manuscript
    settled = book.settlement(chapter.number).text_sha256 if book.is_settled(chapter.number) else None
    if not book.has(path) or book.prose(path).sha256 in (settled, *wanted):
        return
    if settled:
        raise InkgateError(
            _("{path} has an edit of yours that has not been taken in.", path=path), next_command="inkgate sync"
        )
    raise InkgateError(
        _("{path} already holds another text, which will not be overwritten. Move it away first.", path=path)
    )
