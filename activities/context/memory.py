"""Story state, as context."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from activities.context.recall import Recalled, hidden_from_writer, secret_of
from activities.context.sources import EVERYONE
from novel_store.book.folder import Book
from novel_store.book.paths import PROPOSALS, chapter_paths
from novel_store.notes.secrecy import is_called_for, own_terms
from novel_store.story.habits import Habits
from novel_store.story.index import PROPOSED
from novel_store.story.items import claim_of, statement, unconfirmed
from novel_store.story.names import normalise
from novel_store.story.passages import paragraph_text
from novel_store.story.rows import Row, source_path
from novel_store.story.search_terms import telling_terms
from novel_store.story.state import State
from schemas.base import sha256
from schemas.context import Audience, Section, Source
from schemas.contract import Contract
from schemas.delta import Change
from schemas.findings import Evidence
from schemas.words import Language, Words, _

_RECALLED_PASSAGES = 3
_PASSAGE_CHARACTERS = 500
_LONG_AGO = 4
_MOST_UNCONFIRMED = 30
_NOT_THE_WRITER: list[Audience] = ["planner", "others"]


@lru_cache(maxsize=2048)
def _shown(row: Row, language: Language) -> tuple[str, Evidence]:
    return row.line(language), row.evidence(language)


@dataclass(frozen=True)
class Memory:
    book: Book
    state: State
    chapter: int
    language: Language
    cast: list[str]
    contract: Contract | None = None
    _records: dict[str, tuple[str, str]] = field(default_factory=dict)

    def source(self, label: str, section: Section, prefix: str, text: str, why: Words) -> Source:
        """A source that is traced to a record in `memory/deltas/`, whose hash the index already has."""
        if prefix not in self._records:
            self.look_up([prefix])
        (path, digest), reason = self._records[prefix], why.say(self.language)
        return Source(
            label=label, section=section, path=path, sha256=digest, reason=reason, text=text, audiences=EVERYONE
        )

    def look_up(self, prefixes: list[str]) -> None:
        """Find many records' hashes at once."""
        if "plan" in prefixes:
            self._records["plan"] = PROPOSALS, sha256(self.book.text(PROPOSALS))
        names = {source_path(prefix).rpartition("/")[2]: prefix for prefix in set(prefixes) - {"plan"}}
        sql = "SELECT name, stamp, sha256 FROM sources WHERE name IN (SELECT value FROM json_each(?))"
        for name, stamp, digest in self.state.query(sql, (json.dumps([*names]),)):
            prefix = names[name]
            path = chapter_paths(int(prefix)).proposal if stamp == PROPOSED else source_path(prefix)
            self._records[prefix] = path, digest or sha256(self.book.text(path))

    def rows(self, recalled: list[Recalled], section: Section) -> Iterator[Source]:
        prefixes = [each.row.ref.partition(".")[0] for each in recalled]
        self.look_up(prefixes)
        secrets = self.state.secrets([name for each in recalled if (name := secret_of(each.row))], self.cast)
        hidden = self.hidden(secrets)
        for (row, reason, core), prefix in zip(recalled, prefixes, strict=True):
            (path, digest), (text, evidence) = self._records[prefix], _shown(row, self.language)
            yield Source(
                label=row.ref,
                section=section,
                path=path,
                sha256=digest,
                reason=reason.say(self.language),
                text=text,
                pinned=core and row.subject in self.cast,
                evidence=evidence,
                audiences=_NOT_THE_WRITER if secret_of(row) in hidden else EVERYONE,
            )

    def demands_about(self, truth: str) -> list[str]:
        """What the contract says is to happen, to all those whom a secret names."""
        lines, named = self.contract.lines() if self.contract else {}, set(self.state.mentioned(truth))
        asked = (line for label, line in lines.items() if not label.startswith("forbidden"))
        return [line for line in asked if named.issubset(self.state.mentioned(line))]

    def hidden(self, secrets: list[Row]) -> set[str]:
        """Those that the writer is not told.

        One that came from the author's notes is on no page. It is not enough that its keeper is in the scene: the
        viewpoint must know it, or the contract call for it.
        """
        entries = [row for row in secrets if row.kind == "ledger"]
        noted = [row for row in entries if self.state.history("ledger", row.subject, "secret")[0].is_from_notes]
        viewpoint = self.state.mentioned(self.contract.viewpoint) if self.contract else []
        unneeded = {row.subject for row in noted if not self._is_called_for(row)}
        known = [row for row in secrets if row.kind == "ledger" or row.value == "knows"]
        on_the_page = hidden_from_writer(secrets, self.cast, self.chapter) - {row.subject for row in noted}
        return on_the_page | (unneeded & hidden_from_writer(known, viewpoint, self.chapter))

    def _is_called_for(self, secret: Row) -> bool:
        truth = secret.details.get("text", "")
        names = " ".join(name for name, entity in self.state.names if name in truth)
        # An entry that bears a person's name is not called for whenever they are.
        name = "" if self.state.resolve(secret.subject) else normalise(secret.subject)
        is_named = bool(name) and any(name in normalise(line) for line in self.demands_about(""))
        return is_named or is_called_for(own_terms(truth) - set(telling_terms(names)), self.demands_about(truth))

    def passages(self, recalled: list[Recalled]) -> Iterator[Source]:
        """The paragraphs behind the old facts that matter most, for the detail and the voice that a fact leaves out."""
        old = [r.row for r in recalled if not r.core and r.row.paragraph and r.row.chapter <= self.chapter - _LONG_AGO]
        places = {(row.chapter, row.paragraph): row for row in reversed(old[:_RECALLED_PASSAGES])}
        for (chapter, paragraph), row in sorted(places.items()):
            text = paragraph_text(self.book, self.state, chapter, paragraph)
            start = max(0, min(text.find(row.quote) - _PASSAGE_CHARACTERS // 2, len(text) - _PASSAGE_CHARACTERS))
            excerpt = text[start : start + _PASSAGE_CHARACTERS]
            piece = self.source(
                f"{chapter}.p{paragraph}",
                "recalled",
                str(chapter),
                excerpt,
                _("where {ref} was established", ref=row.ref),
            )
            piece.evidence, piece.audiences = row.evidence(self.language), _NOT_THE_WRITER
            yield piece

    def unconfirmed(self) -> Iterator[Source]:
        mark = _("(unconfirmed) ").say(self.language)
        waiting = [(ref, item) for ref, item in unconfirmed(self.book, self.state).items() if not item.flagged]
        # Once a chapter has said a thing, the plan's guess at it is of no more use.
        unsaid = [(ref, item) for ref, item in waiting if not (ref.startswith("plan.") and self._said(item))]
        for ref, item in unsaid[-_MOST_UNCONFIRMED:]:
            piece = self.source(
                ref, "state", ref.partition(".")[0], mark + statement(item, self.language), _("awaits the author")
            )
            if item.kind == "knowledge" or getattr(item, "ledger", "") == "secret":
                piece.audiences = _NOT_THE_WRITER
            yield piece

    def _said(self, item: Change) -> bool:
        claim = claim_of(item, self.state)
        return bool(claim and self.state.rows("r.slot = ?", claim[0]))

    def habits(self) -> Iterator[Source]:
        if warnings := Habits.of(self.state).warnings():
            text = "\n".join(f"- {warning.say(self.language)}" for warning in warnings)
            piece = self.source("habits", "habits", str(self.chapter - 1), text, _("measured across the book"))
            piece.audiences = ["writer"]
            yield piece
