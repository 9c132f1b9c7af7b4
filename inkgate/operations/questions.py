"""Questions about the story. They need no engine and no model."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING

from activities.context.lookup import look_up
from novel_store.book.folder import Book
from novel_store.book.free_notes import note_paths
from novel_store.story.graph import neighbourhood, shortest_path
from novel_store.story.index import LATEST, story
from novel_store.story.names import normalise
from novel_store.story.passages import paragraph_text
from novel_store.story.rows import FOREVER, Row, end_of
from novel_store.story.search import find_passages, spellings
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

_MOST_NEAREST, _FIRST_NOTES = 10, 3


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
        near = sorted({entity for spelling, entity in self.state.names if normalise(name) in normalise(spelling)})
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
            secrets = [
                r
                for r in secrets
                if r.subject in theirs or about.casefold() in f"{r.subject} {r.details.get('text')}".casefold()
            ]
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
            has = " AND ".join(
                ["instr(lower(r.kind || r.subject || r.key || r.value || r.extra), lower(?))"] * len(rest)
            )
            linked = " AND ".join(["r.id IN (SELECT row FROM links WHERE entity = ?)"] * len(named))
            rows = self.state.ever(
                " AND ".join(filter(None, [has, linked])) or "0", *rest, *named, order="r.id DESC LIMIT 12"
            )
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
        groups = [spellings(self.state, word) for word in words if any(char.isalnum() for char in word)]
        if not groups:
            raise InkgateError(_("Give a word to search for."))
        found = find_passages(self._book, self.state, groups)
        written = (_hit(text.chapter, text.extra, passage.paragraph, passage.text) for text, passage in found)
        noted = [_note(each) for each in notes.having(groups)] if (notes := self._notes()) else []
        # A few come first, or a long book's chapters would always crowd them out.
        return list(islice(chain(noted[:_FIRST_NOTES], written, noted[_FIRST_NOTES:]), skip, skip + limit))

    def _notes(self) -> "passages.Notes | None":
        return passages.notes_of(self._book) if note_paths(self._book, "canon", with_word=True) else None

    def nearest(self, words: list[str], limit: int = _MOST_NEAREST) -> list[Json]:
        """For when no paragraph has every word: the passages with the most, and the rarest, of them. The best first."""
        found = look_up(self._book, self.state, words, min(limit, _MOST_NEAREST))
        written = [_hit(each.chapter, each.extra, each.paragraph, " ".join(each.text.split())) for each in found]
        noted = notes.nearest(" ".join(words), _FIRST_NOTES) if (notes := self._notes()) else []
        return [*written[:1], *map(_note, noted), *written[1:]][: min(limit, _MOST_NEAREST)]

    def graph(self, name: str, to: str | None, hops: int) -> list[Json]:
        start = self.entity(name)
        edges = shortest_path(self.state, start, self.entity(to)) if to else neighbourhood(self.state, start, hops)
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
