"""S5: independent reviews of the same text. They get the passages that S4 looked up, and none of its findings."""

from activities.attempt import Attempt
from activities.reviewing import Review
from schemas.findings import Finding
from schemas.steps import Reviewed


async def call(attempt: Attempt, reviewer: str) -> list[Finding]:
    focus = "whole" if reviewer == "reviewer" else reviewer
    review = Review(attempt, reviewer, attempt.prose(), attempt.evidence(attempt.progress.current.queries, "reviewer"))
    if attempt.change:  # One reviewer is enough for it, in any mode.
        is_first = reviewer == attempt.frozen.pipeline.s5_calls[0]
        return await review.run("reviewer", "change_reviewer") if is_first else []
    return await review.run("reviewer", "reviewer", focus=focus)


def verdict(attempt: Attempt, reviews: dict[str, list[Finding]]) -> Reviewed:
    findings = [finding for found in reviews.values() for finding in found]
    findings = attempt.change.with_standing(findings) if attempt.change else findings
    return Reviewed(report=attempt.report(attempt.prose(), list(reviews), findings, {}))
