"""What an approval would do to canon."""

from dataclasses import dataclass

from novel_store.chapters.chapter import Chapter
from novel_store.decisions.checks import check_decision
from novel_store.rewrites.dependence import explain, outdated
from novel_store.settlement.approval import approved
from novel_store.settlement.impact import impact_of
from novel_store.settlement.open_chapters import open_chapters
from novel_store.settlement.standing import last_approved, standing_record
from novel_store.story.ahead import story_before
from novel_store.story.attention import Look, needing_a_look, replaced_by
from novel_store.story.dependents import by_cause
from schemas.decision import Decision
from schemas.delta import Change, Delta
from schemas.impact import Impact


@dataclass(frozen=True)
class Effect:
    text: str
    hash: str | None
    delta: Delta
    skipped: list[Change]
    unconfirmed: list[Change]
    replaces: dict[str, str]
    """By item, what holds now and would cease to."""
    dangling: dict[str, list[str]]
    """By skipped item, those that would refer to nothing without it, and are left out too."""
    renamed: dict[str, list[str]]
    """By edited or skipped item, the kept ones in which a name changes with it."""
    rechecks: dict[int, str]
    """The waiting chapters that would have to be checked again, with why and at what cost."""
    impact: list[Impact]
    """For a new version of a settled chapter."""
    needs_a_look: list[Look]
    next: str


def preview(chapter: Chapter, approval: Decision) -> Effect:
    check_decision(chapter, approval)
    taken, language = approved(chapter, approval), chapter.book.language()
    delta = taken.delta
    with story_before(chapter.book, chapter.number) as state:
        replaces = {item.id: old.line(language) for item in delta.items if (old := replaced_by(item, state))}
        looks = needing_a_look([*delta.items, *taken.unconfirmed], state, language)
    book, number = chapter.book, chapter.number
    rechecks = {
        later.number: explain(later, reasons).say(language)
        for later in open_chapters(book)
        if later.number > number and (reasons := outdated(later, {number: delta}))
    }
    replaced = last_approved(standing_record(book, number)) if book.is_settled(number) else None
    impact = impact_of(book, number, replaced, delta) if replaced else []
    text, command = chapter.paths.manuscript, f"inkgate approve {number}"
    left = by_cause({item.id: item.follows.partition(".")[2] for item in taken.skipped if item.follows})
    renamed = by_cause({name: cause for name, cause in taken.renamed.items() if name not in {u.id for u in delta.uses}})
    changes = delta, taken.skipped, taken.unconfirmed, replaces, left, renamed
    return Effect(text, approval.seen, *changes, rechecks, impact, looks, command)
