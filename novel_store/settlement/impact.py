"""Which later chapters rely on a fact that a new version of a chapter changes. Code alone decides."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from novel_store.book.folder import Book
from novel_store.story.ahead import first_unwritten, story_before
from novel_store.story.fold import in_order
from novel_store.story.items import claim_of, statement
from novel_store.story.names import normalise
from novel_store.story.rows import FOREVER, end_of, start_of
from novel_store.story.search import find_passages
from novel_store.story.state import State
from schemas.delta import Change, Delta, Fact
from schemas.findings import Evidence
from schemas.impact import Impact
from schemas.words import Words, _

_MOST_PASSAGES = 500


def impact_of(book: Book, number: int, old: Delta, new: Delta, last: int | None = None) -> list[Impact]:
    """`old` is the delta that is settled now. Chapters that wait for approval count too, as far as `last`."""
    language, found = book.language(), dict[tuple[int, str], Impact]()
    with story_before(book, first_unwritten(book)) as state:
        was, now = (_claims(delta, state.at(end_of(number))) for delta in (old, new))
        later = state.at(min(state.moment, end_of(last))) if last else state
        for place in was | now:
            earlier = next(iter(state.at(start_of(number)).rows("r.slot = ?", place)), None)
            standing = ("exists" if earlier.kind == "entity" else normalise(earlier.value)) if earlier else None
            before, after = was.get(place), now.get(place)
            if (before[0] if before else standing) == (after[0] if after else standing):
                continue
            item = (was.get(place) or now[place])[1]
            quote, paragraph = (
                (item.span.quote, item.span.paragraph) if item.span else (statement(item, language), None)
            )
            said: dict[str, Any] = {
                "was": statement(before[1], language) if before else earlier.line(language) if earlier else "",
                "now": statement(after[1], language) if after else earlier.line(language) if earlier else "",
                "against": Evidence(ref=f"{number}.{item.id}", chapter=number, quote=quote, paragraph=paragraph),
            }
            # A ledger entry that is never opened is missed by every later step in its life.
            until = FOREVER if not (after or earlier) and place.startswith(("ledger", "entity")) else 0
            for chapter, at, words in _readers(book, later, place, number, until, before[1] if before else None):
                found.setdefault((chapter, place), Impact(chapter=chapter, paragraph=at, quote=words, **said))
    return sorted(found.values(), key=lambda impact: (impact.chapter, impact.paragraph))


def _claims(delta: Delta, state: State) -> dict[str, tuple[str, Change]]:
    claims = ((claim_of(item, state), item) for item in in_order(delta.items) if item.verified)
    return {claim[0]: (claim[1], item) for claim, item in claims if claim}


def _readers(
    book: Book, state: State, place: str, number: int, until: int, old: Change | None
) -> Iterator[tuple[int, int, str]]:
    """The sentences that read a slot as this chapter left it: up to the chapter that next fills it."""
    later = state.ever("r.slot = ? AND r.since > ?", place, end_of(number), order="+r.since LIMIT 1")
    until = min(until or (later[0].since if later else FOREVER), state.moment)
    sql = "SELECT since / 2, paragraph, quote FROM reliances WHERE slot = ? AND since > ? AND since <= ? ORDER BY rowid"
    yield from state.query(sql, (place, end_of(number), until))
    # An archivist does not record what agrees with the state, so a repeated detail is looked for in the text.
    if isinstance(old, Fact) and (phrases := _phrases_to_look_for(old, subject := state.named(old.subject), state)):
        for text, paragraph in islice(find_passages(book, state.at(until), phrases, after=number), _MOST_PASSAGES):
            if subject in (named := state.mentioned(paragraph.text)) or not named:
                yield text.chapter, paragraph.paragraph, paragraph.text


def _phrases_to_look_for(fact: Fact, subject: str, state: State) -> list[list[str]]:
    """What a paragraph that leans on a fact would have: one phrase from each group."""
    if (fact.aspect, fact.value) == ("life", "dead"):  # Whatever is said of the dead takes their death for granted.
        return [[spelling for spelling, entity in state.names if entity == subject] or [subject]]
    return [[fact.key], [fact.value]] if fact.aspect in ("trait", "status", "rule") and fact.key and fact.value else []


def issue_of(impact: Impact) -> Words:
    number, was, now = impact.against.chapter, impact.was, impact.now
    if impact.against.removed:
        return _("The chapter that was removed had: {was}", was=was)
    if not now:
        return _("Chapter {number} no longer has: {was}", number=number, was=was)
    if not was:
        return _("Chapter {number} now has: {now}", number=number, now=now)
    return _("Chapter {number} had «{was}», and now has «{now}».", number=number, was=was, now=now)
