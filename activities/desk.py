"""What a stage works with: the chapter as it stands, the frozen context, and a way to call models."""

from dataclasses import dataclass

from activities.llm.caller import Caller
from activities.prompts.library import prompt_for
from novel_store.chapter import Chapter
from novel_store.progress import Progress
from novel_store.prose import Prose
from schemas.calls import Prompt
from schemas.context import Audience, Limits
from schemas.findings import Finding, Report
from schemas.stages import Stage
from schemas.steps import Frozen


@dataclass(frozen=True)
class Desk:
    chapter: Chapter
    caller: Caller
    stage: Stage
    attempt: int

    @property
    def progress(self) -> Progress:
        return self.chapter.progress

    @property
    def frozen(self) -> Frozen:
        assert self.progress.frozen, "only stages after S0 ask for it"
        return self.progress.frozen

    @property
    def limits(self) -> Limits:
        return self.frozen.package.limits

    def prose(self) -> Prose:
        return self.chapter.stored(self.progress.current.text)

    def prompt(self, job: str, audience: Audience, prose: Prose | None, **values: object) -> Prompt:
        frozen = self.frozen
        number = self.chapter.number
        return prompt_for(
            job, frozen.package, audience, chapter=number, contract=frozen.contract, prose=prose, **values
        )

    def report(
        self, prose: Prose, reviewers: list[str], findings: list[Finding], metrics: dict[str, int | float | str]
    ) -> Report:
        """File findings under numbers that are unique in the chapter, the blocking ones first."""
        ordered = sorted(findings, key=lambda finding: not finding.blocking)
        first = self.progress.findings_raised + 1
        return Report(
            review_id=f"{self.progress.run}-{self.stage}-{self.attempt}",
            text_sha256=prose.sha256,
            reviewers=reviewers,
            findings=[finding.model_copy(update={"id": f"F{n}"}) for n, finding in enumerate(ordered, first)],
            metrics=metrics,
        )
