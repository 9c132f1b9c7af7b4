"""What a model may be shown for a question: all of the story, the story up to a chapter, or one character's part."""

import json
import re
from functools import cache, cached_property
from itertools import groupby

from activities.context.recall import secret_of
from manuscripts.prose import Passage, Prose, sentences_in
from novel_store.book.folder import Book
from novel_store.notes.secrecy import is_called_for, own_terms
from novel_store.story.graph import question_of
from novel_store.story.names import mentions, normalise
from novel_store.story.passages import indexed_text
from novel_store.story.rows import FOREVER, Row, end_of
from novel_store.story.search_terms import telling_terms
from novel_store.story.state import State, slot
from schemas.delta import OPEN_STATES
from schemas.questions import Asked

_SPEECH = re.compile(r'“[^”]*”?|「[^」]*」?|"[^"]*"?|‘.*?’(?!\w)')
_AWARE = ("knows", "suspects")
_PLANS = ("notes", "due")
_NEAR = 6
"""In paragraphs. A scene may change with no mark, so one who goes unnamed for longer is taken to have left it."""
_STEPS_BACK = 6


class Sight:
    """The whole story, as far as `state` has got."""

    has_summaries = True

    def __init__(self, book: Book, state: State, asked: Asked) -> None:
        self._book, self._state, self._asked = book, state, asked
        self.has_plans = not (asked.looks_back or asked.seer)
        """Setting notes and plans do not say in which chapter they come true, or who knows of them."""
        self._origin = cache(lambda record: book.data(record).get("origin"))

    def shows_paragraph(self, chapter: int, paragraph: int) -> bool:
        return True

    def shows_extra(self, follows: int) -> bool:
        return follows < self._asked.chapter or not self._asked.looks_back

    def seen(self, row: Row) -> Row | None:
        """The row as it may be shown, or whatever stands in for it."""
        if self.has_plans:
            return row
        return None if row.kind == "note" or self._is_planned(row) else _without_plans(row)

    def before(self, row: Row, most: int) -> list[Row]:
        """Those that it has replaced, the latest first."""
        place = slot(row.kind, row.subject, row.key, row.believer)
        return self._state.ever("r.slot = ? AND r.id < ?", place, row.id, order=f"r.id DESC LIMIT {most}")

    def _is_planned(self, row: Row) -> bool:
        """An entry and a card keep their first wording, whichever chapter has touched them since."""
        if row.kind == "entity" or (row.kind == "ledger" and self._is_still_to_come(row)):
            [row] = self._state.ever("r.slot = ?", slot(row.kind, row.subject, row.key), order="r.id LIMIT 1")
        return row.ref.startswith("a") and self._origin(row.source) in ("plan", "notes")

    def _is_still_to_come(self, entry: Row) -> bool:
        return entry.value in OPEN_STATES and not entry.details.get("reader_knows")


