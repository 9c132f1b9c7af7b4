"""Looking a question up in the earlier chapters' own sentences, which hold much that no archivist records."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from manuscripts.prose import HAN, Passage, Prose, estimate_tokens
from novel_store.book.folder import Book
from novel_store.story.names import terms
from novel_store.story.passages import find_passages, indexed_text
from novel_store.story.rows import start_of
from novel_store.story.state import State

_MOST_HITS = 300
_PARAGRAPHS_READ = 10
_PARAGRAPHS_A_CHAPTER = 30
_NAME_WEIGHT = 2.0
_SHORTEST, _LONGEST = 16, 90
"""An excerpt's tokens. A short sentence needs its neighbour, to say who speaks or what "it" is."""


@dataclass(frozen=True)
class Excerpt:
    chapter: int
    paragraph: int
    start: int
    text: str
    lead_in: str = ""
    """If the text says only "he", the nearest earlier sentence that names someone. It is a clue, and no more."""

    @property
    def shown(self) -> str:
        """What a model reads. `text` alone is the chapter's own run of words, for quoting."""
        return f"{self.lead_in} […] {self.text}" if self.lead_in else self.text

    def overlaps(self, other: "Excerpt") -> bool:
        ends = self.start + len(self.text), other.start + len(other.text)
        return self.chapter == other.chapter and max(self.start, other.start) < min(ends)


def look_up(book: Book, state: State, words: list[str], limit: int, before: int | None = None) -> list[Excerpt]:
    """The sentences that have the most, and the rarest, of the words. A name also finds its aliases.

    With `before`, only the chapters before that one are searched.
    """
    if before is not None:
        state = state.at(min(state.moment, start_of(before)))
    entities = {word: entity for word in words if (entity := state.resolve(word))}
    people = [[s.casefold() for s, owner in state.names if owner == entity] for entity in set(entities.values())]
    # A thing is seldom called by its whole name, so that is looked for word by word as well.
    topics = [word for word in words if word not in entities or not _is_character(state, entities[word])]
    stems = sorted({stem for word in topics for stem in terms(word) or [word.casefold()] if stem.isalnum()})
    weights, scores = dict[str, float](), Counter[tuple[int, int]]()
    for stem in stems:
        hits = find_passages(state, [[stem]], _MOST_HITS, stems=True)
        weights[stem] = math.log(1 + _PARAGRAPHS_A_CHAPTER * (state.moment // 2) / (len(hits) + 1))
        if len(hits) == _MOST_HITS:  # Only the latest were given, and the one that matters may be old.
            weights[stem] = min(weights[stem], _NAME_WEIGHT)
            hits += [hit for names in people for hit in find_passages(state, [[stem], names], _MOST_HITS, stems=True)]
        scores.update(dict.fromkeys(hits, weights[stem]))
    for names in people:
        hits = find_passages(state, [names, stems] if stems else [names], _MOST_HITS, stems=True)
        scores.update(dict.fromkeys(hits, _NAME_WEIGHT))

    def weight(text: str) -> float:
        lowered = text.casefold()
        found = sum(worth for stem, worth in weights.items() if _has(lowered, stem))
        return found + _NAME_WEIGHT * sum(any(name in lowered for name in names) for names in people)

    ranked = []
    for chapter, paragraph in sorted(scores, key=lambda place: (-scores[place], place))[:_PARAGRAPHS_READ]:
        prose = indexed_text(book, state, chapter)
        if sentences := [sentence for sentence in prose.sentences if sentence.paragraph == paragraph]:
            best = excerpt_around(prose, chapter, max(sentences, key=lambda sentence: weight(sentence.text)))
            ranked.append((weight(best.text) + scores[chapter, paragraph] / 2, best))
    return [excerpt for _, excerpt in sorted(ranked, key=lambda pair: -pair[0])[:limit]]


def source_of(book: Book, state: State, chapter: int, paragraph: int, quote: str) -> Excerpt | None:
    """The sentence that a fact's quote is from."""
    prose = indexed_text(book, state, chapter)
    for passage in prose.paragraphs[paragraph - 1 : paragraph] if paragraph else ():
        at = passage.start + max(0, passage.text.find(quote)) + len(quote) // 2
        sentences = [sentence for sentence in prose.sentences if sentence.paragraph == paragraph]
        return excerpt_around(prose, chapter, next((each for each in sentences if each.end > at), sentences[-1]))
    return None


def excerpt_around(prose: Prose, chapter: int, sentence: Passage) -> Excerpt:
    start, end = sentence.start, sentence.end
    others = (each for each in prose.sentences if each.paragraph == sentence.paragraph and each is not sentence)
    for other in sorted(others, key=lambda each: max(each.start - sentence.end, sentence.start - each.end)):
        wider = min(start, other.start), max(end, other.end)
        if estimate_tokens(prose.text[start:end]) < _SHORTEST and estimate_tokens(prose.text[slice(*wider)]) < _LONGEST:
            start, end = wider
    return Excerpt(chapter, sentence.paragraph, start, prose.text[start:end])


def _is_character(state: State, entity: str) -> bool:
    row = state.get("entity", entity)
    return bool(row and row.key == "character")


def _has(lowered: str, stem: str) -> bool:
    return stem in lowered and bool(HAN.match(stem) or re.search(rf"\b{re.escape(stem)}", lowered))
