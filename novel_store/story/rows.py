"""A row of story state, and how it is said."""

import json
from functools import lru_cache
from typing import Any, NamedTuple

from novel_store.book.paths import SETTLEMENTS, work_id
from schemas.delta import NOBODY_NAMED, OPEN_STATES
from schemas.findings import Evidence
from schemas.vocabulary import code_word
from schemas.words import Language, Words, _, joined, pgettext, sentences, verbatim

FOREVER = 2**40
_DEFINING, _GENDER = frozenset(("entity", "life", "place")), frozenset(("gender", "性别"))


def start_of(chapter: int) -> int:
    """Moments order the deltas: the author's changes for a chapter come at its start, and its own at its end."""
    return 2 * chapter


def end_of(chapter: int) -> int:
    return 2 * chapter + 1


class Row(NamedTuple):
    """One thing that holds from `since` up to `until`.

    kind       subject   key               value        object
    entity     its name  its type          description
    (aspect)   entity    as in `Fact`      the value    the entity that the key or value names
    ledger     the entry the ledger        its status
    knowledge  who       the secret        the stance
    event      who       the action        the object
    """

    ref: str
    """`12.f3` is item f3 of chapter 12, and `a4.f1` an item of the author's fourth change."""
    kind: str
    subject: str
    key: str = ""
    value: str = ""
    object: str = ""
    believer: str = ""
    extra: str = "{}"
    quote: str = ""
    paragraph: int = 0
    since: int = 0
    until: int = FOREVER
    terms: str = ""
    id: int = 0

    @property
    def chapter(self) -> int:
        return self.since // 2

    @property
    def defining(self) -> bool:
        """Part of who someone is: what they are, whether they live, and where."""
        kind = self.kind
        return (self.key in _GENDER if kind == "trait" else kind in _DEFINING) and not self.believer

    @property
    def is_from_notes(self) -> bool:
        """Of the author's own changes, only those have a sentence and no paragraph."""
        return self.ref.startswith("a") and bool(self.quote) and not self.paragraph

    @property
    def pull(self) -> int:
        """However old a row is, it is recalled when the entities that a text names pull on it by 2 between them."""
        if self.defining or self.kind in ("holder", "rule", "note"):
            return 2
        return int(self.kind in ("kin", "relation") or (self.kind == "ledger" and self.value in OPEN_STATES))

    @property
    def details(self) -> dict[str, Any]:
        """Shared between rows, so not to be changed."""
        return _parsed(self.extra)

    @property
    def source(self) -> str:
        return source_path(self.ref.partition(".")[0])

    def evidence(self, language: Language) -> Evidence:
        return Evidence(
            ref=self.ref,
            chapter=self.chapter,
            quote=self.quote or self.line(language),
            paragraph=self.paragraph or None,
        )

    def line(self, language: Language) -> str:
        """In the archivist's own terms, so that it can use the same names and keys again."""
        return self._said().say(language)

    def _said(self) -> Words:
        subject, key, value = self.subject, self.key, self.value
        if self.kind == "ledger":
            ledger, status = code_word("ledger", key), code_word("status", value)
            return _(
                "{ledger} «{name}» {status}: {entry}", ledger=ledger, name=subject, status=status, entry=self._entry()
            )
        if self.kind == "entity":
            kind = code_word("type", key)
            if aliases := self.details["aliases"]:
                kind = _("{kind}; also called {aliases}", kind=kind, aliases=aliases)
            return sentences(_("{name} ({kind})", name=subject, kind=kind), verbatim(value))
        if self.kind == "knowledge":
            return self._knowledge()
        if self.kind == "event":
            return joined([subject, key, value], verbatim(" "))
        return self._fact()

    def _fact(self) -> Words:
        aspect = code_word("aspect", self.kind)
        if self.kind == "trait":
            aspect = _("trait({key})", key=self.key)
        elif self.key:
            aspect = _("{aspect}({key})", aspect=aspect, key=self.key)
        value = code_word("life", self.value) if self.kind == "life" else verbatim(self.value)
        value = value if self.value else _("no longer")
        said = _("{subject} · {aspect}: {value}", subject=self.subject, aspect=aspect, value=value)
        if self.kind == "time" and self.subject in ("story", "故事"):
            said = _("story · {aspect}: {value}", aspect=aspect, value=value)
        if self.believer == NOBODY_NAMED:
            return _("{fact} (only hearsay)", fact=said)
        return _("{fact} (only according to {believer})", fact=said, believer=self.believer) if self.believer else said

    def _entry(self) -> Words:
        entry = self.details
        shown = ("latest", "debtor", "creditor", "gain", "trigger", "notes")
        notes = [
            _("{name}: {what}", name=code_word("entry", name), what=entry[name]) for name in shown if entry.get(name)
        ]
        if due := entry.get("due"):
            early = _("not to come out before chapter {due}", due=due)
            notes.append(early if self.key == "secret" else _("due by chapter {due}", due=due))
        if self.key == "secret":
            notes.append(_("the reader knows") if entry.get("reader_knows") else _("kept from the reader"))
        text = verbatim("" if entry.get("text") == self.subject else str(entry.get("text", "")))
        listed = joined(notes, pgettext("between clauses", "; "))
        return sentences(text, _("({notes})", notes=listed)) if notes else text

    def _knowledge(self) -> Words:
        said = _("{who} {stance} «{secret}»", who=self.subject, stance=code_word("stance", self.value), secret=self.key)
        if belief := self.details.get("belief"):
            said = _("{name}: {what}", name=said, what=belief)
        source = self.details.get("source")
        return _("{knowledge} (from {source})", knowledge=said, source=source) if source else said


@lru_cache(maxsize=2048)
def _parsed(extra: str) -> dict[str, Any]:
    details: dict[str, Any] = json.loads(extra)
    return details


@lru_cache(maxsize=4096)
def source_path(prefix: str) -> str:
    name = f"author-{int(prefix[1:]):04d}" if prefix.startswith("a") else work_id(int(prefix))
    return f"{SETTLEMENTS}/{name}.json"
