"""All that is proposed and not yet canon: by an extraction, by the plan, or by a chapter that had no quote for it."""

from dataclasses import dataclass, replace

from inkgate.operations.choices import author
from novel_store.book.folder import Book
from novel_store.extraction.audits import as_audited
from novel_store.extraction.confirming import choose, confirm_extracted
from novel_store.extraction.consequences import Consequences, consequences_of
from novel_store.extraction.extracted import SUMMARY, proposed_voice, undecided
from novel_store.extraction.proposed_story import flagged_up_to, proposed_story
from novel_store.extraction.undoing import undoable
from novel_store.story import authors
from novel_store.story.attention import Look, needing_a_look
from novel_store.story.index import story
from novel_store.story.items import unconfirmed
from novel_store.story.rows import end_of, start_of
from schemas.delta import Change
from schemas.extraction import Voice


@dataclass(frozen=True)
class Proposed:
    unconfirmed: dict[str, Change]
    summaries: dict[int, str]
    style: Voice | None
    needs_a_look: list[Look]
    """Of what was extracted, the few of each chapter to put before the author. Their ids are refs, like `12.f3`."""


def proposed(book: Book, names: list[str] | None = None) -> Proposed:
    chosen, summaries, read = choose(book, names), {}, {}
    with story(book) as state:
        items = {ref: item for ref, item in unconfirmed(book, state).items() if names is None or ref in names}
    items = as_audited(book, items)
    for number in filter(book.is_settled, chosen.chapters):
        delta, named = undecided(book, book.settlement(number)), chosen.items.get(number, set())
        own = {f"{number}.{item.id}": item for item in delta.items if number in chosen.whole or item.id in named}
        items |= own
        read[number] = list(own)
        if delta.summary and (number in chosen.whole or SUMMARY in named):
            summaries[number] = delta.summary
    if chosen.chapters:
        flags = flagged_up_to(book, chosen.chapters[-1])
        items |= {ref: items[ref].model_copy(update={"flagged": flags[ref]}) for ref in flags.keys() & items.keys()}
    return Proposed(items, summaries, proposed_voice(book) if chosen.style else None, _looks(book, read, items))


def _looks(book: Book, read: dict[int, list[str]], items: dict[str, Change]) -> list[Look]:
    if not read:
        return []
    looks, language = [], book.language()
    with proposed_story(book, end_of(max(read))) as state:
        for number, refs in read.items():
            own = needing_a_look(map(items.__getitem__, refs), state.at(start_of(number)), language)
            looks += [replace(look, id=f"{number}.{look.id}") for look in own]
    return looks


def preview_proposals(book: Book, names: list[str] | None, *, drop: bool = False) -> Consequences:
    """What deciding them would do. None means all of them."""
    chosen = choose(book, names)
    return consequences_of(book, chosen.named, chosen.whole, everything=names is None, drop=drop)


def decide_proposals(book: Book, names: list[str] | None, why: str = "", *, drop: bool = False) -> Consequences:
    """One name that fits nothing refuses the lot."""
    with book.lock():
        chosen, outcome = choose(book, names), preview_proposals(book, names, drop=drop)
        authors.sync(book, author())  # To undo the decision must not undo the author's edits of cards.
        with undoable(book, names or ["--all"], len(outcome.decided), drop=drop):
            confirm_extracted(book, chosen, outcome, author(), why)
            if others := {ref: item for ref, item in outcome.decided.items() if ref not in outcome.extracted}:
                authors.confirm(book, others, author(), why, drop=drop)
        return outcome
