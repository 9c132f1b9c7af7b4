"""S4: the checks in code again, the look-up, the archivist beside the auditor, and the rules on the delta."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from activities.archiving import MAX_TOKENS, Archivist
from activities.attempt import Attempt
from activities.checks.claims import lowered
from activities.checks.quick import measure
from activities.context.evidence import new_paragraphs, queries_kept, worth_a_second_look
from activities.doubting import ask_for_doubts, queries_of
from activities.reviewing import Review
from activities.small_change import SmallChange
from manuscripts.prose import Prose
from novel_store.rewrites.dependence import built_on
from novel_store.settlement.carrying import carried_over, change_of, clear_of, with_decisions
from novel_store.settlement.standing import standing_record
from novel_store.story.passages import settled_text
from novel_store.story.recaps import recaps_due
from novel_store.story.rows import end_of
from novel_store.story.withholding import known_to
from schemas.calls import Prompt
from schemas.delta import Delta
from schemas.findings import Finding, Query
from schemas.impact import Reliance
from schemas.replies import Audit, ChangeAudit, Claims, JointAudit, JointChangeAudit, SummarisedAudit
from schemas.steps import Audited
from schemas.workflow import AUDITOR, DOUBTER, SECOND_LOOK


@dataclass(frozen=True)
class CallResult:
    """What one of S4's calls made of the text."""

    delta: Delta | None = None
    findings: list[Finding] = field(default_factory=list)
    queries: list[Query] = field(default_factory=list)

    @property
    def looks_again(self) -> bool:
        return any(query.second_look for query in self.queries)


async def call(attempt: Attempt, name: str) -> CallResult:
    prose, queries = attempt.prose(), _queries(attempt.answers)
    if name == DOUBTER:
        return CallResult(queries=attempt.change.queries() if attempt.change else await _doubt(attempt, prose))
    if name == AUDITOR:
        return await _audit(attempt, prose, queries)
    if name == SECOND_LOOK:
        return CallResult(findings=await _look_again(attempt, prose, queries))
    # Of a small change, the auditor is the archivist too.
    return CallResult(delta=None if attempt.change else await _extract(attempt, prose))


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
    judged = attempt.change.with_standing(judged) if attempt.change else judged
    findings += ruled + [finding for finding in judged if not any(_repeats(finding, rule) for rule in ruled)]
    report = attempt.report(prose, [role for role in results if role == "auditor"], findings, metrics)
    queries = _queries(results) if DOUBTER in results else None
    return Audited(report=report, delta=delta, built_on=_built_on(attempt, delta), queries=queries)


def _queries(results: dict[str, CallResult]) -> list[Query]:
    return [query for result in results.values() for query in result.queries]


async def _doubt(attempt: Attempt, prose: Prose) -> list[Query]:
    kept, changed = list[Query](), None
    if last := attempt.progress.looked_up:
        before = attempt.chapter.stored(last.text)
        kept, changed = queries_kept(last.queries, before, prose), new_paragraphs(before, prose)
        if not changed:
            return kept
    prompt = partial(attempt.prompt, "doubter", "others", prose)
    return kept + queries_of(await ask_for_doubts(attempt.caller, DOUBTER, prompt, prose, changed))


async def _audit(attempt: Attempt, prose: Prose, queries: list[Query]) -> CallResult:
    review = Review(attempt, AUDITOR, prose, attempt.evidence(queries, "auditor"))
    may_look_again = DOUBTER in attempt.answers
    prompt, delta = partial(review.prompt, may_look_again=may_look_again), None
    answers: Sequence[Audit]
    if attempt.change:
        answers, delta = await _of_the_change(attempt, attempt.change, review, prompt)
    elif attempt.frozen.pipeline.joint_audit:
        answers, delta = await _jointly(attempt, prose, review, prompt)
    else:
        answers = await attempt.caller.answers(
            "auditor", AUDITOR, prompt("auditor"), Audit, misquotes=review.misquotes, unasked=_unasked(attempt)
        )
    more = queries_of(answers[-1].look_again or answers[0].look_again, second_look=True) if may_look_again else []
    found_more = worth_a_second_look(attempt.evidence(queries + more, "auditor"))
    return CallResult(delta, review.findings(answers), more if found_more else [])


def _unasked(attempt: Attempt) -> tuple[str, ...]:
    """Where nothing was looked up, as in a first chapter, there is no looking again."""
    return () if DOUBTER in attempt.answers else ("look_again",)


async def _look_again(attempt: Attempt, prose: Prose, queries: list[Query]) -> list[Finding]:
    if not (first := attempt.answers[AUDITOR]).looks_again:
        return []
    review = Review(attempt, AUDITOR, prose, attempt.evidence(queries, "auditor"))
    prompt = review.prompt("second_look", queries=first.queries, recheck=None)
    answers = await attempt.caller.answers("auditor", SECOND_LOOK, prompt, Claims, misquotes=review.misquotes)
    known = [finding for finding in first.findings if finding.blocking and finding.verified]
    return [finding for finding in review.findings(answers) if not any(map(finding.same_as, known))]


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
    if small := attempt.change:
        delta = carried_over(small.delta, delta, change_of(small.before, prose, small.delta))
    elif accepted := progress.accepted:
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
    one, other = judged.against, ruled.against
    same_sentence = one.paragraph and one.chapter == other.chapter and other.quote in one.quote
    if same := judged.span.paragraph == ruled.span.paragraph and bool(one.ref == other.ref or same_sentence):
        ruled.fix = judged.fix
    return same


async def _jointly(
    attempt: Attempt, prose: Prose, review: Review, prompt: Callable[..., Prompt]
) -> tuple[list[SummarisedAudit], Delta]:
    archivist = _archivist(attempt, prose)
    shape: type[SummarisedAudit] = JointAudit if archivist.keeps_state else SummarisedAudit
    answers = await attempt.caller.answers(
        "auditor",
        "auditor",
        prompt("joint_auditor", **archivist.prompt_values),
        shape,
        max_tokens=MAX_TOKENS + 2000,
        check=archivist.check,
        misquotes=lambda answer: archivist.misquotes(answer) + review.misquotes(answer),
        unasked=_unasked(attempt),
    )
    return answers, archivist.delta(answers[-1])


async def _of_the_change(
    attempt: Attempt, change: SmallChange, review: Review, prompt: Callable[..., Prompt]
) -> tuple[list[ChangeAudit], Delta]:
    archivist = Archivist(change.after, {}, keeps_state=attempt.frozen.package.state_mode != "disabled")
    shape: type[ChangeAudit] = JointChangeAudit if archivist.keeps_state else ChangeAudit
    answers = await attempt.caller.answers(
        "auditor",
        AUDITOR,
        prompt("change_auditor", **archivist.prompt_values),
        shape,
        max_tokens=MAX_TOKENS,
        check=archivist.check,
        misquotes=lambda answer: archivist.misquotes(answer) + review.misquotes(answer),
        unasked=_unasked(attempt),
    )
    old, new = change.delta, archivist.delta(answers[-1])
    # What had no true quote belongs to no paragraph, so this reading cannot have replaced it.
    unplaced = [item for item in old.items if not item.verified]
    delta = old.holding([*new.items, *unplaced, *new.uses])
    return answers, delta.model_copy(update={"summary": new.summary or old.summary})
