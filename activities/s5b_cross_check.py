"""S5b: match the two reports, and put what only S5 would block to a fresh auditor."""

from activities.checks.claims import matches
from activities.checks.quotes import locate
from activities.desk import Desk
from activities.llm.caller import Misquote, side_by_side
from activities.reviewing import misquote
from novel_store.prose import Prose
from schemas.findings import CrossCheck, Finding, Ruling
from schemas.replies import Verdict
from schemas.steps import CrossChecked


async def cross_check(desk: Desk) -> CrossChecked:
    version, prose = desk.progress.current, desk.prose()
    assert version.strict and version.independent, "S5b is due only after both"
    # Whatever S4 would block has been repaired or waived by now, so each of these is a disagreement.
    contested = [f for f in version.independent.findings if f.blocking and f.verified and not desk.progress.waiver(f)]
    if desk.chapter.book.settings().review.disagreements == "author":
        rulings = [Ruling(finding=finding.id, verdict="referred") for finding in contested]
    else:
        rulings = await side_by_side(*(_rule(desk, prose, finding, n) for n, finding in enumerate(contested, 1)))
    pairs = matches(version.strict.findings, version.independent.findings)
    return CrossChecked(cross=CrossCheck(matches=[(left.id, right.id) for left, right in pairs], rulings=rulings))


async def _rule(desk: Desk, prose: Prose, finding: Finding, number: int) -> Ruling:
    def misquotes(verdict: Verdict) -> list[Misquote]:
        lost = verdict.quote.strip() and not locate(prose, verdict.paragraph, verdict.quote)
        return [misquote(prose, verdict.quote)] if lost else []

    prompt = desk.prompt("arbiter", "others", prose, complaint=finding)
    answers = await desk.caller.answers(
        "auditor", f"arbiter{number}", prompt, Verdict, max_tokens=1000, misquotes=misquotes
    )
    verdict = answers[-1]
    return Ruling(
        finding=finding.id,
        # A verdict that rests on words which are not there triggers no repair: the author hears it instead.
        verdict="upheld" if verdict.upheld and not misquotes(verdict) else "disputed",
        reason=verdict.reason,
        span=locate(prose, verdict.paragraph, verdict.quote),
    )
