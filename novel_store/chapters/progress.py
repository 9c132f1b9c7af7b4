"""A chapter's progress: its journal, replayed. Pure; what to do next is in `route`."""

from dataclasses import dataclass, field, replace
from typing import Literal

from novel_store.chapters.work import WorkProgress
from schemas.contract import Contract, Options
from schemas.decision import VERSION_LETTERS, Decision
from schemas.delta import Delta
from schemas.findings import CrossCheck, Finding, Query, Report
from schemas.impact import Reliance
from schemas.stages import STAGES, Stage
from schemas.steps import (
    Accepted,
    Audited,
    Checked,
    CrossChecked,
    Decided,
    Drafted,
    Entry,
    FellBack,
    Frozen,
    HandEdited,
    Proposed,
    Repaired,
    Reviewed,
    Settled,
)

EMPTY_RULE = "empty"
"""The one finding that the author cannot waive."""
LANGUAGE_RULE = "language"
TAKEN_OVER = "canonloom"
"""The id of a choice that the author made in CanonLoom."""


@dataclass(frozen=True)
class Version:
    """One exact text and the gates that it has passed. A changed text is a new version, with none."""

    text: str
    quick: Report | None = None
    repaired: bool = False
    strict: Report | None = None
    delta: Delta | None = None
    built_on: list[Reliance] = field(default_factory=list)
    queries: list[Query] = field(default_factory=list)
    independent: Report | None = None
    cross: CrossCheck | None = None
    approval: Decision | None = None

    def findings(self) -> list[Finding]:
        reports = (self.strict or self.quick, self.independent)
        return [finding for report in reports if report for finding in report.findings]

    def ruled(self, *verdicts: str) -> list[Finding]:
        ids = {ruling.finding for ruling in self.cross.rulings if ruling.verdict in verdicts} if self.cross else set()
        return [finding for finding in self.findings() if finding.id in ids]

    def before(self, stage: Stage) -> "Version":
        """This text with only the gates that come before `stage`."""
        passed = STAGES[: STAGES.index(stage)]
        return Version(
            self.text,
            quick=self.quick if "S2" in passed else None,
            repaired=self.repaired and "S3" in passed,
            strict=self.strict if "S4" in passed else None,
            delta=self.delta if "S4" in passed else None,
            built_on=self.built_on if "S4" in passed else [],
            queries=self.queries if "S4" in passed else [],
            independent=self.independent if "S5" in passed else None,
            cross=self.cross if "S5b" in passed else None,
        )


