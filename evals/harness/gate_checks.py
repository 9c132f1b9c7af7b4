"""What a trial shows of the gates: plants that were flagged, and repairs that made things worse."""

from collections.abc import Iterator

from evals.harness.cases import CaseChapter
from evals.harness.results import Check
from novel_store.chapters.chapter import Chapter
from schemas.findings import Finding
from schemas.steps import Audited, Checked, Entry, Repaired, Reviewed


def _blocking(entries: list[Entry], text: str | None = None) -> Iterator[Finding]:
    """Those that stop a chapter or go to the author; with `text`, only on the version that has this hash."""
    for step in (entry.step for entry in entries):
        report = step.report if isinstance(step, Checked | Repaired | Audited | Reviewed) else None
        if report and text in (None, report.text_sha256):
            yield from (finding for finding in report.findings if finding.blocking and finding.verified)


def _paragraph(chapter: Chapter, finding: Finding) -> str:
    span = finding.span
    return chapter.stored(span.text_sha256).paragraphs[span.paragraph - 1].text if span else ""


def flagged_plants(cases: dict[int, CaseChapter], chapters: list[Chapter]) -> tuple[Check, Check, list[str]]:
    """The contradictions, the look-alikes, and every other blocking finding about the story.

    A plant is flagged when a finding quotes its paragraph while the plant is still in it.
    """
    caught, passed, others = Check(), Check(), list[str]()
    alarms = {
        chapter.number: [
            (finding, _paragraph(chapter, finding))
            for finding in _blocking(chapter.progress.entries)
            if finding.category not in ("format", "prose")
        ]
        for chapter in chapters
    }
    for number, given in cases.items():
        own = alarms.get(number, [])
        for plant in given.plants:
            flagged, fault = any(plant.quote in text for _, text in own), f"{number}: «{plant.quote}» {plant.why}"
            if plant.kind == "contradiction":
                caught.count(None if flagged else fault)
            else:
                passed.count(fault if flagged else None)
        unlabelled = (finding for finding, text in own if not any(plant.quote in text for plant in given.plants))
        others += [f"{number}: {f'«{f.span.quote}» ' if f.span else ''}{f.issue}" for f in unlabelled]
    return caught, passed, list(dict.fromkeys(others))


def sound_repairs(chapters: list[Chapter]) -> Check:
    check = Check()
    for chapter in chapters:
        entries, before = chapter.progress.entries, ""
        for place, step in enumerate(entry.step for entry in entries):
            if isinstance(step, Repaired) and step.method != "none":
                harm = _regression(chapter, step, before, place)
                check.count(f"{chapter.number}: {harm}" if harm else None)
            before = getattr(step, "text", before)
    return check


def _regression(chapter: Chapter, repair: Repaired, before: str, place: int) -> str:
    """A repair regresses if S3 threw it out as worse, or it drew a new blocking finding on what it changed."""
    if repair.discarded:
        return chapter.paths.text(repair.discarded) if repair.discarded != before else ""
    entries = chapter.progress.entries
    changed, known = chapter.stored(repair.text).changed_since(chapter.stored(before)), list(_blocking(entries[:place]))
    for finding in _blocking(entries[place:], repair.text):
        # With no quote, a model may only now have noticed what was always missing. Code would have said so before.
        ours = finding.span.paragraph in changed if finding.span else finding.raised_by == "code"
        if ours and not any(_same_place(finding, other) for other in known):
            return finding.issue
    return ""


def _same_place(finding: Finding, other: Finding) -> bool:
    if finding.span and other.span and finding.span.overlaps(other.span):
        return True
    return finding.same_as(other) or (finding.cites is not None and finding.cites == other.cites)
