"""Carrying a chapter's state changes, and the author's decisions on them, over to an edited text."""

from collections.abc import Collection, Container, Iterable, Iterator
from itertools import count

from manuscripts.prose import Prose
from manuscripts.wording import TextChange
from novel_store.story.dependents import G, Known, with_fields, without
from novel_store.story.items import claim_of
from schemas.delta import Change, Delta, Grounded, Use
from schemas.findings import Span
from schemas.settlement import Settlement


def change_of(before: Prose, after: Prose, delta: Delta) -> TextChange:
    return TextChange(before, after, recorded=" ".join(str(substance(item)) for item in delta.items))


def substance(item: Change | Use) -> dict[str, object]:
    """What an item says, whatever it rests on."""
    return item.model_dump(exclude=set(Grounded.model_fields))


def followed(items: Iterable[G], change: TextChange) -> list[G]:
    """Those whose sentences stand, with their quotes in the new text, and those that never had a quote."""
    spans = ((item, item.span and change.follow(item.span)) for item in items)
    return [with_fields(item, span=span) for item, span in spans if span or not item.span]


def followed_or_unquoted(items: Iterable[G], change: TextChange) -> list[G]:
    """For what is not canon, and so can outlive its sentence."""

    def follow(item: G) -> G:
        if not item.span:
            return item
        span = change.follow(item.span)
        return with_fields(item, span=span) if span else with_fields(item, span=None, claimed_quote=item.span.quote)

    return [follow(item) for item in items]


def carried_over(old: Delta, new: Delta, change: TextChange, unread: Container[int] = ()) -> Delta:
    """An archivist words a fact differently at each reading, which would look like a change to later chapters.

    So what was recorded of an unchanged paragraph stands, even if that is nothing, and the rest is from the new
    reading. `unread` names the paragraphs of the old text of which `old` is no full record.
    """
    standing = {now for now, was in change.kept_paragraphs.items() if was not in unread}
    nothing_new = change.says_the_same and len(standing) == len(change.kept_paragraphs)

    def merged(earlier: list[G], later: list[G]) -> list[G]:
        kept = [
            item
            for item in followed(earlier, change)
            if (item.span.paragraph in standing if item.span else item.edited or nothing_new)
        ]
        # A fact whose sentence was cut may still be told by one that the first reading had no need to quote.
        lost = {_slot(item) for item in earlier} - {_slot(item) for item in kept} - {None}
        fresh = [
            item
            for item in later
            if _slot(item) in lost or (item.span.paragraph not in standing if item.span else not nothing_new)
        ]
        numbers = _numbers_after(item.id for item in earlier)
        return kept + [with_fields(item, id=f"{item.id[0]}{next(numbers)}") for item in fresh]

    summary = old.summary if nothing_new and old.summary else new.summary
    items, uses = merged(old.items, new.items), merged(old.uses, new.uses)
    return new.model_copy(update={"summary": summary, "items": items, "uses": uses})


def with_decisions(settled: Settlement, new: Delta, change: TextChange, known: Known) -> Delta:
    """What the author skipped stays out, and what they worded stays theirs, until they change its sentence."""
    own = followed(settled.delta.items, change)
    left_out = [*settled.skipped, *settled.unconfirmed]
    ruled_on = [item.span for item in (*followed(left_out, change), *(i for i in own if i.edited)) if item.span]
    sentences = [s for s in change.after.sentences if any(s.start < at.end and at.start < s.end for at in ruled_on)]

    def is_decided(span: Span | None) -> bool:
        return span is not None and any(span.start < s.end and s.start < span.end for s in sentences)

    kept = [item for item in own if is_decided(item.span) or not item.span]
    approved = [_claim(item) for item in own]
    barred = [claim for claim in map(_claim, left_out) if claim not in approved]
    barred += [_claim(item) for item in kept if not item.span]
    rest = [item for item in new.items if not is_decided(item.span) and _claim(item) not in barred]
    items = [*kept, *clear_of({item.id for item in (*kept, *left_out)}, rest)]
    summaries = {name: getattr(settled.delta, name) for name in settled.authors_summaries}
    # What is newly said of someone whom the author left out stays out with them.
    skipped = {f"-{item.id}": item for item in settled.skipped}
    pieces: dict[str, Change | Use] = {**skipped, **{piece.id: piece for piece in (*items, *new.uses)}}
    left = without(pieces, skipped, known).kept
    return new.model_copy(update=summaries).holding((left | {item.id: item for item in kept}).values())


def clear_of(taken: Collection[str], items: list[Change]) -> list[Change]:
    """Give new ids to those whose own already stand for something else."""
    numbers = _numbers_after([*taken, *(item.id for item in items)])
    return [with_fields(item, id=f"{item.id[0]}{next(numbers)}") if item.id in taken else item for item in items]


def _slot(item: Change | Use) -> str | None:
    claim = None if isinstance(item, Use) else claim_of(item)
    return claim and claim[0]


def _claim(item: Change) -> object:
    return claim_of(item) or substance(item)


def _numbers_after(ids: Iterable[str]) -> Iterator[int]:
    return count(max((int(name[1:]) for name in ids if name[1:].isdecimal()), default=0) + 1)
