"""The one fold that turns a delta's items into rows: for settlement, `sync`, `repair` and `--at` alike."""

import json
from collections.abc import Iterable

from novel_store.story.names import bare, normalise, terms
from novel_store.story.rows import FOREVER, Row
from novel_store.story.state import RARE, Query, State, slot
from schemas.delta import OPEN_STATES, Change, Entity, Event, Fact, Knowledge, Move

_ENTRY_FIELDS = {"text", "due", "weight", "debtor", "creditor", "gain", "trigger", "reader_knows", "notes"}
_STORED = [name for name in Row._fields if name != "id"]


def in_order(items: Iterable[Change]) -> list[Change]:
    """Entities first, so that names resolve; then the rest as the page has them."""
    return sorted(items, key=lambda item: (item.kind != "entity", item.span.start if item.span else 0))


class Fold:
    """Applies the items of one delta, at one moment."""

    def __init__(self, query: Query, prefix: str, moment: int) -> None:
        self._query = query
        self._prefix = prefix
        self._moment = moment
        self._state = State(query, moment)

    def apply(self, items: Iterable[Change]) -> None:
        for item in in_order(items):
            match item:
                case Entity():
                    self._entity(item)
                case Fact():
                    self._fact(item)
                case Move():
                    self._move(item)
                case Knowledge():
                    self._knowledge(item)
                case Event():
                    self._add(self._row(item, "event", self._state.named(item.subject), item.action, item.object), [])

    def _row(self, item: Change, kind: str, subject: str, key: str = "", value: str = "", **extra: object) -> Row:
        quote, paragraph = (item.span.quote, item.span.paragraph) if item.span else ("", 0)
        details = json.dumps(extra, ensure_ascii=False, sort_keys=True)
        return Row(f"{self._prefix}.{item.id}", kind, subject, key, value, "", "", details, quote, paragraph)

    def _known(self, name: str, item: Change, kind: str = "other") -> str:
        """An entity that is first heard of in a fact gets a card all the same."""
        if entity := self._state.resolve(name):
            return entity
        self._name(name, name)
        self._add(self._row(item, "entity", name, kind, aliases=[]), [name])
        return name

    def _entity(self, item: Entity) -> None:
        # A known alias beside a new name is a stranger whose name has come out: the new name leads from here on.
        name = self._state.named(item.name)
        before = self._state.get("entity", name)
        dropped = {normalise(alias) for alias in item.dropped_aliases} - {normalise(name)}
        aliases = [alias for alias in (before.details["aliases"] if before else []) if normalise(alias) not in dropped]
        for alias in dropped:
            self._query(
                "UPDATE names SET until = ? WHERE folded = ? AND entity = ? AND until = ?",
                (self._moment, alias, name, FOREVER),
            )
        self._name(name, name)
        known = [before] if before else []
        for alias in item.aliases:
            twin = self._state.get("entity", alias)
            merged = self._merge(twin, name) if twin and twin.subject != name else []
            known += [twin] if twin else []
            for spelling in (alias, *merged):
                if normalise(spelling) not in {normalise(each) for each in (name, *aliases)}:
                    aliases.append(spelling)
                    self._name(spelling, name)
        # What is left unsaid stays as it was, on this card or else on one that has turned out to be the same.
        kind = next((kind for kind in (item.type, *(row.key for row in known)) if kind != "other"), "other")
        description = next(filter(None, (item.description, *(row.value for row in known))), "")
        row = self._row(item, "entity", name, kind, description, aliases=aliases)
        if not before or (before.key, before.value, before.extra) != (row.key, row.value, row.extra):
            self._add(row, [name])

    def _name(self, spelling: str, entity: str) -> None:
        if self._state.resolve(spelling) != entity:
            self._query(
                "UPDATE names SET until = ? WHERE folded = ? AND until = ?",
                (self._moment, normalise(spelling), FOREVER),
            )
            values = (normalise(spelling), spelling, entity, self._moment, FOREVER, bare(spelling).lower())
            self._query("INSERT INTO names VALUES (?, ?, ?, ?, ?, ?)", values)
            self._state = State(self._query, self._moment)  # The last one remembers the names.

    def _merge(self, twin: Row, name: str) -> list[str]:
        """Two entities turn out to be one. What held of the first now holds of the second. Return its aliases."""
        old = twin.subject
        for row in self._state.about([old]):
            linked = [entity for (entity,) in self._query("SELECT entity FROM links WHERE row = ?", (row.id,))]
            self._end(row)
            moved = Row._make(name if at >= 2 and value == old else value for at, value in enumerate(row))
            if parties := {role: name for role in ("debtor", "creditor") if row.details.get(role) == old}:
                moved = moved._replace(extra=json.dumps(row.details | parties, ensure_ascii=False, sort_keys=True))
            if row.kind != "entity" and not self._state.get(moved.kind, moved.subject, moved.key, moved.believer):
                self._add(moved, [name if entity == old else entity for entity in linked])
        return list(twin.details["aliases"])

    def _fact(self, item: Fact) -> None:
        if not item.holds_now:
            return
        of_world = item.aspect in ("rule", "time")
        guessed = "item" if item.aspect == "holder" else "other"
        subject = self._state.named(item.subject) if of_world else self._known(item.subject, item, guessed)
        key, value, other = item.key, item.value, ""
        if item.aspect in ("kin", "relation"):
            key = other = self._known(key, item)
        elif item.aspect in ("place", "holder") and (entity := self._state.resolve(value)):
            value = other = entity
        believer = self._state.named(item.held_by) if item.held_by else ""
        row = self._row(item, item.aspect, subject, key, value)._replace(object=other, believer=believer)
        before = self._state.get(row.kind, subject, key, believer)
        if before and not value:
            self._end(before)
        # Saying a thing again does not move the sentence that it rests on.
        elif value and not (
            before and (normalise(before.key), normalise(before.value)) == (normalise(key), normalise(value))
        ):
            self._add(row, [subject, other, believer])

    def _move(self, item: Move) -> None:
        before = self._state.get("ledger", item.name, item.ledger)
        entry = (before.details if before else {}) | item.model_dump(include=_ENTRY_FIELDS, exclude_none=True)
        if item.text and before and before.details.get("text") and not item.edited:
            # An archivist words each step as news. What the entry is about is changed only by the author.
            entry |= {"text": before.details["text"], "latest": item.text}
        parties = {role: self._known(entry[role], item) for role in ("debtor", "creditor") if entry.get(role)}
        name = before.subject if before else item.name
        involved = [
            *parties.values(),
            *self._state.mentioned(f"{name}\n{entry.get('text', '')}\n{entry.get('latest', '')}"),
        ]
        self._add(self._row(item, "ledger", name, item.ledger, item.status, **entry | parties), involved)

    def _knowledge(self, item: Knowledge) -> None:
        who, secret = self._known(item.who, item, "character"), self._state.get("ledger", item.secret, "secret")
        name = secret.subject if secret else item.secret
        before = self._state.get("knowledge", who, name)
        if not before or (before.value, before.details["belief"]) != (item.stance, item.belief):
            self._add(
                self._row(item, "knowledge", who, name, item.stance, belief=item.belief, source=item.source), [who]
            )

    def _add(self, row: Row, entities: list[str]) -> None:
        place = f"event|{row.ref}" if row.kind == "event" else slot(row.kind, row.subject, row.key, row.believer)
        for before in self._state.rows("r.slot = ?", place):
            self._end(before)
        # An entity is recalled by its name, so the name is not among the row's words.
        parts = [row.subject, row.key, row.value, *map(str, row.details.values())]
        written = " ".join(part for part in parts if part not in entities)
        row = row._replace(since=self._moment, until=FOREVER, terms=" ".join(sorted(terms(written))))
        standing = None
        if row.kind == "ledger":
            standing = "open" if row.value in OPEN_STATES else "closed"
        elif row.kind == "rule" and not ((owner := self._state.get("entity", row.subject)) and owner.key == "item"):
            standing = "world"
        topic = normalise(row.key) if row.kind == "knowledge" else None
        columns = [*_STORED, "slot", "standing", "topic"]
        values = (*(getattr(row, name) for name in _STORED), place, standing, topic)
        self._query(f"INSERT INTO rows ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})", values)
        [(number,)], words = self._query("SELECT last_insert_rowid()", ()), json.dumps(row.terms.split())
        self._query(
            "INSERT INTO row_terms SELECT value, ? FROM json_each(?) "
            "WHERE (SELECT count(*) FROM row_terms WHERE term = value) <= ?",
            (number, words, RARE),
        )
        for entity in set(entities) - {""}:
            self._query("INSERT INTO links VALUES (?, ?, ?, ?)", (entity, FOREVER, number, row.pull))
            self._query("INSERT INTO link_terms SELECT ?, value, ? FROM json_each(?)", (entity, number, words))

    def _end(self, row: Row) -> None:
        self._query("UPDATE rows SET until = ? WHERE id = ?", (self._moment, row.id))
        self._query("UPDATE links SET until = ? WHERE row = ?", (self._moment, row.id))
