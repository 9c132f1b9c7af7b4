"""S2: take in the author's edits, and run the checks that need no model."""

from activities.checks.quick import measure
from activities.desk import Desk
from activities.reviewing import Review
from novel_store.route import may_repair
from schemas.steps import Checked, HandEdited


async def check(desk: Desk) -> HandEdited | Checked:
    chapter = desk.chapter
    if chapter.edited_texts:
        stored = {path: chapter.store(prose) for path, prose in chapter.edited_texts.items()}
        return HandEdited(text=list(stored.values())[-1], draft=stored.get(chapter.paths.draft))
    prose = desk.prose()
    findings, reviewers = desk.check(prose), []
    if desk.frozen.pipeline.self_review and may_repair(desk.progress) and not any(f.needs_redraft for f in findings):
        findings += await Review(desk, "self", prose).run("writer", "self_review")
        reviewers = ["self"]
    return Checked(report=desk.report(prose, reviewers, findings, measure(prose, desk.limits)))
