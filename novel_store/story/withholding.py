"""Keeping a flagged contradiction, and a change that has no quote, out of the story until the author decides it."""

from collections.abc import Callable, Iterable, Mapping

from novel_store.story.continuity import Breach, Continuity
from novel_store.story.dependents import CARD, Known, references, without
from novel_store.story.items import claim_of
from novel_store.story.names import normalise
from novel_store.story.near_matches import is_misspelling
from novel_store.story.state import State, slot
from schemas.delta import Change, Delta, Entity, Event, Use
from schemas.findings import Finding
from schemas.words import Language


def known_to(state: State, items: Iterable[Change | Use]) -> Known:
    """Every card's names, and those of the ledger entries that these items name."""
    known = {(CARD, normalise(spelling)): entity for spelling, entity in state.names}
    for page_kind, name in {name for item in items for name in references(item).values() if name[0] != CARD}:
        if entry := state.get("ledger", name, page_kind):
            known[page_kind, name] = entry.subject
    return known


def flagged_by_rules(
    delta: Delta, state: State, language: Language, stands: Callable[[Breach], bool]
) -> dict[str, Finding]:
    """By id, the items that a rule is sure are wrong. `state` is at the start of the chapter."""
    flags: dict[str, Finding] = {}
    for culprit, breach in Continuity(delta, state).breaches():
        if breach.certain and stands(breach):
            # An event retells its sentence. A use changes nothing itself, so what its sentence changes is at fault.
            retold = (
                item
                for item in delta.items
                if (isinstance(item, Event) or (isinstance(culprit, Use) and not isinstance(item, Entity)))
                and (item.span and culprit.span and item.span.overlaps(culprit.span))
            )
            finding = breach.finding(culprit.span, language)
            flags = {item.id: finding for item in (culprit, *retold) if not isinstance(item, Use)} | flags
    return flags


def flagged_by_reviewers(delta: Delta, state: State, findings: Iterable[Finding]) -> dict[str, Finding]:
    """By id, the items that rest on a sentence which a model objects to, or replace the fact that it cites."""
    flags: dict[str, Finding] = {}
    for finding in findings:
        cited = state.rows("r.ref = ?", finding.against.ref) if finding.against and not finding.span else []
        contested = {slot(row.kind, row.subject, row.key) for row in cited}
        for item in delta.items:
            quoted = bool(finding.span and item.span and item.span.overlaps(finding.span))
            replaces = bool(contested and (claim := claim_of(item, state)) and claim[0] in contested)
            if (quoted or replaces) and not _is_newcomer(item, state):
                flags.setdefault(item.id, finding)
    return flags


def _is_newcomer(item: Change, state: State) -> bool:
    """That someone exists contradicts nothing, unless they are someone else under another name."""
    if not isinstance(item, Entity) or any(map(state.resolve, (item.name, *item.aliases))):
        return False
    return not any(is_misspelling(item.name, spelling) for spelling, _ in state.names)


def withhold(chapter: int, delta: Delta, state: State, flags: Mapping[str, Finding]) -> tuple[Delta, list[Change]]:
    """What enters the story; and what waits, for a flag, for want of a quote, or with an item that it depends on."""
    waiting = {item.id for item in delta.items if item.id in flags or not item.verified}
    if not waiting:
        return delta, []
    pieces: dict[str, Change | Use] = {piece.id: piece for piece in (*delta.items, *delta.uses)}
    left = without(pieces, waiting, known_to(state, pieces.values()), for_good=False)
    follows = {name: f"{chapter}.{cause}" for name, cause in left.follows.items()}
    held = [
        item.model_copy(update={"flagged": flags.get(item.id), "follows": follows.get(item.id)})
        for item in delta.items
        if item.id not in left.kept
    ]
    return delta.holding(left.kept.values()), held
