"""S5: an independent review of the same text. Nothing of S4 is shown to it."""

from activities.desk import Desk
from activities.llm.caller import side_by_side
from activities.reviewing import Review
from schemas.steps import Reviewed


async def review(desk: Desk) -> Reviewed:
    prose = desk.prose()
    names = {focus: "reviewer" if focus == "whole" else focus for focus in desk.frozen.pipeline.reviewers}
    reviews = (Review(desk, name, prose).run("reviewer", "reviewer", focus=focus) for focus, name in names.items())
    findings = [finding for found in await side_by_side(*reviews) for finding in found]
    return Reviewed(report=desk.report(prose, list(names.values()), findings, {}))
