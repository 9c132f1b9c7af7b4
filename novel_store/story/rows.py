"""A row of story state, and how it is said."""

import json
from functools import lru_cache
from typing import Any, NamedTuple

from novel_store.book.paths import SETTLEMENTS, work_id
from schemas.delta import OPEN_STATES
from schemas.findings import Evidence
from schemas.words import Language, _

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
        """In the words of the archivist's own vocabulary, so that it can use the same names and keys again."""
        if self.kind == "ledger":
            return f"{self.key} «{self.subject}» {self.value}: {self._entry(language)}"
        if self.kind == "entity":
            aliases = self.details["aliases"]
            also = _("; also called {aliases}", aliases=aliases).say(language) if aliases else ""
            return f"{self.subject} ({self.key}{also}) {self.value}".rstrip()
        if self.kind == "knowledge":
            return f"{self.subject} {self.value} «{self.key}»{self._told(language)}"
        if self.kind == "event":
            return " ".join(part for part in (self.subject, self.key, self.value) if part)
        said = f"{self.subject} · {self.kind}{f'({self.key})' if self.key else ''}: {self.value}"
        held = _(" (only according to {believer})", believer=self.believer)
        return said + (held.say(language) if self.believer else "")

    def _entry(self, language: Language) -> str:
        entry = self.details
        shown = ("latest", "debtor", "creditor", "gain", "trigger", "notes")
        notes = [f"{name}: {entry[name]}" for name in shown if entry.get(name)]
        if due := entry.get("due"):
            early = _("not to come out before chapter {due}", due=due)
            notes.append((early if self.key == "secret" else _("due by chapter {due}", due=due)).say(language))
        if self.key == "secret":
            known = _("the reader knows") if entry.get("reader_knows") else _("kept from the reader")
            notes.append(known.say(language))
        text = "" if entry.get("text") == self.subject else str(entry.get("text", ""))
        return " ".join(filter(None, [text, f"({'; '.join(notes)})" if notes else ""]))

    def _told(self, language: Language) -> str:
        belief, source = self.details.get("belief"), self.details.get("source")
        return (f": {belief}" if belief else "") + (
            _(" (from {source})", source=source).say(language) if source else ""
        )


@lru_cache(maxsize=2048)
def _parsed(extra: str) -> dict[str, Any]:
    details: dict[str, Any] = json.loads(extra)
    return details


@lru_cache(maxsize=4096)
def source_path(prefix: str) -> str:
    name = f"author-{int(prefix[1:]):04d}" if prefix.startswith("a") else work_id(int(prefix))
    return f"{SETTLEMENTS}/{name}.json"
