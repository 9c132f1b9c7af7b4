"""S4: the checks in code again, the archivist and the auditor side by side, and the continuity rules on the delta."""

from activities.archiving import MAX_TOKENS, Archivist
from activities.checks.claims import lowered
from activities.checks.limits import LANGUAGE_RULE
from activities.checks.quick import measure
from activities.desk import Desk
from activities.llm.caller import side_by_side
from activities.reviewing import Review
from novel_store.past.carrying import carried_over, change_of, clear_of, with_decisions
from novel_store.past.dependence import built_on
from novel_store.past.standing import standing_record
from novel_store.progress import EMPTY_RULE
from novel_store.prose import Prose
from novel_store.story.passages import settled_text
from novel_store.story.recaps import recaps_due
from novel_store.story.rows import end_of
from novel_store.story.withholding import known_to
from schemas.delta import Delta
from schemas.findings import Finding
from schemas.impact import Reliance
from schemas.replies import JointAudit, SummarisedAudit
from schemas.steps import Audited


async def audit(desk: Desk) -> Audited:
    prose = desk.prose()
    if desk.progress.reopened == "adopt":
        delta = _keeping_what_stands(desk, await _extract(desk, prose), prose)
        return Audited(
            report=desk.report(prose, [], [lowered(f) for f in desk.check_continuity(delta, prose)], {}), delta=delta
        )
    if not desk.frozen.pipeline.reviewers:
        delta = Delta() if desk.frozen.pipeline.one_prompt else await _extract(desk, prose)
        return Audited(report=desk.report(prose, [], [], {}), delta=delta)
    findings, metrics = desk.check(prose), measure(prose, desk.limits)
    hopeless = (f for f in findings if f.rule in (EMPTY_RULE, LANGUAGE_RULE) and f.needs_redraft)
    if not all(desk.progress.waiver(finding) for finding in hopeless):
        return Audited(report=desk.report(prose, [], findings, metrics), delta=None)
    delta, judged = await (_jointly if desk.frozen.pipeline.joint_audit else _apart)(desk, prose)
    delta = _keeping_what_stands(desk, delta, prose)
    ruled = desk.check_continuity(delta, prose)
    findings += ruled + [finding for finding in judged if not any(_repeats(finding, rule) for rule in ruled)]
    return Audited(
        report=desk.report(prose, ["auditor"], findings, metrics), delta=delta, built_on=_built_on(desk, delta)
    )


def _archivist(desk: Desk, prose: Prose) -> Archivist:
    with desk.story() as state:
        recaps = recaps_due(state, desk.chapter.number, rewriting=bool(desk.progress.reopened))
    return Archivist(prose, recaps, keeps_state=desk.frozen.package.state_mode != "disabled")


async def _extract(desk: Desk, prose: Prose) -> Delta:
    archivist = _archivist(desk, prose)
    return await archivist.extract(desk.caller, desk.prompt("archivist", "others", prose, **archivist.prompt_values))


def _keeping_what_stands(desk: Desk, delta: Delta, prose: Prose) -> Delta:
    """A new reading of an edited text changes only what the edit did, and none of the author's decisions."""
    book, number, progress = desk.chapter.book, desk.chapter.number, desk.progress
    if accepted := progress.accepted:
        change = change_of(desk.chapter.stored(accepted.text), prose, accepted.delta)
        delta = carried_over(accepted.delta, delta, change, accepted.unread)
    if not progress.reopened:
        return delta
    with desk.story() as state:
        if progress.from_settled:
            settled = standing_record(book, number)
            change = change_of(settled_text(book, number), prose, settled.delta)
            return with_decisions(settled, delta, change, known_to(state, [*delta.items, *delta.uses]))
        decided = state.query("SELECT ref FROM confirmed WHERE since = ?", (end_of(number),))
    return delta.holding([*clear_of({ref.partition(".")[2] for (ref,) in decided}, delta.items), *delta.uses])


def _built_on(desk: Desk, delta: Delta) -> list[Reliance]:
    if not desk.progress.written_ahead:
        return []
    with desk.story() as state:
        return built_on(desk.chapter.book, delta, state, desk.limits.language)


def _repeats(judged: Finding, ruled: Finding) -> bool:
    """The auditor and a rule have caught the same sentence against the same fact: the author hears it once."""
    if not (judged.span and ruled.span and judged.against and ruled.against and ruled.blocking):
        return False
    if same := judged.span.paragraph == ruled.span.paragraph and judged.against.ref == ruled.against.ref:
        ruled.fix = judged.fix
    return same


async def _apart(desk: Desk, prose: Prose) -> tuple[Delta, list[Finding]]:
    results: list[Delta | list[Finding]]
    results = await side_by_side(_extract(desk, prose), Review(desk, "auditor", prose).run("auditor", "auditor"))
    delta, findings = results
    assert isinstance(delta, Delta) and isinstance(findings, list)
    return delta, findings


async def _jointly(desk: Desk, prose: Prose) -> tuple[Delta, list[Finding]]:
    archivist, review = _archivist(desk, prose), Review(desk, "auditor", prose)
    shape: type[SummarisedAudit] = JointAudit if archivist.keeps_state else SummarisedAudit
    answers = await desk.caller.answers(
        "auditor",
        "auditor",
        review.prompt("joint_auditor", **archivist.prompt_values),
        shape,
        max_tokens=MAX_TOKENS + 2000,
        check=archivist.check,
        misquotes=lambda answer: archivist.misquotes(answer) + review.misquotes(answer),
    )
    return archivist.delta(answers[-1]), review.findings(answers)
