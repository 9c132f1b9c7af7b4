"""Whether a chapter that was written ahead still stands on what the chapters before it have become."""

import json
from collections.abc import Iterator

from manuscripts.wording import ends_with
from novel_store.book.folder import Book
from novel_store.calls.log import calls_of, tokens_spent
from novel_store.chapters.chapter import Chapter
from novel_store.plans.outline import strays_from_outline
from novel_store.settlement.broken_passages import is_allowed
from novel_store.story.ahead import standing_version
from novel_store.story.dependents import CARD, names_given, references
from novel_store.story.items import claim_of, reliances
from novel_store.story.state import State
from novel_store.story.window import ENDING_TOKENS, prose_of
from schemas.context import ContextPackage
from schemas.delta import Change, Delta, Use
from schemas.findings import Evidence
from schemas.impact import Reliance
from schemas.words import Language, Words, _


def built_on(book: Book, delta: Delta, state: State, language: Language) -> list[Reliance]:
    """What a chapter relies on that has yet to be approved."""
    unapproved, found = book.next_chapter(), {}
    for place, item in reliances(delta, state) if unapproved < state.moment // 2 else ():
        for row in state.rows("r.slot = ? AND r.since > ?", place, 2 * unapproved):
            earlier = standing_version(book, row.chapter)
            source = next(each for each in earlier[1].items if row.ref.endswith(f".{each.id}")) if earlier else None
            if item.span and source and row.ref not in found:
                found[row.ref] = Reliance(quote=item.span.quote, against=row.evidence(language), claim=_claim(source))
    return [*found.values(), *(_borrowed_names(book, delta, state) if unapproved < state.moment // 2 else ())]


def _borrowed_names(book: Book, delta: Delta, state: State) -> Iterator[Reliance]:
    """Any mention of a card or an alias rests on the waiting chapter that introduced it."""
    items: list[Change | Use] = [*delta.items, *delta.uses]
    quotes = {name: item.span.quote for item in reversed(items) if item.span for name in references(item).values()}
    sql = "SELECT DISTINCT since / 2 FROM names WHERE since > ? AND folded IN (SELECT value FROM json_each(?))"
    for (number,) in state.query(sql, (2 * book.next_chapter(), json.dumps([name for __, name in quotes]))):
        earlier = standing_version(book, number)
        for card in earlier[1].items if earlier else ():
            for name in names_given(card):
                if card.span and name in quotes and name[0] == CARD:
                    against = Evidence(
                        ref=f"{number}.{card.id}", chapter=number, quote=card.span.quote, paragraph=card.span.paragraph
                    )
                    yield Reliance(quote=quotes[name], against=against, claim="|".join(name))


def _claims(delta: Delta) -> set[str]:
    items = [item for item in delta.items if item.verified]
    return {*map(_claim, items), *("|".join(name) for item in items for name in names_given(item))}


def _claim(item: Change) -> str:
    return "=".join(claim_of(item) or ())


def outdated(chapter: Chapter, instead: dict[int, Delta] | None = None) -> list[Words]:
    """Why it must be checked again. `instead` gives the deltas that earlier chapters are about to be settled with."""
    book, progress = chapter.book, chapter.progress
    if strays_from_outline(chapter):
        return [_("Your outline for chapter {number} has changed.", number=chapter.number)]
    if not (chapter.written and progress.frozen and progress.written_ahead):
        return []
    reasons, earlier = [], {reliance.against.chapter for reliance in progress.current.built_on}
    versions = {number: standing_version(book, number) for number in {*earlier, chapter.number - 1}}
    for reliance in progress.current.built_on:
        number, quote = reliance.against.chapter, reliance.against.quote
        if is_allowed(book, chapter.number, reliance.quote, number):
            continue
        if (version := versions[number]) and reliance.claim not in _claims((instead or {}).get(number, version[1])):
            reasons.append(
                _(
                    "«{quote}» relies on what has changed in chapter {number}: «{other_quote}».",
                    quote=reliance.quote,
                    number=number,
                    other_quote=quote,
                )
            )
    ending = _ending_followed(book, progress.frozen.package)
    if (last := versions[chapter.number - 1]) and not ends_with(last[0], ending):
        number = chapter.number - 1
        reasons.append(_("The ending of chapter {number} has changed.", number=number))
    return reasons


def _ending_followed(book: Book, package: ContextPackage) -> str:
    if chapters := package.window.chapters:
        return prose_of(book, chapters[-1]).ending(ENDING_TOKENS)
    return next((source.text for source in package.sources if source.section == "ending"), "")


def cost_of_checking(chapter: Chapter) -> int:
    """In tokens: what its first reading by S4 and S5 took."""
    first = [call for call in calls_of(chapter.book, chapter.number) if call.stage in ("S4", "S5")]
    return tokens_spent(list({call.job: call for call in reversed(first) if call.reply}.values()))


def explain(chapter: Chapter, reasons: list[Words]) -> Words:
    if not (cost := cost_of_checking(chapter)):
        return reasons[0]
    tokens = f"{cost:,}"
    return _(
        "{first} Checking chapter {number} again takes about {tokens} tokens.",
        first=reasons[0],
        number=chapter.number,
        tokens=tokens,
    )
