"""S4: the checks in code again, the archivist and the auditor side by side, and the continuity rules on the delta."""

from typing import NamedTuple

from activities.archiving import MAX_TOKENS, Archivist
from activities.attempt import Attempt
from activities.checks.claims import lowered
from activities.checks.quick import measure
from activities.reviewing import Review
from manuscripts.prose import Prose
from novel_store.rewrites.dependence import built_on
from novel_store.settlement.carrying import carried_over, change_of, clear_of, with_decisions
from novel_store.settlement.standing import standing_record
from novel_store.story.passages import settled_text
from novel_store.story.recaps import recaps_due
from novel_store.story.rows import end_of
from novel_store.story.withholding import known_to
from schemas.delta import Delta
from schemas.findings import Finding
from schemas.impact import Reliance
from schemas.replies import JointAudit, SummarisedAudit
from schemas.steps import Audited


class CallResult(NamedTuple):
    """What one of S4's calls made of the text."""

    delta: Delta | None
    findings: list[Finding]


async def call(attempt: Attempt, role: str) -> CallResult:
    prose = attempt.prose()
    if role == "archivist":
        return CallResult(await _extract(attempt, prose), [])
    if attempt.frozen.pipeline.joint_audit:
        return await _jointly(attempt, prose)
    return CallResult(None, await Review(attempt, "auditor", prose).run("auditor", "auditor"))


def verdict(attempt: Attempt, results: dict[str, CallResult]) -> Audited:
    prose, progress = attempt.prose(), attempt.progress
    delta = next((result.delta for result in results.values() if result.delta), Delta())
    if progress.reopened == "adopt":
        delta = _keeping_what_stands(attempt, delta, prose)
        ruled = [lowered(finding) for finding in attempt.check_continuity(delta, prose)]
        return Audited(report=attempt.report(prose, [], ruled, {}), delta=delta)
    findings, metrics = attempt.check(prose), measure(prose, attempt.limits)
    if not progress.is_worth_reading():
        return Audited(report=attempt.report(prose, [], findings, metrics), delta=None)
    delta = _keeping_what_stands(attempt, delta, prose)
    ruled = attempt.check_continuity(delta, prose)
    judged = [finding for result in results.values() for finding in result.findings]
    findings += ruled + [finding for finding in judged if not any(_repeats(finding, rule) for rule in ruled)]
    report = attempt.report(prose, [role for role in results if role == "auditor"], findings, metrics)
    return Audited(report=report, delta=delta, built_on=_built_on(attempt, delta))


def _archivist(attempt: Attempt, prose: Prose) -> Archivist:
    with attempt.story() as state:
        recaps = recaps_due(state, attempt.chapter.number, rewriting=bool(attempt.progress.reopened))
    return Archivist(prose, recaps, keeps_state=attempt.frozen.package.state_mode != "disabled")


async def _extract(attempt: Attempt, prose: Prose) -> Delta:
    archivist = _archivist(attempt, prose)
    return await archivist.extract(
        attempt.caller, attempt.prompt("archivist", "others", prose, **archivist.prompt_values)
    )


def _keeping_what_stands(attempt: Attempt, delta: Delta, prose: Prose) -> Delta:
    """A new reading of an edited text changes only what the edit did, and none of the author's decisions."""
    book, number, progress = attempt.chapter.book, attempt.chapter.number, attempt.progress
    if accepted := progress.accepted:
        change = change_of(attempt.chapter.stored(accepted.text), prose, accepted.delta)
        delta = carried_over(accepted.delta, delta, change, accepted.unread)
    if not progress.reopened:
        return delta
    with attempt.story() as state:
        if progress.from_settled:
            settled = standing_record(book, number)
            change = change_of(settled_text(book, number), prose, settled.delta)
            return with_decisions(settled, delta, change, known_to(state, [*delta.items, *delta.uses]))
        decided = state.query("SELECT ref FROM confirmed WHERE since = ?", (end_of(number),))
    return delta.holding([*clear_of({ref.partition(".")[2] for (ref,) in decided}, delta.items), *delta.uses])


def _built_on(attempt: Attempt, delta: Delta) -> list[Reliance]:
    if not attempt.progress.written_ahead:
        return []
    with attempt.story() as state:
        return built_on(attempt.chapter.book, delta, state, attempt.limits.language)


def _repeats(judged: Finding, ruled: Finding) -> bool:
    """The auditor and a rule have caught the same sentence against the same fact: the author hears it once."""
    if not (judged.span and ruled.span and judged.against and ruled.against and ruled.blocking):
        return False
    if same := judged.span.paragraph == ruled.span.paragraph and judged.against.ref == ruled.against.ref:
        ruled.fix = judged.fix
    return same


async def _jointly(attempt: Attempt, prose: Prose) -> CallResult:
    archivist, review = _archivist(attempt, prose), Review(attempt, "auditor", prose)
    shape: type[SummarisedAudit] = JointAudit if archivist.keeps_state else SummarisedAudit
    answers = await attempt.caller.answers(
        "auditor",
        "auditor",
        review.prompt("joint_auditor", **archivist.prompt_values),
        shape,
        max_tokens=MAX_TOKENS + 2000,
        check=archivist.check,
        misquotes=lambda answer: archivist.misquotes(answer) + review.misquotes(answer),
    )
    return CallResult(archivist.delta(answers[-1]), review.findings(answers))
