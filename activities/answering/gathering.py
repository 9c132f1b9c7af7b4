"""The evidence for a question, from the graph and the text. Each kind has a fixed room, however long the book."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, combinations, islice

from activities.answering.sight import sight_for
from activities.answering.sources import Source
from activities.context.history import summaries
from activities.context.lookup import Excerpt, look_up, source_of
from activities.context.memory import Memory
from activities.context.recall import recall, secret_of
from activities.context.turns import in_turns
from manuscripts.prose import Prose, estimate_tokens
from novel_store.book.folder import Book
from novel_store.live_graph.database import GraphUnavailable
from novel_store.live_graph.graph import updated_graph
from novel_store.notes.passages import notes_of
from novel_store.story.graph import Ties, neighbourhood, shortest_path, ties_in_index
from novel_store.story.passages import indexed_text
from novel_store.story.rows import Row, end_of, start_of
from novel_store.story.state import State
from schemas.questions import FACT_TOKENS, NOTE_TOKENS, PASSAGE_TOKENS, SUMMARY_TOKENS, Asked, Quote, Searches
from schemas.user_config import Neo4j

MOST_SEARCHES = 6
_MOST_WORDS, _MOST_NAMED, _NAMES_OFFERED = 10, 4, 30
_HITS, _HITS_FOR_A_CHARACTER = 6, 24
"""For each search. Many are then found to be from scenes that the character was not in."""
_ROWS, _TIES, _ENTRIES, _KNOWERS, _EARLIER = 60, 8, 30, 12, 2
_LEAST_SHARE = 60


def moment_of(asked: Asked) -> int:
    """It is fixed when the question is asked, so a chapter that settles meanwhile changes no prompt."""
    return end_of(asked.chapter) if asked.looks_back and asked.chapter else start_of(asked.chapter + 1)


class Gatherer:
    def __init__(self, book: Book, state: State, asked: Asked) -> None:
        self._book, self._state, self._asked = book, state, asked
        self._sight, self._language = sight_for(book, state, asked), book.language()

    def names(self) -> list[str]:
        """The first and the latest, so that a question in other words, or in another language, can find its people."""
        ends = (f"r.id {way} LIMIT {_NAMES_OFFERED}" for way in ("ASC", "DESC"))
        rows = (row for order in ends for row in self._state.rows("r.kind = 'entity'", order=order))
        return list(dict.fromkeys(row.subject for row in rows if self._sight.seen(row)))

    def sources(self, wanted: Searches, neo4j: Neo4j | None = None) -> list[Source]:
        state, asked = self._state, self._asked
        searches = [[word[:40] for word in words[:_MOST_WORDS]] for words in wanted.searches[:MOST_SEARCHES] if words]
        named = [*state.mentioned(asked.question), *map(state.resolve, wanted.names[: 2 * _MOST_NAMED]), asked.seer]
        entities = [name for name in dict.fromkeys(named) if name][:_MOST_NAMED]
        lines = [asked.question, *map(" ".join, searches)]
        recalled = [each.row for each in recall(state, lines, entities, limit=_ROWS)[0]]
        rows = in_turns(recalled, self._ties(entities, neo4j), *map(self._entries, dict.fromkeys(wanted.ledgers)))
        written = [*_fitted(self._facts(rows), FACT_TOKENS), *_fitted(self._passages(searches), PASSAGE_TOKENS)]
        return [
            *(self._summaries() if wanted.broad and self._sight.has_summaries else []),
            *(_fitted(self._notes(lines), NOTE_TOKENS) if self._sight.has_plans else []),
            *sorted(written, key=lambda source: (source.place.chapter or 0, source.start)),
        ]

    def _ties(self, entities: list[str], neo4j: Neo4j | None) -> list[Row]:
        """Either store gives the same."""
        if neo4j and entities:
            with suppress(GraphUnavailable), updated_graph(self._book, neo4j) as graph, graph.ties(self._state) as ties:
                return self._joining(entities, ties)
        return self._joining(entities, partial(ties_in_index, self._state))

    def _joining(self, entities: list[str], ties: Ties) -> list[Row]:
        seer = self._asked.seer
        paths = [shortest_path(ties, *pair, seer) or [] for pair in combinations(entities[:3], 2)]
        around = [neighbourhood(ties, entity, 1, seer)[: -_TIES - 1 : -1] for entity in entities]
        return [edge.row for edge in chain(*(path[:_TIES] for path in paths), in_turns(*around))]

    def _entries(self, ledger: str) -> list[Row]:
        """The oldest that are open, and the latest."""
        rows = self._state.rows("r.standing = 'open' AND +r.key = ?", ledger)
        return list(islice(in_turns(rows[::-1], rows), min(len(rows), _ENTRIES)))

    def _facts(self, rows: Iterable[Row]) -> Iterator[Source]:
        given: set[int] = set()
        for row in chain.from_iterable(map(self._with_its_story, rows)):
            if (seen := self._sight.seen(row)) and seen.id not in given:
                given.add(seen.id)
                yield self._fact(seen)

    def _with_its_story(self, row: Row) -> list[Row]:
        """A secret comes with those who know it, and what changes hands or stands between people with its past."""
        if row.kind == "ledger" and secret_of(row):
            return [row, *self._state.knowers(row.subject)[-_KNOWERS:]]
        has_a_past = row.kind in ("holder", "relation", "life", "ledger") and not self._asked.seer
        return [row, *(self._sight.before(row, _EARLIER) if has_a_past else [])]

    def _fact(self, row: Row) -> Source:
        record = row.line(self._language)
        until = row.until // 2 if row.until <= self._state.moment else None
        if not row.paragraph:
            place = Quote(source="author", quote=row.quote or record, path=row.source)
            return Source(place, record=record, until=until)
        excerpt = source_of(self._book, self._state, row.chapter, row.paragraph, row.quote)
        if source := excerpt and self._passage(excerpt):
            return replace(source, record=record, until=until)
        # A character knows it, though they were not there for its sentence. The author approved it all the same.
        return Source(Quote(source="record", quote=record, chapter=row.chapter), record=record, until=until)

    def _passages(self, searches: list[list[str]]) -> Iterator[Source]:
        """Each search's best, then each one's second best, and so on."""
        hits, given = _HITS_FOR_A_CHARACTER if self._asked.seer else _HITS, list[Excerpt]()
        for found in in_turns(*(look_up(self._book, self._state, words, hits) for words in searches)):
            excerpt = reduce(Excerpt.without, given, found)
            if excerpt.text and (source := self._extra(excerpt) if excerpt.extra else self._passage(excerpt)):
                given.append(excerpt)
                yield source

    def _passage(self, excerpt: Excerpt) -> Source | None:
        """Cut down to its own paragraph, if it runs into one that may not be shown."""
        prose, chapter = indexed_text(self._book, self._state, excerpt.chapter), excerpt.chapter
        start, end = excerpt.start, excerpt.start + len(excerpt.text)
        touched = [each for each in prose.paragraphs if each.start < end and start < each.end]
        shown = [each for each in touched if self._sight.shows_paragraph(chapter, each.paragraph)]
        if shown != touched:
            if not (own := next((each for each in shown if each.paragraph == excerpt.paragraph), None)):
                return None
            start, end = max(start, own.start), min(end, own.end)
        place = Quote(source="chapter", quote=prose.text[start:end], chapter=chapter)
        return Source(place, prose, start, lead_in="" if self._asked.seer else excerpt.lead_in)

    def _extra(self, excerpt: Excerpt) -> Source | None:
        if self._sight.shows_extra(excerpt.chapter):
            for path, text in self._state.query("SELECT path, text FROM extras WHERE follows = ?", (excerpt.chapter,)):
                if text.startswith(excerpt.text, excerpt.start):
                    place = Quote(
                        source="extra", quote=excerpt.text, chapter=excerpt.chapter, path=path, title=excerpt.extra
                    )
                    return Source(place, Prose(text), excerpt.start)
        return None

    def _notes(self, lines: list[str]) -> Iterator[Source]:
        notes = notes_of(self._book)
        for passage in dict.fromkeys(in_turns(*(notes.nearest(line, 2) for line in lines))):
            if not passage.set_aside:
                yield Source(Quote(source="author", quote=passage.text, path=passage.path))

    def _summaries(self) -> list[Source]:
        """Oldest first, and coarser with distance. Each has an equal share of the room."""
        told = list(summaries(Memory(self._book, self._state, self._asked.chapter + 1, self._language, [])))
        share, sources = max(_LEAST_SHARE, SUMMARY_TOKENS // (len(told) or 1)), []
        for summary in reversed(told):
            numbers = [int(number) for number in summary.label.split("-")[1:]]
            words = summary.text if estimate_tokens(summary.text) <= share else Prose(summary.text).ending(share)
            sources.append(Source(Quote(source="summary", quote=words, first_chapter=numbers[0], chapter=numbers[-1])))
        return sources


def _fitted(sources: Iterable[Source], room: int) -> Iterator[Source]:
    for source in sources:
        if (tokens := estimate_tokens(source.lead_in + source.words + source.record) + 8) <= room:
            room -= tokens
            yield source
        if room < _LEAST_SHARE:
            return
