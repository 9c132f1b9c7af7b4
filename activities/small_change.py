"""A small change to a text that has been checked: what its reviewers read, and what stands from last time."""

from dataclasses import dataclass
from functools import cached_property

from activities.context.evidence import queries_kept
from activities.context.surroundings import Surroundings, surroundings
from manuscripts.prose import Passage, Prose, estimate_tokens
from manuscripts.wording import TextChange
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.progress import Version
from novel_store.settlement.carrying import change_of, substance
from novel_store.story.search_terms import runs
from schemas.delta import Delta
from schemas.findings import Finding, Query
from schemas.stages import Stage

_LARGEST_SHARE = 0.5
"""Of the chapter, in the paragraphs that were written or taken out."""
_MOST_QUERIES = 30
_QUESTION_LENGTH = 24
_TOKENS_A_SENTENCE, _LEAST_EVIDENCE = 350, 700


@dataclass(frozen=True)
class SmallChange:
    last: Version
    """The version that the stage read last."""
    before: Prose
    after: Prose
    findings: list[Finding]
    """What the stage's models found in that version."""
    undecided: list[Finding]
    """Those of them that block, which are read again."""

    @cached_property
    def changed(self) -> list[int]:
        return sorted(self.after.changed_since(self.before))

    @cached_property
    def new_sentences(self) -> list[Passage]:
        return _only_in(self.after, self.before)

    @cached_property
    def old_sentences(self) -> list[Passage]:
        return _only_in(self.before, self.after)

    @cached_property
    def to_read(self) -> list[int]:
        spans = (self._wording.follow(finding.span) for finding in self.undecided if finding.span)
        return sorted({*self.changed, *(span.paragraph for span in spans if span)})

    @cached_property
    def shown(self) -> Surroundings:
        quoted = [finding.against.quote for finding in self.undecided if finding.against]
        about = [each.text for each in (*self.new_sentences, *self.old_sentences)]
        return surroundings(self.after, self.to_read, "\n".join(about + quoted))

    @property
    def evidence_room(self) -> int:
        """In tokens. It grows with the change, but not past the size of the chapter itself."""
        wanted = _TOKENS_A_SENTENCE * len(self.new_sentences)
        return max(_LEAST_EVIDENCE, min(wanted, estimate_tokens(self.after.body)))

    @property
    def delta(self) -> Delta:
        assert self.last.delta, "only a text that has been read is compared with"
        return self.last.delta

    @cached_property
    def _wording(self) -> TextChange:
        return change_of(self.before, self.after, self.delta)

    def recorded(self) -> list[dict[str, object]]:
        """What the archivist had made of the paragraphs that have changed."""
        kept = set(self._wording.kept_paragraphs.values())
        items = (item for item in self.delta.items if item.span and item.span.paragraph not in kept)
        return [{name: value for name, value in substance(item).items() if value} for item in items]

    def queries(self) -> list[Query]:
        """Each new sentence is looked up by its own words, which takes no model."""
        new = [
            Query(paragraph=each.paragraph, question=each.text[:_QUESTION_LENGTH], words=words)
            for each in self.new_sentences[:_MOST_QUERIES]
            if (words := [han or word for han, word in runs(each.text)])
        ]
        return queries_kept(self.last.queries, self.before, self.after) + new

    def with_standing(self, found: list[Finding]) -> list[Finding]:
        """A remark on a sentence that has not changed still stands."""
        spans = ((f, self._wording.follow(f.span)) for f in self.findings if f.span and f not in self.undecided)
        standing = [finding.model_copy(update={"span": span}) for finding, span in spans if span]
        return found + [finding for finding in standing if not any(map(finding.same_as, found))]


def small_change(chapter: Chapter, stage: Stage) -> SmallChange | None:
    """None if the stage must read the whole chapter."""
    progress = chapter.progress
    if not (last := progress.last_read.get("S5" if stage == "S5b" else stage)):
        return None
    before, after = chapter.stored(last.text), chapter.stored(progress.current.text)
    report = last.strict if stage == "S4" else last.independent
    findings = [finding for finding in report.findings if finding.raised_by != "code"] if report else []
    undecided = [finding for finding in findings if finding.blocking and not progress.waiver(finding)]
    # Whether something is still missing can be told only from the whole.
    is_local = all(finding.span for finding in undecided)
    is_small = max(_share_only_in(before, after), _share_only_in(after, before)) <= _LARGEST_SHARE
    return SmallChange(last, before, after, findings, undecided) if is_local and is_small else None


def _only_in(prose: Prose, other: Prose) -> list[Passage]:
    known = {sentence.text for sentence in other.sentences}
    return [sentence for sentence in prose.sentences if sentence.text not in known]


def _share_only_in(prose: Prose, other: Prose) -> float:
    changed = prose.changed_since(other)
    return sum(len(each.text) for each in prose.paragraphs if each.paragraph in changed) / max(1, len(prose.body))
