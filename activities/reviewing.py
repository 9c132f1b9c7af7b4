"""One review by one role: asked in a fresh context, and located in the text."""

from dataclasses import dataclass
from typing import TypeVar

from activities.attempt import Attempt
from activities.checks.claims import finding_from, merged
from activities.checks.quotes import nearest
from activities.llm.caller import Misquote
from manuscripts.prose import Prose
from schemas.calls import Prompt
from schemas.findings import Finding
from schemas.replies import Claims
from schemas.stages import Role

C = TypeVar("C", bound=Claims)


@dataclass(frozen=True)
class Recheck:
    """What a reviewer is told about a text that has been repaired since it last read it."""

    changed: list[int]
    earlier: list[Finding]


def misquote(prose: Prose, claimed: str) -> Misquote:
    near = nearest(prose, claimed)
    return Misquote(claimed, near.paragraph, near.text) if near else Misquote(claimed)


class Review:
    def __init__(self, attempt: Attempt, reviewer: str, prose: Prose) -> None:
        self._attempt = attempt
        self._reviewer = reviewer
        self._prose = prose
        frozen = attempt.frozen
        shown = [*frozen.package.shown_to("others"), *attempt.about_the_text]
        self._citable = frozen.contract.lines() | {source.label: source.text for source in shown}
        self._evidence = {source.label: source.evidence for source in shown}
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
        return self._attempt.prompt(job, "others", self._prose, recheck=self._recheck, **values)

    def misquotes(self, answer: Claims) -> list[Misquote]:
        unverified = (finding for finding in self._located(answer) if not finding.verified)
        return [misquote(self._prose, f.claimed_quote) if f.claimed_quote else Misquote(f.issue) for f in unverified]

    def findings(self, answers: list[C]) -> list[Finding]:
        findings = self._located(answers[-1])
        return merged(self._located(answers[0]), findings) if len(answers) > 1 else findings

    def _located(self, answer: Claims) -> list[Finding]:
        findings = [finding_from(claim, self._reviewer, self._prose, self._citable) for claim in answer.findings]
        for finding in findings:
            finding.against = self._evidence.get(finding.cites.label) if finding.cites else None
        return findings
