"""What the earlier chapters say on each query about a chapter, in their own sentences."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from activities.context.lookup import Excerpt, look_up
from manuscripts.prose import Prose, estimate_tokens
from novel_store.book.folder import Book
from novel_store.notes.passages import Notes, notes_of
from novel_store.story.search import spellings
from novel_store.story.state import State
from schemas.context import EXTRA, NOTE, Window
from schemas.findings import Evidence, Query

_OF_THE_BUDGET, _OF_THE_MODEL = 4, 0.4
_LEAST_ROOM = 2000
_HITS_A_QUERY = 5
_POINTERS_A_QUERY = 2
_NOTES_A_QUERY = 2
_POINTER_BYTES = 48
"""Some nine words, or sixteen Han characters."""


@dataclass(frozen=True)
class Hit:
    excerpt: Excerpt
    in_window: bool = False
    repeated: bool = False
    """It has been given for an earlier query."""

    @property
    def label(self) -> str:
        found = self.excerpt
        if found.extra.startswith(NOTE):
            return found.extra
        place = f"{EXTRA if found.extra else ''}{found.chapter}.p{found.paragraph}"
        return f"chapter-{found.chapter}" if self.in_window else place

    @property
    def text(self) -> str:
        """Words that the prompt already holds are pointed at, and not sent again."""
        if self.in_window or self.repeated:
            return _first_words(self.excerpt.text)
        return " ".join(self.excerpt.text.split()) if self.label.startswith(NOTE) else self.excerpt.shown

    @property
    def evidence(self) -> Evidence:
        """An extra is the author's own word, since a paragraph's number would be taken for one in a chapter."""
        found = self.excerpt
        paragraph = None if found.extra else found.paragraph
        return Evidence(ref=self.label, chapter=found.chapter, quote=found.text, paragraph=paragraph)


@dataclass(frozen=True)
class LookedUp:
    query: Query
    hits: list[Hit] = field(default_factory=list)


def evidence_room(budget: int, window_room: int) -> int:
    """The tokens that passages may take, from the reviewers' budget and the largest window that their model takes."""
    return min(_OF_THE_BUDGET * budget, max(_LEAST_ROOM, int(_OF_THE_MODEL * window_room)))


def evidence_for(book: Book, state: State, queries: list[Query], room: int, window: Window) -> list[LookedUp]:
    """In page order. A second look comes after the first and has room of its own, so the first stays a prefix."""
    evidence, given, notes = list[LookedUp](), list[Excerpt](), notes_of(book)
    for second in (False, True):
        asked = sorted((query for query in queries if query.second_look == second), key=lambda query: query.paragraph)
        found = [_best(book, state, query.words, window) for query in asked]
        for query, excerpts in zip(asked, found, strict=True):
            excerpts[1:1] = _noted(notes, state, query.words)
        for query, excerpts in zip(asked, _fitted(found, room // 2 if second else room, window), strict=True):
            evidence.append(LookedUp(query))
            for excerpt in sorted(excerpts, key=lambda each: (each.chapter, each.start)):
                repeated = any(other.overlaps(excerpt) and excerpt.text in other.text for other in given)
                evidence[-1].hits.append(Hit(excerpt, _is_in(window, excerpt), repeated))
                given.append(excerpt)
    return evidence


def worth_a_second_look(evidence: list[LookedUp]) -> bool:
    """Whether the auditor's own queries have found anything that it has not read."""
    return any(not hit.repeated for asked in evidence if asked.query.second_look for hit in asked.hits)


def passages_of(evidence: Iterable[LookedUp]) -> list[Evidence]:
    return [hit.evidence for asked in evidence for hit in asked.hits if not (hit.in_window or hit.repeated)]


def queries_kept(queries: list[Query], old: Prose, new: Prose) -> list[Query]:
    """The queries about paragraphs that a repair has left alone, under their new numbers."""
    numbers = {paragraph.text: paragraph.paragraph for paragraph in new.paragraphs}
    moved = {paragraph.paragraph: numbers[paragraph.text] for paragraph in old.paragraphs if paragraph.text in numbers}
    return [
        Query(paragraph=moved[query.paragraph], question=query.question, words=query.words)
        for query in queries
        if query.paragraph in moved
    ]


def new_paragraphs(old: Prose, new: Prose) -> list[int]:
    known = {paragraph.text for paragraph in old.paragraphs}
    return [paragraph.paragraph for paragraph in new.paragraphs if paragraph.text not in known]


def _best(book: Book, state: State, words: list[str], window: Window) -> list[Excerpt]:
    """The latest chapters, which the reader has anyway, never crowd out an old passage."""
    best = look_up(book, state, words, _HITS_A_QUERY)
    if near := [excerpt for excerpt in best if _is_in(window, excerpt)]:
        return near[:_POINTERS_A_QUERY] + look_up(book, state, words, _HITS_A_QUERY, before=window.first)
    return best


def _noted(notes: Notes, state: State, words: list[str]) -> list[Excerpt]:
    """Like an extra, a note is the author's own word."""
    sought = " ".join(spelling for word in words for spelling in spellings(state, word)) if notes.passages else ""
    found = (passage for passage in notes.nearest(sought, _NOTES_A_QUERY) if not passage.set_aside)
    return [Excerpt(0, passage.line, 0, passage.text, extra=passage.label) for passage in found]


def _is_in(window: Window, excerpt: Excerpt) -> bool:
    return window.holds(excerpt.chapter) and not excerpt.extra


def _fitted(found: list[list[Excerpt]], room: int, window: Window) -> list[list[Excerpt]]:
    """Each query's best passage, then each one's second best, and so on while there is room."""
    kept, paid = [list[Excerpt]() for __ in found], set[Excerpt]()
    for rank in range(_HITS_A_QUERY + _POINTERS_A_QUERY + _NOTES_A_QUERY):
        for excerpts, own in zip(found, kept, strict=True):
            for excerpt in excerpts[rank : rank + 1]:
                hit = Hit(excerpt, _is_in(window, excerpt), excerpt in paid)
                if (tokens := estimate_tokens(f"[{hit.label}] {hit.text}\n")) <= room:
                    room -= tokens
                    own.append(excerpt)
                    paid.add(excerpt)
    return kept


def _first_words(passage: str) -> str:
    text = " ".join(passage.split())
    opening = text.encode()[:_POINTER_BYTES].decode(errors="ignore")
    return f"↑ {text}" if opening == text else f"↑ {opening.rsplit(' ', 1)[0]}…"