@dataclass
class Progress(WorkProgress):
    options: Options | None = None
    contract: Contract | None = None
    frozen: Frozen | None = None

    draft: str | None = None
    revised: str | None = None
    version: Version | None = None
    candidates: list[Version] = field(default_factory=list)
    """Earlier versions in this round of repairs."""
    authors_words: bool = False
    repair: Repaired | None = None
    returns: int = 0
    redrafted: bool = False
    reviews: dict[str, Report] = field(default_factory=dict)
    """Each reviewer's last report, of which it is reminded after a repair."""
    looked_up: Version | None = None
    """The last text that has queries. After a repair, those on its unchanged paragraphs are used again."""
    findings_raised: int = 0
    waived: list[tuple[Finding, Decision]] = field(default_factory=list)
    ordered: list[Finding] = field(default_factory=list)
    """Findings that the author has asked S3 to fix."""
    instructions: dict[str, str] = field(default_factory=dict)
    """By finding, what the author said in asking."""
    notes: list[str] = field(default_factory=list)
    unheeded: list[str] = field(default_factory=list)
    """The notes of the last revision, if the editor changed nothing for them."""
    accepted: Accepted | None = None
    """The text as it was before it was edited."""
    reopened: Literal["rewrite", "adopt", "restore"] | None = None
    """What is being done to a chapter that is already settled."""
    from_settled: bool = False
    """The text is the settled one, changed or not, and no new draft."""
    brought: bool = False
    """The author wrote it and handed it in, so limits of length and style only advise."""
    last_read: dict[Stage, Version] = field(default_factory=dict)
    """What S4 and S5 had read before the author changed it. Of a small change, they read only the change."""
    revision: Decision | None = None
    """The latest, if it named paragraphs."""
    offered: dict[str, str] = field(default_factory=dict)
    """The texts that came of it, by letter, until the author picks one or none."""
    revised_from: str | None = None
    """Once they have picked one, the text that its paragraphs were numbered in."""

    @property
    def written_ahead(self) -> bool:
        return bool(self.frozen and self.frozen.package.ahead)

    @property
    def current(self) -> Version:
        assert self.version, "only stages after S1 ask for the text"
        return self.version

    def findings(self) -> list[Finding]:
        return self.version.findings() if self.version else []

    def finding(self, name: str) -> Finding | None:
        return next((finding for finding in self.findings() if finding.id == name.upper()), None)

    def waiver(self, finding: Finding) -> Decision | None:
        """The author's acceptance or dismissal of this complaint, on this text or an earlier one."""
        return next((decision for earlier, decision in self.waived if earlier.same_as(finding)), None)

    def blockers(self, version: Version) -> list[Finding]:
        """Findings that stop a version: verified, not waived, and if from S5 then upheld."""
        first = version.strict or version.quick
        standing = (first.findings if first else []) + version.ruled("upheld")
        return [finding for finding in standing if finding.blocking and finding.verified and not self.waiver(finding)]

    def splits(self) -> list[Finding]:
        return [finding for finding in self.current.ruled("disputed", "referred") if not self.waiver(finding)]

    def contested(self) -> list[Finding]:
        """What S5 would block. S4's own have been repaired or waived by then, so each is a disagreement."""
        found = self.current.independent.findings if self.current.independent else []
        return [finding for finding in found if finding.blocking and finding.verified and not self.waiver(finding)]

    def is_worth_reading(self) -> bool:
        """No model is paid to read a text that is empty, or in the wrong language."""
        found = self.current.quick.findings if self.current.quick else []
        return all(self.waiver(f) for f in found if f.rule in (EMPTY_RULE, LANGUAGE_RULE) and f.needs_redraft)

    def unverified(self) -> list[Finding]:
        """Findings that would block, had their quotes been found. They hold up settlement, and trigger no repair."""
        return [f for f in self.findings() if f.blocking and not f.verified and not self.waiver(f)]

    def undecided(self, findings: list[Finding]) -> list[Finding]:
        return [finding for finding in findings if finding not in self.ordered]

    def awaiting_author(self) -> list[Finding]:
        """The blocking findings and the splits that have yet to be decided."""
        return self.undecided(self.blockers(self.current) + self.splits() + self.unverified())

    def standing_notes(self) -> set[str]:
        for_the_editor = {*self.notes, *(self.instructions.get(finding.id, "") for finding in self.ordered)}
        return set() if self.outcome == "settled" else super().standing_notes() | for_the_editor - {""}

    def _withdraw(self, note: str) -> None:
        super()._withdraw(note)
        self.notes = [other for other in self.notes if other != note]
        self.instructions = {finding: words for finding, words in self.instructions.items() if words != note}

    def _advance(self, entry: Entry) -> None:
        match step := entry.step:
            case Proposed():
                self.options, self.request = step.options, None
                self.delegated |= bool(step.outlined)
            case Frozen():
                self.last_read = {} if self.frozen else self.last_read  # It was read against another contract.
                self.frozen, self.contract = step, step.contract
                self._rewind("S2")
            case Drafted():
                self.draft, self.revised, self.version = step.text, step.revised, Version(step.revised or step.text)
            case HandEdited():
                self._take_authors_text(step.text, step.draft)
            case Checked():
                self.version = replace(self.current, quick=self._filed(step.report))
            case Repaired(versions=[*texts]):
                self.offered, self.notes = dict(zip(VERSION_LETTERS, texts, strict=False)), []
                self.version = replace(self.current, repaired=True)
            case Repaired():
                self._repair(step)
            case FellBack():
                tried = [*self.candidates, self.current]
                self.version = next(version for version in reversed(tried) if version.text == step.text)
                self.revised, self.candidates = step.text, []
            case Audited():
                read = replace(self.current, delta=step.delta, built_on=step.built_on, queries=step.queries or [])
                self.version = replace(read, strict=self._filed(step.report))
                self.looked_up = self.looked_up if step.queries is None else self.version
            case Reviewed():
                self.version = replace(self.current, independent=self._filed(step.report))
            case CrossChecked():
                self.version = replace(self.current, cross=step.cross)
            case Settled():
                self.outcome, self.reopened = "settled", None

    def _take_authors_text(self, text: str, draft: str | None) -> None:
        self._remember_accepted()
        self._ask_for(None)
        self.reopened = self.reopened and "rewrite"
        self.draft = draft or self.draft
        self.revised = text if self.revised or not draft else None
        self.version, self.authors_words = Version(text), True
        self._rewind("S2")

    def _remember_accepted(self) -> None:
        if not ((version := self.version) and version.delta):
            return
        if self.reopened != "adopt":
            self.last_read["S4"] = version
        if version.independent:
            self.last_read["S5"] = version
        if version.cross and not self.blockers(version):
            self.accepted = Accepted(text=version.text, delta=version.delta)

    def _ask_for(self, revision: Decision | None) -> None:
        """A note about numbered paragraphs lapses when the author changes the text, or asks for something else."""
        self.notes = [] if self.revision else self.notes
        self.revision = revision if revision and revision.paragraphs else None
        self.offered, self.revised_from, self.unheeded = {}, None, []

    def _pick(self, letter: str) -> None:
        """The author has chosen these words, so nothing is repaired unasked."""
        self.revised, self.revised_from, self.authors_words = self.offered[letter], self.current.text, True
        self.version, self.outcome = Version(self.revised), None
        self._rewind("S2")

    def _bring(self, decision: Decision, contract: Contract | None) -> None:
        """With no contract, it is a new version of the text that they handed in before."""
        assert decision.text, "a decision is checked before it is recorded"
        if contract:
            self._rewind("options")
            self.selection, self.contract = decision, contract
        self._take_authors_text(decision.text, decision.text)
        self.outcome, self.halt, self.delegated, self.brought = None, None, False, True

    def _filed(self, report: Report) -> Report:
        self.findings_raised = max([self.findings_raised, *(int(finding.id[1:]) for finding in report.findings)])
        self.reviews |= dict.fromkeys(report.reviewers, report)
        return report

    def _repair(self, step: Repaired) -> None:
        if self.notes:
            self.returns, self.candidates = 0, []
        elif self.current.strict and not self.ordered:
            self.returns += 1
            self.candidates.append(self.current)
        else:
            self.candidates = []
        if step.report:
            self.version = Version(step.text, quick=self._filed(step.report))
        if step.method == "redraft":
            self.redrafted = True
            if step.report:
                self.reviews, self.looked_up, self.last_read = {}, None, {}
        self.version = replace(self.current, repaired=True)
        self.unheeded = [] if step.report else self.notes or self.unheeded
        self.revised, self.repair, self.ordered, self.notes = step.text, step, [], []

    def _decide(self, step: Decided) -> None:
        decision, contract = step.decision, step.contract
        if step.reopens:
            self._reopen(decision, step.reopens, contract)
            self._ask_for(decision)
            self.notes = [*filter(None, [*step.notes, decision.why])] if decision.kind == "revision" else []
            return
        if step.replans:
            self.options = self.request = self.selection = self.contract = None
        match decision.kind:
            case "work" | "resume":
                self._go_on(decision)
                if contract:
                    self.selection, self.contract = decision, contract
            case "check":
                self._bring(decision, contract)
            case "select" if self.offered:
                self._pick(decision.options[0])
            case "reject" | "restore":
                self._turn_down(decision)
            case "cancel":
                self.outcome = "cancelled"
            case "select" | "merge" | "edit":
                self._choose(decision, contract)
            case "resolve":
                self._resolve(decision)
            case "approve":
                self.version = replace(self.current, approval=decision)
            case "revision":
                self._remember_accepted()
                self._ask_for(decision)
                self.reopened = self.reopened and "rewrite"  # What a model writes passes every gate.
                self.notes += filter(None, [*step.notes, decision.why])
                self.version, self.outcome, self.halt = replace(self.current, approval=None), None, None
            case "review" | "retry":
                self._do_again(decision)

    def _do_again(self, decision: Decision) -> None:
        self.outcome, self.halt, self.accepted, self.last_read = None, None, None, {}
        if decision.kind == "review":
            self.frozen = None
        elif decision.stage not in ("S4", "S6"):
            self.reopened = self.reopened and "rewrite"
        self._rewind("S2" if decision.kind == "review" else decision.stage or "options")

    def _turn_down(self, decision: Decision) -> None:
        """A revision's versions, a rewrite, or else the chapter or its options."""
        opened_for_them = self.reopened and not (self.version and self.version.strict)
        if self.offered and decision.kind == "reject" and not (decision.set_aside or opened_for_them):
            self._ask_for(None)
        elif self.reopened:
            self.outcome, self.reopened, self.halt, self.offered = "settled", None, None, {}
        else:
            self._reject(decision)

    def _reopen(self, decision: Decision, settled: Accepted, contract: Contract | None) -> None:
        self.outcome, self.halt, self.delegated = None, None, decision.kind == "work" and decision.delegated
        self.reopened = decision.kind if decision.kind in ("adopt", "restore") else "rewrite"
        if decision.kind == "restore":
            return
        waived, brought = self.waived, self.brought
        self._rewind("options" if decision.stage == "options" else "S0")
        if contract:
            self.selection, self.contract = decision, contract
        if decision.stage not in ("options", "S0", "S1"):
            self.draft = self.revised = settled.text
            self.version, self.accepted = Version(settled.text), None if decision.kind == "retry" else settled
            self.from_settled, self.waived, self.brought = True, waived, brought
            if decision.kind == "revision" and not settled.unread:
                read = Version(settled.text, delta=settled.delta)
                self.last_read = {"S4": read, "S5": read}
            # What the author has approved is not repaired unasked.
            self.authors_words = True

    def _choose(self, decision: Decision, contract: Contract | None) -> None:
        self.outcome, self.halt = None, None
        if decision.kind == "select" and self.options and (option := self.options.get(decision.options[0])):
            contract = option.contract
        if contract:
            self.selection, self.contract = decision, contract
        else:
            self.request = decision

    def _reject(self, decision: Decision) -> None:
        if self.contract:
            self.rejections.append(([self.contract.objective], decision.why))
            self.outcome = "rejected"
        elif self.options:
            self.rejections.append(([option.summary for option in self.options.options], decision.why))
            self.outcome = None
        if decision.set_aside:
            self.outcome = "rejected"
        self.halt, self.delegated = None, False
        self._rewind("options")

    def _resolve(self, decision: Decision) -> None:
        finding = self.finding(decision.finding or "")
        assert finding, "a decision is checked before it is recorded"
        self.outcome = None
        self.ordered = [other for other in self.ordered if other != finding]
        self.waived = [(other, waiver) for other, waiver in self.waived if not other.same_as(finding)]
        if decision.resolution == "fix":
            self.ordered.append(finding)
            self.instructions[finding.id] = decision.why
            self.reopened = self.reopened and "rewrite"  # What a model writes passes every gate.
        else:
            self.waived.append((finding, decision))

    def _rewind(self, stage: Stage) -> None:
        """Forget `stage` and all after it. The journal keeps them."""
        passed = STAGES[: STAGES.index(stage)]
        if "options" not in passed:
            self.options = self.request = self.selection = self.contract = None
        if "S0" not in passed:
            self.frozen = None
        if "S1" not in passed:
            self.draft = self.revised = self.version = self.repair = None
            self.authors_words, self.waived, self.notes, self.accepted = False, [], [], None
            self.from_settled, self.brought, self.last_read = False, False, {}
            self._ask_for(None)
        if "S3" not in passed:
            self.returns, self.redrafted = 0, False
        if stage != "S6":
            self.reviews, self.candidates, self.ordered, self.looked_up = {}, [], [], None
            self.offered = {}
        self.version = self.version.before(stage) if self.version else None


def replay(entries: list[Entry]) -> Progress:
    progress = Progress()
    for entry in entries:
        progress.apply(entry)
    return progress
