"""S5: independent reviews of the same text. They get the passages that S4 looked up, and none of its findings."""

from activities.attempt import Attempt
from activities.reviewing import Review
from schemas.findings import Finding
from schemas.steps import Reviewed


async def call(attempt: Attempt, reviewer: str) -> list[Finding]:
    focus = "whole" if reviewer == "reviewer" else reviewer
    review = Review(attempt, reviewer, attempt.prose(), attempt.evidence(attempt.progress.current.queries, "reviewer"))
    return await review.run("reviewer", "reviewer", focus=focus)


def verdict(attempt: Attempt, reviews: dict[str, list[Finding]]) -> Reviewed:
    findings = [finding for found in reviews.values() for finding in found]
    return Reviewed(report=attempt.report(attempt.prose(), list(reviews), findings, {}))
