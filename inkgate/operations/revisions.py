"""The versions that a revision offers, and what a change has altered since the author last saw a chapter."""

from dataclasses import dataclass

from inkgate.operations.choices import decision
from novel_store.chapters.chapter import Chapter
from novel_store.settlement.carrying import substance
from novel_store.settlement.standing import last_approved, standing_record
from schemas.decision import VERSION_LETTERS, Decision
from schemas.delta import Change


@dataclass(frozen=True)
class Versions:
    first: int
    last: int
    now: list[str]
    """Those paragraphs as they stand."""
    offered: dict[str, list[str]]
    """What would take their place, by letter."""


@dataclass(frozen=True)
class Difference:
    paragraphs: list[int]
    added: list[str]
    """The ids of the state changes that are new, or say something else."""
    dropped: list[Change]
    summary: bool
    """Whether it has changed."""


def versions_offered(chapter: Chapter) -> Versions | None:
    progress = chapter.progress
    if not (progress.offered and progress.revision and progress.revision.paragraphs):
        return None
    (first, last), texts = progress.revision.paragraphs, [progress.current.text, *progress.offered.values()]
    now, *others = ([each.text for each in chapter.stored(text).paragraphs] for text in texts)
    passages = (paragraphs[first - 1 : len(paragraphs) - (len(now) - last)] for paragraphs in others)
    return Versions(first, last, now[first - 1 : last], dict(zip(progress.offered, passages, strict=True)))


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
