"""With the text in view, state is for what the text does not tell: what is due, and what code will check."""

from collections.abc import Iterator

from activities.context.memory import Memory
from activities.context.recall import Recalled, secret_of
from novel_store.story.names import normalise
from novel_store.story.rows import Row, end_of, start_of
from schemas.context import Audience, Source, Window
from schemas.words import _

_NEVER_REPEATED = ("event", "note")
_FOR_CHECKING = ("trait", "status", "kin", "relation", "rule")
"""The archivist replaces these by their keys, and findings cite them. The planner and the writer can read them."""
_MOST = 12


def readers_of(row: Row, window: Window) -> list[Audience] | None:
    """Who must still be told a fact that the window shows. None if it does not show it, or if everyone must."""
    if not (row.paragraph and row.ref[0].isdigit() and window.holds(row.chapter)) or row.defining:
        return None
    return [] if row.kind in _NEVER_REPEATED else ["others"] if row.kind in _FOR_CHECKING else None


def not_shown(memory: Memory, recalled: list[Recalled], window: Window) -> Iterator[Source]:
    for each, piece in zip(recalled, memory.rows(recalled, "state"), strict=True):
        if (readers := readers_of(each.row, window)) is not None:
            piece.audiences = readers
        yield piece


def authors_events(memory: Memory, window: Window) -> Iterator[Source]:
    """What the author says happened in the window's chapters. Of earlier ones, it is added to their summaries."""
    where = "r.since BETWEEN ? AND ? AND +r.kind = 'event' AND r.ref LIKE 'a%'"
    for first in window.chapters[:1]:
        rows = memory.state.ever(where, end_of(first.number), end_of(memory.chapter - 1))
        yield from memory.rows([Recalled(row, _("confirmed by the author")) for row in rows[-_MOST:]], "state")


def who_does_not_know(memory: Memory, window: Window) -> Iterator[Source]:
    """For each secret that the window touches, those of the cast who have not read what the writer has.

    It is named by the words on the page. Its truth may come from the author's notes, so that is not given here.
    """
    state, language = memory.state, memory.language
    if not (window.chapters and memory.cast):
        return
    where = "r.since BETWEEN ? AND ? AND +r.kind IN ('ledger', 'knowledge') AND r.paragraph"
    rows = state.rows(where, start_of(window.chapters[0].number), state.moment)
    touched = {normalise(name): row for row in rows if (name := secret_of(row))}
    cards = (state.get("entity", name) for name in memory.cast)
    people = [card.subject for card in cards if card and card.key == "character"]
    for name, row in list(touched.items())[-_MOST:]:
        entry, knowing = (
            state.get("ledger", name, "secret"),
            {k.subject for k in state.knowers(name) if k.value == "knows"},
        )
        if (unaware := [who for who in people if who not in knowing]) and not (entry and entry.value == "revealed"):
            said = _(
                "Chapter {number} touches on a secret at «{quote}». These do not know it: {names}",
                number=row.chapter,
                quote=row.quote,
                names=unaware,
            )
            prefix, why = row.ref.partition(".")[0], _("a secret that the window touches")
            piece = memory.source(f"{row.ref}-unaware", "state", prefix, said.say(language), why)
            piece.audiences = ["writer"]
            yield piece
