"""What a trial shows of the engine: artifacts that are whole, writes inside their boundaries, and true quotes."""

import re
from collections.abc import Iterator
from contextlib import suppress

from evals.harness.results import Check
from evals.harness.trace import GIVING, Event, Trace
from evals.harness.trial import Trial
from novel_store.book.boundaries import BoundaryError, Writer, boundary
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.calls.log import calls_of
from novel_store.chapters.artifacts import artifacts
from novel_store.chapters.chapter import Chapter
from schemas.errors import InkgateError
from schemas.findings import Span
from schemas.stages import STAGES
from schemas.steps import Audited, Checked, Reviewed

_STEP = re.compile(r"runs/chapter-(\d+)/[^/]+/steps/\d+-([\w-]+)\.json")
_RECORD = re.compile(r"(?:runs/[^/]+/[^/]+/(?:steps|calls)|runs/shared|memory/archive)/.*")
_REVIEWS = ("quick", "repair", "strict", "independent", "cross-validation")


def complete_artifacts(trial: Trial, chapters: dict[int, Chapter | None]) -> Check:
    """Every file that a finished chapter leaves must be there, and hold what its journal says."""
    check, book = Check(), trial.book
    given = [number for number, chapter in trial.chapters().items() if chapter.draft]
    for number, chapter in chapters.items():
        own = chapter_paths(number)
        needed = [own.contract, own.selection, own.context, own.draft, own.revised, own.proposal, own.handoff]
        stages = [stage for stage in STAGES[1:-1] if not (stage == "S1" and number in given)]
        needed += [*map(own.review, _REVIEWS), *map(own.trace, stages)]
        needed += [] if trial.pipeline.reduced else [own.approval, own.manuscript, own.settlement, own.trace("S6")]
        wanted = artifacts(chapter.progress, own) if chapter else {}
        wanted[own.manuscript] = wanted.get(own.revised)
        if chapter and (run := chapter.progress.run):
            needed.append(f"{own.run(run)}/manifest.json")
            needed += [f"{own.run(run)}/calls/{call.key}.prompt.md" for call in calls_of(book, number, [run])]
        for path in dict.fromkeys(needed):
            found = chapter.read_artifact(path) if chapter else None
            check.count(None if found is not None and found == wanted.get(path, found) else path)
    return check


def writes_in_bounds(book: Book, trace: Trace) -> Check:
    """Each changed file must belong to a step that was taken meanwhile, and no record may be rewritten."""
    check = Check(all_or_nothing=True)
    for event in trace.events:
        bounds = Writer(book.root, "eval", _allowed(event))
        for path in (*event.added, *event.changed, *event.removed):
            rewritten = path not in event.added and _RECORD.fullmatch(path)
            try:
                bounds.check(path)
            except BoundaryError:
                check.count(path)
            else:
                check.count(path if rewritten else None)
    return check


def _allowed(event: Event) -> Iterator[str]:
    yield from boundary("call", event.chapter)
    if event.command == GIVING:
        yield from (chapter_paths(event.chapter).contract, chapter_paths(event.chapter).draft)
    for step in filter(None, map(_STEP.fullmatch, event.added)):
        with suppress(KeyError):
            yield from boundary(step[2], int(step[1]))


def located_quotes(chapters: list[Chapter]) -> Check:
    """Each quote that a model gave, for a finding or a state change, is looked up again in the stored text."""
    check = Check()
    for chapter in chapters:
        for span, claimed in _quotes(chapter):
            true = span and _stands(chapter, span)
            check.count(None if true else f"{chapter.number}: «{span.quote if span else claimed}»")
    return check


def _quotes(chapter: Chapter) -> Iterator[tuple[Span | None, str]]:
    for step in (entry.step for entry in chapter.progress.entries):
        if isinstance(step, Checked | Audited | Reviewed):
            for finding in step.report.findings:
                # One about something missing cites the contract, and has no quote to find.
                if finding.raised_by != "code" and (finding.span or not finding.verified):
                    yield finding.span, finding.claimed_quote or finding.issue
        if isinstance(step, Audited) and step.delta:
            yield from ((item.span, item.claimed_quote or "") for item in (*step.delta.items, *step.delta.uses))


def _stands(chapter: Chapter, span: Span) -> bool:
    with suppress(InkgateError):
        return chapter.stored(span.text_sha256).text[span.start : span.end] == span.quote
    return False
