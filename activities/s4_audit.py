"""S4: the checks in code again, with the archivist and the auditor side by side."""

from activities.archiving import delta_from, extract, unlocated
from activities.checks.limits import LANGUAGE_RULE
from activities.checks.quick import measure, quick_check
from activities.desk import Desk
from activities.llm.caller import side_by_side
from activities.reviewing import Review
from novel_store.progress import EMPTY_RULE
from novel_store.prose import Prose
from schemas.delta import Delta
from schemas.findings import Finding
from schemas.replies import JointAudit
from schemas.steps import Audited


async def audit(desk: Desk) -> Audited:
    prose = desk.prose()
    findings, metrics = quick_check(prose, desk.limits), measure(prose, desk.limits)
    hopeless = (f for f in findings if f.rule in (EMPTY_RULE, LANGUAGE_RULE) and f.needs_redraft)
    if not all(desk.progress.waiver(finding) for finding in hopeless):
        return Audited(report=desk.report(prose, [], findings, metrics), delta=None)
    delta, judged = await (_jointly if desk.frozen.pipeline.joint_audit else _apart)(desk, prose)
    return Audited(report=desk.report(prose, ["auditor"], findings + judged, metrics), delta=delta)


async def _apart(desk: Desk, prose: Prose) -> tuple[Delta, list[Finding]]:
    results: list[Delta | list[Finding]]
    results = await side_by_side(extract(desk, prose), Review(desk, "auditor", prose).run("auditor", "auditor"))
    delta, findings = results
    assert isinstance(delta, Delta) and isinstance(findings, list)
    return delta, findings


async def _jointly(desk: Desk, prose: Prose) -> tuple[Delta, list[Finding]]:
    review = Review(desk, "auditor", prose)
    answers = await desk.caller.answers(
        "auditor",
        "auditor",
        review.prompt("joint_auditor"),
        JointAudit,
        max_tokens=7000,
        misquotes=lambda answer: unlocated(answer, prose) + review.misquotes(answer),
    )
    return delta_from(answers[-1], prose), review.findings(answers)
