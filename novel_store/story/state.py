"""Story state at one moment: the questions that it can answer."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import permutations
from typing import Any

from novel_store.disk.cache import Cache
from novel_store.story.names import bare, mentions, normalise
from novel_store.story.rows import FOREVER, Row

Query = Callable[[str, Sequence[object]], list[Any]]

RARE = 8
"""A word is rare while no more rows than this have it."""
_COLUMNS = ", ".join(f"r.{name}" for name in Row._fields)
_LISTED = "(SELECT value FROM json_each(?))"
_SO_FAR = f"row < coalesce((SELECT id FROM rows WHERE since > ?2 ORDER BY since, id LIMIT 1), {FOREVER})"
"""With the moment as ?2. How far the index reaches beyond it must change no answer, and so no prompt."""
_SINGLE = ("life", "place", "holder", "note", "entity")


def slot(kind: str, subject: str, key: str = "", believer: str = "") -> str:
    """Rows in one slot replace one another."""
    if kind == "time":
        return f"time|||{normalise(believer)}"
    return "|".join([kind, normalise(subject), "" if kind in _SINGLE else normalise(key), normalise(believer)])


def _ids(listed: Iterable[object]) -> set[int]:
    """From what `group_concat` gives."""
    return set(json.loads(f"[{','.join(map(str, filter(None, listed)))}]"))


class State:
    def __init__(
        self, query: Query, moment: int, cache: Cache | None = None, read: dict[int, Row] | None = None
    ) -> None:
        self.query = query
        self.moment = moment
        self.cache = cache or Cache(16)
        """For what is asked again and again. The stages of a chapter share one, while the index stays the same."""
        self._read = {} if read is None else read

    def at(self, moment: int) -> "State":
        return State(self.query, moment)

    def rows(self, where: str = "1", *values: object, order: str = "r.id") -> list[Row]:
        """The rows that hold at this moment."""
        return self.ever(f"r.until > ? AND {where}", self.moment, *values, order=order)

    def ever(self, where: str, *values: object, order: str = "r.id") -> list[Row]:
        """The rows that have held at any time up to this moment."""
        # The + keeps SQLite off the index on `since`, which would walk the whole book.
        sql = f"SELECT {_COLUMNS} FROM rows r WHERE +r.since <= ? AND {where} ORDER BY {order}"
        return list(map(Row._make, self.query(sql, (self.moment, *values))))

    def get(self, kind: str, subject: str = "", key: str = "", believer: str = "") -> Row | None:
        for name in self._respellings(subject) if kind == "ledger" else [subject]:
            for row in self.rows("r.slot = ?", slot(kind, name, key, believer)):
                return row
        return None

    def _respellings(self, entry: str) -> Iterator[str]:
        """An entry that is named after someone is the same entry by any of their names."""
        yield entry
        for entity in self.mentioned(entry):
            spellings = [bare(name) for name, owner in self.names if owner == entity]
            for used, other in permutations(spellings, 2):
                yield from [entry.replace(used, other)] if used in entry else ()

    def history(self, kind: str, subject: str = "", key: str = "", believer: str = "") -> list[Row]:
        return self.ever("r.slot = ?", slot(kind, subject, key, believer))

    def resolve(self, name: str) -> str | None:
        """The entity that a name, alias, title or nickname stands for."""
        sql = "SELECT entity FROM names WHERE folded = ? AND since <= ? AND until > ?"
        return next((entity for (entity,) in self.query(sql, (normalise(name), self.moment, self.moment))), None)

    def named(self, name: str) -> str:
        """Its entity or, for a name that the story does not know, itself."""
        return self.resolve(name) or name

    @property
    def _names(self) -> list[tuple[str, str, str]]:
        sql = "SELECT name, entity, probe FROM names WHERE since <= ?1 AND until > ?1"
        return self.cache.get("names", lambda: self.query(sql, (self.moment,)))

    @property
    def names(self) -> list[tuple[str, str]]:
        """Each spelling, with its entity."""
        return [(name, entity) for name, entity, _ in self._names]

    def mentioned(self, text: str) -> list[str]:
        lowered = text.lower()
        letters = set(lowered)
        likely = [names for names in self._names if letters.issuperset(names[2])]
        return mentions(text, [(name, entity) for name, entity, probe in likely if probe in lowered])

    def bearing_on(self, entities: list[str], words: list[str], latest: int) -> list[Row]:
        """Of all that `about` would give, what is essential, joins two of them, has a telling word, or is recent.

        A hero of two thousand chapters has too many rows to read for each of them.
        """
        theirs = "FROM links WHERE entity IN (SELECT value FROM json_each(?1)) AND until > ?2"
        sql = (
            f"SELECT row {theirs} AND pull GROUP BY row HAVING sum(pull) > 1 UNION ALL SELECT group_concat(row) "
            "FROM link_terms WHERE entity IN (SELECT value FROM json_each(?1)) "
            f"AND term IN (SELECT value FROM json_each(?3)) AND {_SO_FAR} "
            f"GROUP BY entity, term HAVING count(*) <= {2 * RARE}"
        )
        found = self.query(sql, (json.dumps(entities), self.moment, json.dumps(words)))
        recent = (
            "SELECT (SELECT group_concat(row) FROM (SELECT row FROM links WHERE entity = value AND until > ?2 "
            f"AND {_SO_FAR} ORDER BY row DESC LIMIT ?3)) FROM json_each(?1)"
        )
        found += self.query(recent, (json.dumps(entities), self.moment, latest)) if latest else []
        return self.by_id(_ids(rows for (rows,) in found))

    def about(self, entities: Iterable[str], where: str = "1") -> list[Row]:
        """Everything that holds and involves any of these, other than events."""
        names = list(entities)
        linked = f"SELECT row FROM links WHERE entity IN ({', '.join('?' * len(names))}) AND until > ?"
        return self.rows(f"r.id IN ({linked}) AND {where}", *names, self.moment)

    def on_card(self, entity: str) -> list[Row]:
        """`about` for one entity, from the rows that have been read already."""
        sql = "SELECT group_concat(row) FROM links WHERE entity = ? AND until > ?"
        return self.by_id(_ids(self.query(sql, (entity, self.moment))[0]))

    def entries(self, *, only_open: bool = False) -> list[Row]:
        return self.rows("r.standing = 'open'" if only_open else "r.standing IN ('open', 'closed')")

    def knowers(self, secret: str) -> list[Row]:
        return self.rows("r.topic = ?", normalise(secret))

    def secrets(self, names: list[str], people: list[str]) -> list[Row]:
        """Their entries, and then what these people know of them."""
        slots, topics = [slot("ledger", name, "secret") for name in names], [normalise(name) for name in names]
        known = self.rows(f"r.topic IN {_LISTED} AND +r.subject IN {_LISTED}", json.dumps(topics), json.dumps(people))
        return self.rows(f"r.slot IN {_LISTED}", json.dumps(slots)) + known

    def known_terms(self, words: list[str]) -> tuple[list[str], set[int]]:
        """The words that any row has, and the rows that have a rare one."""
        sql = (
            "SELECT term, CASE WHEN count(*) <= ?1 THEN group_concat(row) END FROM row_terms "
            f"WHERE term IN (SELECT value FROM json_each(?3)) AND {_SO_FAR} GROUP BY term"
        )
        found = self.query(sql, (RARE, self.moment, json.dumps(words)))
        return [term for term, _ in found], _ids(rows for _, rows in found)

    def by_id(self, ids: set[int]) -> list[Row]:
        """Those that hold. One chapter after another recalls much the same rows, so each is read once."""
        read, moment = self._read, self.moment
        if unread := [number for number in ids if number not in read]:
            read.update((row.id, row) for row in self.ever(f"r.id IN {_LISTED}", json.dumps(unread)))
        return [row for row in map(read.get, sorted(ids)) if row and row.since <= moment < row.until]

    def unconfirmed(self) -> dict[str, str]:
        """Each item's JSON, by its ref."""
        sql = "SELECT ref, item FROM unconfirmed WHERE since <= ? AND ref NOT IN (SELECT ref FROM confirmed)"
        return dict(self.query(f"{sql} ORDER BY since, rowid", (self.moment,)))

    def was_dismissed(self, complaint: str) -> bool:
        return bool(self.query("SELECT 1 FROM dismissed WHERE complaint = ? AND since <= ?", (complaint, self.moment)))
