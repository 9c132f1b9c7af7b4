"""S3: the editor repairs what blocks, and the better candidate is kept."""

from typing import Literal

from activities.attempt import Attempt
from activities.checks.patches import apply_patch, within
from activities.checks.quick import measure
from activities.revising import offer_versions
from activities.s1_draft import write_chapter
from manuscripts.prose import Prose, estimate_tokens, length
from novel_store.chapters.progress import Progress, Version
from novel_store.chapters.route import better_candidate, may_repair
from schemas.findings import Finding
from schemas.replies import Patch
from schemas.steps import FellBack, Repaired
from schemas.words import _


async def repair(attempt: Attempt) -> Repaired | FellBack:
    progress, prose = attempt.progress, attempt.prose()
    if progress.revision and progress.notes:
        return await offer_versions(attempt, progress.revision)
    asked = bool(progress.ordered or progress.notes)
    if not asked and not may_repair(progress) and (earlier := better_candidate(progress)):
        return FellBack(text=prose.sha256 if _hides_a_breach(attempt, earlier) else earlier.text)
    targets = _targets(progress, polish=attempt.frozen.pipeline.self_review)
    if not targets and not progress.notes:
        return Repaired(method="none", text=prose.sha256)

    method: Literal["patch", "redraft"]
    may_redraft = not (progress.redrafted or progress.revised_from or progress.brought)
    if not prose.paragraphs or (any(finding.needs_redraft for finding in targets) and may_redraft):
        method, candidate = "redraft", await write_chapter(attempt, targets, _notes(progress))
    else:
        method, candidate = "patch", await _patched(attempt, prose, targets)
    attempt.chapter.store(candidate)
    findings = attempt.check(candidate)
    worse = _weight([f for f in findings if not progress.waiver(f)]) > _weight(progress.blockers(progress.current))
    if candidate.sha256 == prose.sha256 or (worse and not asked):
        return Repaired(method=method, targets=targets, text=prose.sha256, discarded=candidate.sha256)
    report = attempt.report(candidate, [], findings, measure(candidate, attempt.limits))
    return Repaired(method=method, targets=targets, text=candidate.sha256, report=report)


def _hides_a_breach(attempt: Attempt, earlier: Version) -> bool:
    """Whether a candidate has fewer findings only because its reviewers missed one that a later round found."""
    progress, text = attempt.progress, attempt.chapter.stored(earlier.text).text
    known = progress.blockers(earlier)
    return any(
        (finding.span.quote in text if finding.span else finding.raised_by != "code")
        and not any(finding.same_as(other) for other in known)
        for version in (*progress.candidates, progress.current)
        for finding in progress.blockers(version)
    )


def _notes(progress: Progress) -> list[str]:
    """The author's own words: their notes for a revision, and what they said of each finding that is to be fixed."""
    said = ((finding, progress.instructions.get(finding.id, "").strip()) for finding in progress.ordered)
    return progress.notes + [f"«{f.span.quote if f.span else f.issue}» {words}" for f, words in said if words]


def _targets(progress: Progress, *, polish: bool) -> list[Finding]:
    version = progress.current
    targets = list(progress.ordered)
    if may_repair(progress):
        targets += progress.undecided(progress.blockers(version))
        if polish and not version.repaired:
            targets += [
                f for f in version.findings() if f.severity == "MINOR" and f.verified and not progress.waiver(f)
            ]
    return targets


def _weight(findings: list[Finding]) -> tuple[int, int]:
    """Compare candidates by blocking findings. One that only a redraft could mend outweighs any that a patch can."""
    blocking = [finding for finding in findings if finding.blocking]
    return sum(finding.needs_redraft for finding in blocking), len(blocking)


async def _patched(attempt: Attempt, prose: Prose, targets: list[Finding]) -> Prose:
    size = length(prose.body, attempt.limits.rule)
    notes, scope = _notes(attempt.progress), _scope(attempt, prose, targets)
    if scope:
        notes.append(
            _("only paragraphs {first} to {last} may change", first=scope[0], last=scope[1]).say(
                attempt.limits.language
            )
        )

    def applied(patch: Patch) -> Prose:
        return apply_patch(prose, within(patch.edits, *scope) if scope else patch.edits)

    prompt = attempt.prompt("editor", "others", prose, faults=targets, notes=notes, length=size)
    [patch] = await attempt.caller.answers(
        "editor",
        "editor",
        prompt,
        Patch,
        max_tokens=2000 + estimate_tokens(prose.body),
        check=applied,
    )
    return applied(patch)


def _scope(attempt: Attempt, prose: Prose, targets: list[Finding]) -> tuple[int, int] | None:
    """After a revision of some paragraphs, a repair keeps to them, unless the author asks for one elsewhere."""
    revision, before = attempt.progress.revision, attempt.progress.revised_from
    if not (revision and revision.paragraphs and before):
        return None
    first, last = revision.paragraphs
    last += len(prose.paragraphs) - len(attempt.chapter.stored(before).paragraphs)
    elsewhere = any(finding.span and not first <= finding.span.paragraph <= last for finding in targets)
    return None if elsewhere or last < first else (first, last)
