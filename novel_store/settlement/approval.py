"""What an approval takes into canon: a proposed delta after the author's skips and edits, and all that follows them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from novel_store.chapters.chapter import Chapter
from novel_store.disk.validation import validate
from novel_store.settlement.carrying import substance
from novel_store.story.ahead import story_before
from novel_store.story.dependents import Known, Rewording, prerequisites, with_edits, without
from novel_store.story.items import statement
from novel_store.story.state import State
from novel_store.story.withholding import flagged_by_rules, known_to, withhold
from schemas.decision import Decision
from schemas.delta import SUMMARIES, Change, Delta, Grounded, Move, Use
from schemas.errors import InkgateError
from schemas.findings import Finding
from schemas.words import Words, _

_FIXED_FIELDS = {*Grounded.model_fields, "kind", "dropped_aliases"}


@dataclass(frozen=True)
class Approved:
    delta: Delta
    skipped: list[Change]
    """What the author skipped, and what `follows` it."""
    renamed: dict[str, str]
    """By each item or summary in which a name has changed, the edited or skipped item whose name it was."""
    unconfirmed: list[Change] = field(default_factory=list)
    """What has no quote or is `flagged`, and what `follows` those."""


def approved(chapter: Chapter, approval: Decision) -> Approved:
    proposed, adopted = chapter.progress.current.delta, chapter.progress.reopened == "adopt"
    assert proposed, "only a chapter that has been read can be approved"
    if not (approval.skip or approval.edits or adopted or any(not item.verified for item in proposed.items)):
        return as_decided(chapter.number, proposed, approval, {})
    with story_before(chapter.book, chapter.number) as state:
        decided = as_decided(chapter.number, proposed, approval, known_to(state, [*proposed.items, *proposed.uses]))
        flags = _undecided_slips(chapter, decided.delta, state) if adopted else {}
        delta, unconfirmed = withhold(chapter.number, decided.delta, state, flags)
    return replace(decided, delta=delta, unconfirmed=unconfirmed)


def as_decided(chapter: int, proposed: Delta, approval: Decision, known: Known) -> Approved:
    """Edits come first, since one may free an item from what is skipped."""
    _check_names(proposed, approval)
    pieces: dict[str, Change | Use] = {item.id: item for item in proposed.items}
    pieces |= {use.id: use for use in proposed.uses if use.verified}
    edited = {item.id: _edited(item, approval.edits[item.id]) for item in proposed.items if item.id in approval.edits}
    _check_ledgers(proposed, edited, approval.skip, known)
    changed = with_edits(pieces, edited, known)
    left = without(changed.kept, approval.skip, known)
    renamed = {name: source for name, source in (changed.renamed | left.renamed).items() if name in left.kept}
    summaries, reword = dict.fromkeys(SUMMARIES, ""), Rewording(pieces, edited, known)
    for name in (name for name in SUMMARIES if name not in approval.skip):
        own = _known(name, approval.edits.get(name, {}), ["text"])
        summaries[name], source = (own["text"], "") if own else reword(getattr(proposed, name))
        renamed |= {name: source} if source else {}
    skipped = [
        item.model_copy(update={"follows": f"{chapter}.{left.follows[name]}"}) if name in left.follows else item
        for name, item in changed.kept.items()
        if name not in left.kept and not isinstance(item, Use)
    ]
    told = Delta.model_validate({**summaries, "recap_bases": proposed.recap_bases})
    return Approved(told.holding(left.kept.values()), skipped, renamed)


def _undecided_slips(chapter: Chapter, delta: Delta, state: State) -> dict[str, Finding]:
    """The author's own text passes no gate, so its contradictions may reach approval with no decision on them."""
    progress = chapter.progress
    undecided = {finding.complaint for finding in progress.findings() if not progress.waiver(finding)}
    flags = flagged_by_rules(delta, state, chapter.book.language(), lambda breach: breach.complaint in undecided)
    # What the chapter had before this edit, the author has approved already.
    settled = [substance(item) for item in chapter.book.settlement(chapter.number).delta.items]
    new = (item for item in delta.items if not item.edited and substance(item) not in settled)
    return {item.id: flags[item.id] for item in new if item.id in flags}


def _check_names(proposed: Delta, approval: Decision) -> None:
    names = [*(name for name in SUMMARIES if getattr(proposed, name)), *(item.id for item in proposed.items)]
    for name in [*approval.skip, *approval.edits]:
        if name not in names:
            raise InkgateError(_("There is no state change called {name}. They are: {names}.", name=name, names=names))
        if name in approval.skip and name in approval.edits:
            raise InkgateError(_("{name} cannot be both skipped and edited.", name=name))


def _check_ledgers(proposed: Delta, edited: Mapping[str, Change], skip: list[str], known: Known) -> None:
    """Each ledger has states of its own, so an entry's other steps cannot follow it to another."""
    items = {item.id: item for item in proposed.items}
    for name, item in edited.items():
        if isinstance(item, Move) and isinstance(old := items[name], Move) and item.ledger != old.ledger:
            now = {**items, **edited, name: old}
            if left := [ref for ref in now if ref not in skip and name in prerequisites(now, [ref], known)]:
                raise InkgateError(
                    _(
                        "{name} cannot move to another ledger without {left}. Edit or skip those too.",
                        name=name,
                        left=left,
                    )
                )


def _edited(item: Change, changes: dict[str, str]) -> Change:
    fields = [name for name in type(item).model_fields if name not in _FIXED_FIELDS]
    values: dict[str, object] = {
        name: [part for part in value.split("|") if part.strip()] if name == "aliases" else value
        for name, value in _known(item.id, changes, fields).items()
    }
    about = _("Your edit of “{change}” needs mending.", change=Words(statement(item, "en"), statement(item, "zh")))
    return validate(type(item), item.data() | values | {"edited": True}, item.id, about=about)


def _known(item: str, changes: dict[str, str], fields: list[str]) -> dict[str, str]:
    for name in changes:
        if name not in fields:
            raise InkgateError(
                _(
                    "{item} has no field {name}. Write --edit {item}.FIELD=VALUE, with one of: {fields}.",
                    item=item,
                    name=name,
                    fields=fields,
                )
            )
    return changes
