"""S5b: match the two reports, and put what only S5 would block to a fresh auditor."""

from activities.attempt import Attempt
from activities.checks.claims import matches
from activities.checks.quotes import locate
from activities.llm.caller import Misquote
from activities.reviewing import misquote
from schemas.findings import CrossCheck, Ruling
from schemas.replies import Verdict
from schemas.steps import CrossChecked


def verdict(attempt: Attempt, ruled: dict[str, Ruling]) -> CrossChecked:
    version, rulings = attempt.progress.current, {ruling.finding: ruling for ruling in ruled.values()}
    assert version.strict and version.independent, "S5b is due only after both"
    pairs = [(left.id, right.id) for left, right in matches(version.strict.findings, version.independent.findings)]
    heard = [rulings.get(f.id) or Ruling(finding=f.id, verdict="referred") for f in attempt.progress.contested()]
    return CrossChecked(cross=CrossCheck(matches=pairs, rulings=heard))


async def call(attempt: Attempt, arbiter: str) -> Ruling:
    """`arbiter2` rules on the second finding that is contested."""
    prose, finding = attempt.prose(), attempt.progress.contested()[int(arbiter.removeprefix("arbiter")) - 1]

    def misquotes(answer: Verdict) -> list[Misquote]:
        lost = answer.quote.strip() and not locate(prose, answer.paragraph, answer.quote)
        return [misquote(prose, answer.quote)] if lost else []

    evidence = attempt.evidence(attempt.progress.current.queries, "auditor")
    prompt = attempt.prompt("arbiter", "others", prose, complaint=finding, evidence=evidence)
    answers = await attempt.caller.answers("auditor", arbiter, prompt, Verdict, max_tokens=1000, misquotes=misquotes)
    answer = answers[-1]
    return Ruling(
        finding=finding.id,
        # A verdict that rests on words which are not there triggers no repair: the author hears it instead.
        verdict="upheld" if answer.upheld and not misquotes(answer) else "disputed",
        reason=answer.reason,
        span=locate(prose, answer.paragraph, answer.quote),
    )
