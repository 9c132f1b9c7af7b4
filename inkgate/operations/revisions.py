"""Asking for a revision, the versions that it offers, and what has changed since the author last saw a chapter."""

from dataclasses import dataclass

from inkgate.operations.choices import decision
from inkgate.operations.versions import text_of
from manuscripts.prose import Prose
from manuscripts.selection import cite, select
from novel_store.chapters.chapter import Chapter
from novel_store.settlement.carrying import substance
from novel_store.settlement.standing import last_approved, standing_record
from schemas.base import Closed
from schemas.decision import VERSION_LETTERS, Decision, checked_note
from schemas.delta import Change
from schemas.findings import Finding
from schemas.selection import Extent
from schemas.steps import Repaired


@dataclass(frozen=True)
class Versions:
    first: int
    last: int
    now: list[str]
    """Those paragraphs as they stand."""
    offered: dict[str, list[str]]
    """What would take their place, by letter."""
    kept: tuple[int, int]
    """Where only some of their words are rewritten, how many characters stay at their start and at their end."""


@dataclass(frozen=True)
class Difference:
    paragraphs: list[int]
    added: list[str]
    """The ids of the state changes that are new, or say something else."""
    dropped: list[Change]
    summary: bool
    """Whether it has changed."""


class Note(Closed):
    words: Extent | None
    """None if they are no longer in the text."""
    quote: str
    text: str


def from_notes(chapter: Chapter, prose: Prose, notes: list[Note], why: str) -> Decision:
    """The editor is told exactly which words each note is about."""
    language = chapter.book.language()
    lines = [
        f"{cite(select(prose, note.words), prose, language) if note.words else f'«{note.quote}»'} {note.text}"
        for note in notes
    ]
    return decision(chapter, "revision", checked_note("\n".join([*lines, why]).strip()))


def of_words(chapter: Chapter, prose: Prose, extent: Extent, why: str, versions: int) -> Decision:
    chosen = select(prose, extent)
    words, paragraphs = (chosen.start, chosen.end), (chosen.first, chosen.last)
    whole = words == (prose.paragraphs[chosen.first - 1].start, prose.paragraphs[chosen.last - 1].end)
    return decision(chapter, "revision", why, paragraphs=paragraphs, words=None if whole else words, versions=versions)


def versions_offered(chapter: Chapter) -> Versions | None:
    progress = chapter.progress
    if not (progress.offered and progress.revision and progress.revision.paragraphs):
        return None
    (first, last), texts = progress.revision.paragraphs, [progress.current.text, *progress.offered.values()]
    now, *others = ([each.text for each in chapter.stored(text).paragraphs] for text in texts)
    passages = (paragraphs[first - 1 : len(paragraphs) - (len(now) - last)] for paragraphs in others)
    old = chapter.stored(progress.current.text).paragraphs[first - 1 : last]
    start, end = progress.revision.words or (old[0].start, old[-1].end)
    offered = dict(zip(progress.offered, passages, strict=True))
    return Versions(first, last, now[first - 1 : last], offered, (start - old[0].start, old[-1].end - end))


def repairs_of(chapter: Chapter) -> tuple[list[Finding], list[Finding]]:
    """Of the findings that the editor was given in this run, those that it repaired, and those that it did not."""
    progress, text = chapter.progress, text_of(chapter)
    steps = (entry.step for entry in progress.entries if entry.run == progress.run)
    given: list[tuple[Finding, bool]] = []
    for step in (step for step in steps if isinstance(step, Repaired)):
        given = [(old, changed) for old, changed in given if not any(map(old.same_as, step.targets))]
        given += [(finding, bool(step.report)) for finding in step.targets]

    def stands(finding: Finding) -> bool:
        """Code looks at every text afresh. A model may only have failed to notice the same words again."""
        if any(map(finding.same_as, progress.findings())):
            return True
        if not (span := finding.span) or finding.raised_by == "code":
            return False
        return text.text.count(span.quote) >= chapter.stored(span.text_sha256).text.count(span.quote)

    repaired = [finding for finding, changed in given if changed and not stands(finding)]
    return repaired, [finding for finding, __ in given if finding not in repaired]


def pick(chapter: Chapter, name: str, why: str) -> Decision:
    """By its letter, or by its place."""
    places = {str(place): letter for place, letter in enumerate(VERSION_LETTERS, 1)}
    return decision(chapter, "select", why, options=[places.get(name, name.lower())])


def difference(chapter: Chapter) -> Difference | None:
    """From the last text that passed its gates. None if there is none, or if the text is the same."""
    accepted, version = chapter.progress.accepted, chapter.progress.version
    if not (accepted and version and version.delta):
        return None
    before, prose = accepted.delta, chapter.stored(version.text)
    if chapter.progress.reopened == "adopt":  # The edit is in the book already, and has withdrawn what it changed.
        before, changed = last_approved(standing_record(chapter.book, chapter.number)), accepted.unread
    else:
        changed = sorted(prose.changed_since(chapter.stored(accepted.text)))
    if not changed and accepted.text == version.text:
        return None
    old, new = ([substance(item) for item in delta.items] for delta in (before, version.delta))
    return Difference(
        paragraphs=changed,
        added=[item.id for item in version.delta.items if substance(item) not in old],
        dropped=[item for item in before.items if substance(item) not in new],
        summary=before.summary != version.delta.summary,
    )
