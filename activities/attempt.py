"""One attempt at a stage: the chapter as it stands, the frozen context, and a way to call models."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from activities.checks.claims import lowered
from activities.checks.quick import quick_check
from activities.checks.voice import BORROWED
from activities.checks.whole_book import check_continuity, echoes
from activities.context.compiler import about_the_text
from activities.context.evidence import LookedUp, evidence_for, evidence_room
from activities.context.surroundings import package_for_passage
from activities.llm.caller import Caller
from activities.prompting import book_prompt
from activities.prompts.library import labelled
from activities.small_change import SmallChange, small_change
from manuscripts.prose import Prose
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.progress import EMPTY_RULE, LANGUAGE_RULE, Progress
from novel_store.settlement.broken_passages import is_allowed
from novel_store.story.ahead import story_before
from novel_store.story.passages import indexed_text
from novel_store.story.state import State
from novel_store.story.window import prose_of
from schemas.calls import Prompt
from schemas.context import Audience, ContextPackage, Limits, Source
from schemas.delta import Delta
from schemas.findings import Finding, Query, Report
from schemas.stages import Role, Stage
from schemas.steps import Frozen

_OF_THE_STORY = ("continuity", "canon", "information", "causal", "reader_promise")
_OF_THE_STYLE = ("prose", "format")


@dataclass(frozen=True)
class Attempt:
    chapter: Chapter
    caller: Caller
    stage: Stage
    number: int
    answers: dict[str, Any] = field(default_factory=dict)
    """What came of the calls that this one follows."""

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

    @cached_property
    def change(self) -> SmallChange | None:
        """If that is all that this stage's reviewers read."""
        return small_change(self.chapter, self.stage)

    @cached_property
    def package(self) -> ContextPackage:
        frozen = self.frozen
        if not self.change:
            return frozen.package
        opens = 1 in self.change.to_read
        return package_for_passage(self.chapter.book, frozen.package, frozen.contract, opens_the_chapter=opens)

    def prose(self) -> Prose:
        return self.chapter.stored(self.progress.current.text)

    def story(self) -> AbstractContextManager[State]:
        """Story state as this chapter finds it."""
        return story_before(self.chapter.book, self.chapter.number)

    def check(self, prose: Prose) -> list[Finding]:
        checks = self.frozen.pipeline.checks
        findings = self.check_text(prose) if "text" in checks else []
        with self.story() as state:
            repeated = echoes(prose, self.limits, state) if "echoes" in checks else []
            return [*findings, *map(self._advising, repeated)]

    def check_text(self, prose: Prose) -> list[Finding]:
        """S2, S4 and S6 each ask, mostly of the same text."""
        key = (quick_check, prose.sha256, self.limits.model_dump_json())
        findings = self.chapter.book.cache.get(key, partial(quick_check, prose, self.limits))
        # The author's own chapter may well be the one that they gave as their sample.
        return [self._advising(each) for each in findings if not (self.progress.brought and each.rule in BORROWED)]

    def _advising(self, finding: Finding) -> Finding:
        """The length and style of the author's own chapter are theirs to judge, if it is a chapter of this book."""
        is_no_chapter = finding.needs_redraft and finding.rule in (EMPTY_RULE, LANGUAGE_RULE)
        if not (self.progress.brought and finding.blocking) or is_no_chapter:
            return finding
        return lowered(finding).model_copy(update={"severity": "ADVISORY"})

    def check_continuity(self, delta: Delta, prose: Prose) -> list[Finding]:
        if (mode := self.frozen.package.state_mode) == "disabled" or "continuity" not in self.frozen.pipeline.checks:
            return []
        with self.story() as state:
            return check_continuity(delta, state, prose, self.limits.language, strict=mode == "required")

    def is_allowed(self, finding: Finding) -> bool:
        """Whether it objects to a passage that a rewrite broke, and that the author has let stand."""
        if not finding.span or finding.category not in _OF_THE_STORY:
            return False
        against = finding.against.chapter if finding.against else 0
        return is_allowed(self.chapter.book, self.chapter.number, finding.span.quote, against)

    @cached_property
    def about_the_text(self) -> list[Source]:
        book, frozen, prose = self.chapter.book, self.frozen, self.prose()
        if change := self.change:
            read = [prose.paragraphs[number - 1].text for number in change.to_read]
            prose = Prose("\n".join(read + [sentence.text for sentence in change.old_sentences]))
        recall = partial(about_the_text, book, self.chapter.number, frozen.contract, self.package, prose)
        return book.cache.get(("about", self.progress.run, self.progress.attempts["S0"], prose.sha256), recall)

    def earlier_text(self, chapter: int) -> Prose:
        """As reviewers were shown it."""
        if shown := next((each for each in self.frozen.package.window.chapters if each.number == chapter), None):
            return prose_of(self.chapter.book, shown)
        with self.story() as state:
            return indexed_text(self.chapter.book, state, chapter)

    def evidence(self, queries: list[Query], role: Role) -> list[LookedUp]:
        """S4, S5 and S5b each ask, with the same queries."""
        book, package = self.chapter.book, self.package
        room = evidence_room(self.frozen.package.budgets["others"], self.caller.room(role))
        if change := self.change:
            queries = [query for query in queries if query.second_look or query.paragraph in change.to_read]
            room = min(room, change.evidence_room)
        if not queries:
            return []

        def look_up() -> list[LookedUp]:
            with self.story() as state:
                return evidence_for(book, state, queries, room, package.window)

        asked = tuple(query.model_dump_json() for query in queries)
        return book.cache.get(("evidence", self.progress.run, self.progress.attempts["S0"], asked, room), look_up)

    def prompt(self, job: str, audience: Audience, prose: Prose | None, **values: object) -> Prompt:
        frozen, number = self.frozen, self.chapter.number
        values["more"] = labelled(self.about_the_text if prose else [])
        return book_prompt(
            self.chapter.book,
            job,
            self.package,
            audience,
            chapter=number,
            contract=frozen.contract,
            prose=self.change.shown if self.change else prose,
            change=self.change,
            **values,
        )

    def report(
        self, prose: Prose, reviewers: list[str], findings: list[Finding], metrics: dict[str, int | float | str]
    ) -> Report:
        """File findings under numbers that are unique in the chapter, the blocking ones first."""
        findings = [lowered(finding) if self.is_allowed(finding) else finding for finding in findings]
        findings = [self._advising(finding) if finding.category in _OF_THE_STYLE else finding for finding in findings]
        ordered = sorted(findings, key=lambda finding: not finding.blocking)
        first = self.progress.findings_raised + 1
        return Report(
            review_id=f"{self.progress.run}-{self.stage}-{self.number}",
            text_sha256=prose.sha256,
            reviewers=reviewers,
            findings=[finding.model_copy(update={"id": f"F{n}"}) for n, finding in enumerate(ordered, first)],
            metrics=metrics,
        )