class CharacterSight(Sight):
    """What one character believes, and what has happened in their presence."""

    has_summaries = False

    def __init__(self, book: Book, state: State, asked: Asked) -> None:
        super().__init__(book, state, asked)
        self._seer = asked.seer
        self._spellings = [pair for pair in state.names if pair[1] == asked.seer]
        self._witnessed = cache(self._paragraphs_witnessed)

    def shows_paragraph(self, chapter: int, paragraph: int) -> bool:
        return paragraph in self._witnessed(chapter)

    def shows_extra(self, follows: int) -> bool:
        """State does not say who is in one."""
        return False

    def seen(self, row: Row) -> Row | None:
        """Of what has changed behind their back, they know how it stood when they last saw it."""
        if row.believer == self._seer:
            return super().seen(row)
        if secret := secret_of(row):
            return self._seen_of_secret(row, secret)
        if belief := self._belief_instead_of(row):
            return super().seen(belief)
        known = next(filter(self._has_met, [row, *self.before(row, _STEPS_BACK)]), None)
        if not known or self._betrays(known.line(self._book.language())):
            return None
        known = super().seen(known._replace(until=FOREVER) if known.id != row.id else known)
        # A card gathers all that anyone has learned, such as who is behind a mask.
        return known._replace(value="", extra='{"aliases": []}') if known and known.kind == "entity" else known

    def _seen_of_secret(self, row: Row, secret: str) -> Row | None:
        view = self._state.get("knowledge", self._seer, secret)
        if view and self._asked.looks_back and self._is_planned(view):
            return None
        is_their_view = row.kind == "knowledge" and row.subject == self._seer
        if self._knows(secret):
            return _without_plans(row) if is_their_view or row.kind == "ledger" or self._has_met(row) else None
        if is_their_view and (belief := row.details["belief"]):  # Even its name may give a secret away.
            return row._replace(key="…", extra=json.dumps({"belief": belief}))
        return None

    def _has_met(self, row: Row) -> bool:
        if row.paragraph:
            return self.shows_paragraph(row.chapter, row.paragraph)
        parties = (row.subject, row.object, row.details.get("debtor"), row.details.get("creditor"))
        return not row.believer and (self._seer in parties or (row.kind == "rule" and self._is_of_the_world(row)))

    def _is_of_the_world(self, rule: Row) -> bool:
        return bool(self._state.ever("r.id = ? AND r.standing = 'world'", rule.id))

    def _belief_instead_of(self, row: Row) -> Row | None:
        belief = None if row.believer else self._state.get(row.kind, row.subject, row.key, self._seer)
        return belief if belief and normalise(belief.value) != normalise(row.value) else None

    def _knows(self, secret: str) -> bool:
        """With no view on record, they know it if they were there when it came out."""
        if view := self._state.get("knowledge", self._seer, secret):
            return view.value in _AWARE
        if not ((entry := self._state.get("ledger", secret, "secret")) and entry.value == "revealed"):
            return False
        return entry.paragraph in self._paragraphs_present(entry.chapter)

    @cached_property
    def _hidden(self) -> dict[str, set[str]]:
        """The terms of each open secret that is kept from them, by its slot."""
        entries = self._state.rows("r.standing = 'open' AND +r.key = 'secret'")
        hidden = (entry for entry in entries if not self._knows(entry.subject))
        return {question_of(entry): own_terms(entry.details.get("text") or entry.subject) for entry in hidden}

    def _betrays(self, text: str) -> bool:
        terms = set(telling_terms(text))
        return any(len(secret & terms) > 1 and is_called_for(secret, [text]) for secret in self._hidden.values())

    def _paragraphs_witnessed(self, chapter: int) -> set[int]:
        """Less those that tell the reader a secret, or the truth of something that they have wrong."""
        if not (present := self._paragraphs_present(chapter)):
            return set()
        for row in self._rows_of(chapter):
            is_their_view = row.kind == "knowledge" and row.subject == self._seer and row.value == "believes"
            is_shut = (secret := secret_of(row)) and not is_their_view and not self._knows(secret)
            if is_shut or self._belief_instead_of(row):
                present.discard(row.paragraph)
        present -= self._relying_on(list(self._hidden), chapter)
        paragraphs = indexed_text(self._book, self._state, chapter).paragraphs
        return {each.paragraph for each in paragraphs if each.paragraph in present and not self._betrays(each.text)}

    def _paragraphs_present(self, chapter: int) -> set[int]:
        """A scene is theirs if state has them act in it or, where it records nothing, if the narration names them."""
        rows, present = self._rows_of(chapter), set[int]()
        recorded = {row.paragraph for row in rows}
        acts = self._relying_on([slot("life", self._seer)], chapter) | {r.paragraph for r in rows if self._acts_in(r)}
        prose = indexed_text(self._book, self._state, chapter)
        if self._book.is_settled(chapter) and not self._book.settlement(chapter).delta.uses:
            acts |= self._opening_with_their_name(prose)  # An imported chapter has no list of who acts in it.
        for scene in _scenes(prose.paragraphs):
            numbers = {each.paragraph for each in scene}
            named = {each.paragraph for each in scene if mentions(_SPEECH.sub(" ", each.text), self._spellings)}
            if numbers & acts or (named and not numbers & recorded):
                marks = named | (numbers & acts)  # A narrator who says "I" is never named.
                present |= {n for n in numbers if not named or any(abs(n - mark) <= _NEAR for mark in marks)}
        return present

    def _opening_with_their_name(self, prose: Prose) -> set[int]:
        """The paragraphs in which a sentence of the narration does."""
        opening = re.compile(f"(?:{'|'.join(re.escape(name) for name, __ in self._spellings)})(?![a-z'’的])")
        narrated = ((each.paragraph, sentences_in(_SPEECH.sub(" ", each.text))) for each in prose.paragraphs)
        return {number for number, sentences in narrated if self._spellings and any(map(opening.match, sentences))}

    def _acts_in(self, row: Row) -> bool:
        if row.believer:
            return row.believer == self._seer
        learns = row.kind == "knowledge" and row.value != "unaware"
        return row.subject == self._seer and (learns or row.kind in ("event", "place"))

    def _rows_of(self, chapter: int) -> list[Row]:
        return self._state.ever("r.since = ? AND r.paragraph", end_of(chapter))

    def _relying_on(self, slots: list[str], chapter: int) -> set[int]:
        sql = "SELECT paragraph FROM reliances WHERE slot IN (SELECT value FROM json_each(?)) AND since = ?"
        return {paragraph for (paragraph,) in self._state.query(sql, (json.dumps(slots), end_of(chapter)))}


def sight_for(book: Book, state: State, asked: Asked) -> Sight:
    return (CharacterSight if asked.seer else Sight)(book, state, asked)


def _without_plans(row: Row) -> Row:
    return row._replace(extra=json.dumps({name: row.details[name] for name in row.details if name not in _PLANS}))


def _scenes(paragraphs: list[Passage]) -> list[list[Passage]]:
    """A line of marks alone, such as `* * *`, stands between two."""
    runs = groupby(paragraphs, lambda each: any(map(str.isalnum, each.text)) or bool(_SPEECH.match(each.text)))
    return [list(run) for is_prose, run in runs if is_prose]
