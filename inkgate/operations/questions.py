"""Questions about the story. They need no engine and no model."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, groupby, islice
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from activities.context.lookup import look_up
from manuscripts.prose import Prose
from novel_store.book.folder import Book
from novel_store.book.free_notes import note_paths
from novel_store.book.paths import chapter_paths
from novel_store.story.finding import matching_rows, phrases_in
from novel_store.story.graph import Ties, neighbourhood, shortest_path, ties_in_index
from novel_store.story.index import LATEST, story
from novel_store.story.passages import paragraph_text
from novel_store.story.rows import FOREVER, Row, end_of
from novel_store.story.search import find_passages, paragraphs_having, spellings
from novel_store.story.search_terms import spaced
from novel_store.story.state import State
from schemas.base import Json
from schemas.delta import OPEN_STATES
from schemas.errors import InkgateError
from schemas.lazy import lazy_import
from schemas.words import NOTHING, _, sentences

if TYPE_CHECKING:
    from novel_store.notes import passages
else:
    passages = lazy_import("novel_store.notes.passages")

_MOST_NEAREST, _FIRST_NOTES, _MOST_REASONS = 10, 3, 12
_QUOTES = frozenset('"“”＂「」『』')


@contextmanager
def asking(book: Book, at: int | None) -> Iterator["Questions"]:
    """About the story as chapter `at` leaves it, or as it stands now."""
    last = book.next_chapter() - 1
    if at is not None and at > last:
        raise InkgateError(_("Chapter {at} is not settled: the last is {last}.", at=at, last=last))
    # Chapter 0 leaves the story as the author set it up.
    with story(book, LATEST if at is None else max(2, end_of(at))) as state:
        yield Questions(book, state, last if at is None else at)


class Questions:
    def __init__(self, book: Book, state: State, chapter: int) -> None:
        self._book = book
        self._language = book.language()
        self.state = state
        self.chapter = chapter

    def told(self, row: Row) -> Json:
        said = {"ref": row.ref, "statement": row.line(self._language), "kind": row.kind, "subject": row.subject}
        said |= {"key": row.key, "value": row.value, "believer": row.believer}
        ends = None if row.until == FOREVER else row.until // 2
        return said | {"chapter": row.chapter, "until": ends, "paragraph": row.paragraph or None, "quote": row.quote}

    def entity(self, name: str) -> str:
        if entity := self.state.resolve(name):
            return entity
        sought = "".join(spaced(name).split())
        spelled = [("".join(spaced(spelling).split()), entity) for spelling, entity in self.state.names if sought]
        near = sorted({e for each, e in spelled if each == sought} or {e for each, e in spelled if sought in each})
        if len(near) == 1:
            return near[0]
        unknown = _("Nothing in the story is called {name}.", name=name)
        hint = _("Perhaps: {names}.", names=near[:8]) if near else NOTHING
        raise InkgateError(sentences(unknown, hint), next_command="inkgate state")

    def entry(self, row: Row) -> Json:
        is_open = row.value in OPEN_STATES
        late = is_open and row.key != "secret" and 0 < row.details.get("due", 0) < self.chapter
        named = {"ledger": row.key, "name": row.subject, "status": row.value, "open": is_open, "overdue": late}
        return self.told(row) | named | row.details

    def secret(self, row: Row) -> Json:
        who = [
            self.told(k) | {"who": k.subject, "stance": k.value, **k.details} for k in self.state.knowers(row.subject)
        ]
        return self.told(row) | {"name": row.subject, "status": row.value, **row.details} | {"who": who}

    def ledger(self, ledger: str | None, *, closed_too: bool) -> list[Json]:
        entries = [self.entry(row) for row in self.state.entries(only_open=not closed_too) if ledger in (None, row.key)]
        return sorted(entries, key=lambda entry: (entry["ledger"], not entry["overdue"], entry["chapter"]))

    def who_knows(self, about: str | None) -> list[Json]:
        """About one secret, those that a person has a view of or is the subject of, or all that are not yet out."""
        secrets = self.state.rows("r.kind = 'ledger' AND r.key = 'secret'")
        if about is None:
            secrets = [row for row in secrets if row.value in OPEN_STATES]
        elif exact := self.state.get("ledger", about, "secret"):
            secrets = [exact]
        else:
            person = self.state.resolve(about)
            rows = self.state.about([person], "r.kind IN ('ledger', 'knowledge')") if person else []
            theirs = {row.key if row.kind == "knowledge" else row.subject for row in rows}
            theirs |= {row.subject for row in matching_rows(secrets, [about])}
            secrets = [row for row in secrets if row.subject in theirs]
            if not secrets and not person:
                raise InkgateError(
                    _("No secret or person matches {about}.", about=about), next_command="inkgate who-knows"
                )
        return [self.secret(row) for row in secrets]

    def facts(self, name: str | None) -> list[Json]:
        """All that holds of one entity; or, of everyone, what they are, whether they live, where, and who has what."""
        if name:
            return [self.told(row) for row in self.state.about([self.entity(name)])]
        rows = self.state.rows("r.kind IN ('entity', 'life', 'place', 'holder', 'rule', 'time') AND r.believer = ''")
        return [self.told(row) for row in sorted(rows, key=lambda row: (row.subject, row.kind != "entity"))]

    def why(self, words: list[str]) -> list[Json]:
        """A fact by its ref, or the facts that have all these words: each with its sentence and its approval."""
        rows = self.state.ever("r.ref = ?", words[0]) if len(words) == 1 else []
        if not rows:
            phrase = " ".join(words)
            named = [entity] if (entity := self.state.resolve(phrase)) else self.state.mentioned(phrase)
            for spelling, owner in sorted(self.state.names, key=lambda pair: -len(pair[0])):
                phrase = phrase.replace(spelling, " ") if owner in named else phrase
            rest = [] if entity else phrase.split()
            linked = " AND ".join(["r.id IN (SELECT row FROM links WHERE entity = ?)"] * len(named))
            rows = self.state.ever(linked or "1", *named, order="r.id DESC") if named or rest else []
            for word in rest:  # A word may also name what kind of fact is meant, as `life` or `revealed` does.
                having = {row.id for row in matching_rows(rows, [word])}
                rows = [row for row in rows if row.id in having or word.lower() in (row.kind, row.key, row.value)]
            rows = rows[:_MOST_REASONS]
        if not rows:
            raise InkgateError(_("No fact matches {words}.", words=" ".join(words)), next_command="inkgate state")
        return [self.told(row) | self._grounds(row) for row in rows]

    def _grounds(self, row: Row) -> Json:
        record = self._book.data(row.source)
        decided = record.get("approval", record)
        approval = {"by": decided["by"], "at": record.get("settled_at") or record["at"], "why": decided.get("why", "")}
        passage = paragraph_text(self._book, self.state, row.chapter, row.paragraph) if row.paragraph else None
        return {"passage": passage, "record": row.source, "approval": approval | {"origin": record["origin"]}}

    def search(self, words: list[str], limit: int, skip: int = 0) -> list[Json]:
        """Notes and settled paragraphs that have every word, the latest first. A name also finds its aliases."""
        if not (groups := self.sought(words)):
            raise InkgateError(_("Give a word to search for."))
        written = self._paragraphs_having(groups)
        noted = [_note(each) for each in notes.having(groups)] if (notes := self._notes()) else []
        # A few come first, or a long book's chapters would always crowd them out.
        return list(islice(chain(noted[:_FIRST_NOTES], written, noted[_FIRST_NOTES:]), skip, skip + limit))

    def sought(self, words: list[str]) -> list[list[str]]:
        """Each word or quoted phrase, with its aliases. Several words that came as one are a phrase too."""
        phrases = (each for word in words for each in (phrases_in(word) if _QUOTES & set(word) else [word]))
        return [spellings(self.state, phrase) for phrase in phrases if spaced(phrase)]

    def _paragraphs_having(self, groups: list[list[str]]) -> Iterator[Json]:
        """A chapter that has been edited since it was indexed is read as it is now."""
        for __, own in groupby(find_passages(self._book, self.state, groups), key=lambda pair: id(pair[0])):
            for text, passage in own:
                if text.extra:
                    page = {"page": PurePosixPath(text.path).stem}
                    yield _hit(text.chapter, text.extra, passage.paragraph, passage.text) | page
                elif (now := self._manuscript(text.chapter)) and now.sha256 != text.prose.sha256:
                    yield from (_hit(text.chapter, "", p.paragraph, p.text) for p in paragraphs_having(now, groups))
                    break
                else:
                    yield _hit(text.chapter, "", passage.paragraph, passage.text)

    def _manuscript(self, chapter: int) -> Prose | None:
        with suppress(InkgateError):
            return self._book.prose(chapter_paths(chapter).manuscript)
        return None

    def _notes(self) -> "passages.Notes | None":
        return passages.notes_of(self._book) if note_paths(self._book, "canon", with_word=True) else None

    def nearest(self, words: list[str], limit: int = _MOST_NEAREST) -> list[Json]:
        """For when no paragraph has every word: the passages with the most, and the rarest, of them. The best first."""
        found = look_up(self._book, self.state, words, min(limit, _MOST_NEAREST))
        written = [_hit(each.chapter, each.extra, each.paragraph, " ".join(each.text.split())) for each in found]
        noted = notes.nearest(" ".join(words), _FIRST_NOTES) if (notes := self._notes()) else []
        return [*written[:1], *map(_note, noted), *written[1:]][: min(limit, _MOST_NEAREST)]

    def graph(self, name: str, to: str | None, hops: int, seer: str = "", ties: Ties | None = None) -> list[Json]:
        """As `seer` believes it to be, if one is named. The index answers, unless `ties` come from elsewhere."""
        start, believer, ties = (
            self.entity(name),
            seer and self.entity(seer),
            ties or partial(ties_in_index, self.state),
        )
        edges = (
            shortest_path(ties, start, self.entity(to), believer) if to else neighbourhood(ties, start, hops, believer)
        )
        return [
            self.told(edge.row) | {"source": edge.source, "label": edge.label, "target": edge.target}
            for edge in edges or []
        ]


def _note(passage: "passages.Passage") -> Json:
    """As an extra that comes before the first chapter, under its file's name."""
    return _hit(0, passage.path, passage.line, " ".join(passage.text.split()))


def _hit(chapter: int, extra: str, paragraph: int, text: str) -> Json:
    """An extra's chapter is the one that it follows."""
    return {"chapter": chapter, "paragraph": paragraph, "text": text} | ({"extra": extra} if extra else {})
