"""One review by one role: asked in a fresh context, and located in the text."""

from collections.abc import Sequence
from dataclasses import dataclass

from activities.attempt import Attempt
from activities.checks.claims import finding_from, merged
from activities.checks.earlier import EarlierText
from activities.checks.quotes import nearest
from activities.context.evidence import LookedUp, passages_of
from activities.llm.caller import Misquote
from manuscripts.prose import Prose
from schemas.calls import Prompt
from schemas.context import NOTE
from schemas.findings import Evidence, Finding
from schemas.replies import Claims
from schemas.stages import Role


@dataclass(frozen=True)
class Recheck:
    """What a reviewer is told about a text that has been repaired since it last read it."""

    changed: list[int]
    earlier: list[Finding]


def misquote(prose: Prose, claimed: str) -> Misquote:
    near = nearest(prose, claimed)
    return Misquote(claimed, near.paragraph, near.text) if near else Misquote(claimed)


def misquote_in(prose: Prose, finding: Finding) -> Misquote:
    """If its own sentence has been found, it is the earlier one that has not."""
    if finding.claimed_quote and not finding.span:
        return misquote(prose, finding.claimed_quote)
    return Misquote(finding.claimed_quote or finding.issue)


class Review:
    def __init__(self, attempt: Attempt, reviewer: str, prose: Prose, evidence: Sequence[LookedUp] = ()) -> None:
        self._attempt = attempt
        self._reviewer = reviewer
        self._prose = prose
        self._evidence = evidence
        frozen = attempt.frozen
        shown = [*frozen.package.shown_to("others"), *attempt.about_the_text]
        self._citable = frozen.contract.lines() | {source.label: source.text for source in shown}
        quotable = [*passages_of(self._evidence), *(source.evidence for source in shown if source.evidence)]
        quotable += (Evidence(ref=s.label, chapter=0, quote=s.text) for s in shown if s.label.startswith(NOTE))
        window = [chapter.number for chapter in frozen.package.window.chapters]
        self._earlier = EarlierText(attempt.chapter.number, prose, attempt.earlier_text, quotable, window)
        self._recheck = None
        if last := attempt.progress.reviews.get(reviewer):
            own = [
                f for f in last.findings if f.raised_by == reviewer and f.blocking and not attempt.progress.waiver(f)
            ]
            self._recheck = Recheck(sorted(prose.changed_since(attempt.chapter.stored(last.text_sha256))), own)

    async def run(self, role: Role, job: str, **values: object) -> list[Finding]:
        prompt = self.prompt(job, **values)
        answers = await self._attempt.caller.answers(role, self._reviewer, prompt, Claims, misquotes=self.misquotes)
        return self.findings(answers)

    def prompt(self, job: str, **values: object) -> Prompt:
        values = {"recheck": self._recheck, "evidence": self._evidence} | values
        return self._attempt.prompt(job, "others", self._prose, **values)

    def misquotes(self, answer: Claims) -> list[Misquote]:
        unverified = (finding for finding in self._located(answer) if not finding.verified)
        return [misquote_in(self._prose, finding) for finding in unverified]

    def findings(self, answers: Sequence[Claims]) -> list[Finding]:
        findings = self._located(answers[-1])
        return merged(self._located(answers[0]), findings) if len(answers) > 1 else findings

    def _located(self, answer: Claims) -> list[Finding]:
        return [finding_from(claim, self._reviewer, self._earlier, self._citable) for claim in answer.findings]
