"""S2: take in the author's edits, and run the checks that need no model."""

from activities.attempt import Attempt
from activities.checks.quick import measure
from activities.reviewing import Review
from manuscripts.opening import with_heading
from novel_store.chapters.route import may_repair
from schemas.steps import Checked, HandEdited


async def check(attempt: Attempt) -> HandEdited | Checked:
    chapter = attempt.chapter
    if chapter.edited_texts:
        stored = {}
        for path, typed in chapter.edited_texts.items():
            chapter.store(typed)
            stored[path] = chapter.store(with_heading(typed, chapter.number))
        return HandEdited(text=list(stored.values())[-1], draft=stored.get(chapter.paths.draft))
    prose = attempt.prose()
    findings, reviewers = attempt.check(prose), []
    if (
        attempt.frozen.pipeline.self_review
        and may_repair(attempt.progress)
        and not any(f.needs_redraft for f in findings)
    ):
        findings += await Review(attempt, "self", prose).run("writer", "self_review")
        reviewers = ["self"]
    return Checked(report=attempt.report(prose, reviewers, findings, measure(prose, attempt.limits)))
