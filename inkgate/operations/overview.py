"""The story laid out for looking at, a page at a time: a page is as quick at chapter 2,000 as at chapter 50."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from inkgate.operations.questions import Questions
from novel_store.story.finding import matching_rows, phrases_in
from novel_store.story.graph import edges_in
from novel_store.story.rows import Row, end_of
from novel_store.story.state import slot
from schemas.base import Json

_CHAPTERS, _ENTRIES, _STEPS, _SECRETS, _CARDS, _FACTS, _EDGES, _AROUND = 50, 20, 12, 12, 24, 30, 14, 12
_DUE = "coalesce(json_extract(r.extra, '$.due'), 0)"
_OPEN, _ANY = "r.standing = 'open'", "r.standing IN ('open', 'closed')"
_FALLS_DUE = f"(r.standing = 'open' AND r.key != 'secret' AND {_DUE} > 0)"
_SOON = 5
_LINKED = "r.id IN (SELECT row FROM links WHERE entity = ? AND until > ?)"
_JOINS = (
    "(r.object != '' AND ? IN (r.subject, r.object) OR +r.standing = 'open' AND r.key = 'cost' "
    "AND json_extract(r.extra, '$.debtor') != '' AND json_extract(r.extra, '$.creditor') != '' "
    "AND ? IN (json_extract(r.extra, '$.debtor'), json_extract(r.extra, '$.creditor')))"
)
_BETWEEN_PEOPLE = "r.kind IN ('kin', 'relation')"
_AMONG = "r.id IN (SELECT value FROM json_each(?))"


def page_of(rows: Sequence[Any], page: int, size: int) -> Json:
    page = _within(page, len(rows), size)
    return {"rows": rows[page * size : (page + 1) * size], "page": page, "size": size, "total": len(rows)}


def _within(page: int, total: int, size: int) -> int:
    return min(page, max(0, total - 1) // size)


def _count(ask: Questions, where: str, *values: object) -> int:
    sql = f"SELECT count(*) FROM rows r WHERE +r.since <= ? AND r.until > ? AND {where}"
    return int(ask.state.query(sql, (ask.state.moment, ask.state.moment, *values))[0][0])


def _paged(
    ask: Questions, where: str, *values: object, order: str, page: int, size: int, each: Callable[[Row], Any]
) -> Json:
    page = _within(page, total := _count(ask, where, *values), size)
    rows = ask.state.rows(where, *values, order=f"{order} LIMIT {size} OFFSET {page * size}")
    return {"rows": [each(row) for row in rows], "page": page, "size": size, "total": total}


def contents(ask: Questions, page: int | None) -> Json:
    """By default, the last page."""
    page = _within(ask.chapter if page is None else page, ask.chapter, _CHAPTERS)
    sql = "SELECT since / 2, title, summary FROM chapters WHERE since BETWEEN ? AND ? ORDER BY since"
    found = ask.state.query(sql, (end_of(page * _CHAPTERS + 1), end_of((page + 1) * _CHAPTERS)))
    rows = [{"chapter": number, "title": title, "summary": summary} for number, title, summary in found]
    return {"rows": rows, "page": page, "size": _CHAPTERS, "total": ask.chapter}


def timeline(ask: Questions, ledger: str | None, show: str, page: int) -> Json:
    """Ledger entries, each with the steps of its life. What is overdue comes first, then what falls due soonest."""

    def with_steps(row: Row) -> Json:
        place = slot("ledger", row.subject, row.key)
        first = ask.state.ever("r.slot = ?", place, order="r.id LIMIT 1")
        latest = ask.state.ever("r.slot = ? AND r.id > ?", place, first[0].id, order=f"r.id DESC LIMIT {_STEPS}")
        return ask.entry(row) | {"steps": [_whole(ask, step) for step in (*first, *reversed(latest))]}

    late, chosen = f"{_OPEN} AND {_FALLS_DUE} AND {_DUE} < {ask.chapter}", "coalesce(?, r.key) = r.key"
    where = {"open": _OPEN, "overdue": late, "all": _ANY}[show]
    order = f"r.standing DESC, {_FALLS_DUE} DESC, {_FALLS_DUE} * {_DUE}, r.id DESC"
    listed = _paged(ask, f"{where} AND {chosen}", ledger, order=order, page=page, size=_ENTRIES, each=with_steps)
    closed = 0 if listed["total"] or show != "open" else _count(ask, f"{_ANY} AND {chosen}", ledger)
    return listed | {"overdue": _count(ask, f"{late} AND {chosen}", ledger), "closed": closed}


def falling_due(ask: Questions) -> list[Json]:
    """The few entries that are latest, or due within the next few chapters."""
    rows = ask.state.rows(
        f"{_OPEN} AND {_FALLS_DUE} AND {_DUE} <= ?", ask.chapter + _SOON, order=f"{_DUE} LIMIT {_SOON}"
    )
    return [ask.entry(row) | {"at": ask.chapter} for row in rows]


def secrets(ask: Questions, words: str, show: str, page: int) -> Json:
    """The latest to move come first. `words` find revealed ones too, and may name someone who has a view."""
    every = f"{_ANY} AND r.key = 'secret'"
    where, values = f"{_OPEN} AND r.key = 'secret'" if show == "open" else every, []
    if words := words.strip():
        theirs = "SELECT key FROM rows WHERE kind = 'knowledge' AND subject IN (SELECT value FROM json_each(?))"
        people = [row.subject for row in _named(ask.state.rows("r.kind = 'entity'"), words)]
        where = f"{every} AND ({_AMONG} OR r.subject IN ({theirs} AND +since <= ?1 AND until > ?1))"
        values = [_found(ask, every, words), json.dumps([words, *people])]
    listed = _paged(ask, where, *values, order="r.id DESC", page=page, size=_SECRETS, each=ask.secret)
    return listed | {"closed": 0 if listed["total"] or words else _count(ask, every)}


def _found(ask: Questions, where: str, words: str) -> str:
    return json.dumps([row.id for row in matching_rows(ask.state.rows(where), phrases_in(words))])


def _named(entities: list[Row], words: str) -> Iterator[Row]:
    names = (row._replace(value="") for row in entities)
    return matching_rows(names, [words])


def cards(ask: Questions, words: str, kind: str | None, page: int) -> Json:
    """People first, as they came into the story."""

    def card_summary(row: Row) -> Json:
        life = ask.state.get("life", row.subject)
        return ask.told(row) | row.details | {"dead": bool(life and life.value == "dead")}

    where, values = "r.kind = 'entity' AND coalesce(?, r.key) = r.key", [kind]
    if words.strip():
        where, values = f"{where} AND {_AMONG}", [kind, _found(ask, "r.kind = 'entity'", words)]
    order = "r.key != 'character', r.key = 'other', r.id"
    return _paged(ask, where, *values, order=order, page=page, size=_CARDS, each=card_summary)


def card(ask: Questions, name: str, page: int) -> Json:
    """What holds of one entity: who they are, and then the latest first."""
    entity = ask.entity(name)
    own = ask.state.get("entity", entity)
    where, order = f"{_LINKED} AND +r.kind != 'entity'", "r.kind NOT IN ('life', 'place', 'trait', 'kin'), r.id DESC"
    facts = _paged(
        ask, where, entity, ask.state.moment, order=order, page=page, size=_FACTS, each=lambda r: _whole(ask, r)
    )
    return facts | {"entity": own and _whole(ask, own)}


def _whole(ask: Questions, row: Row) -> Json:
    return ask.told(row) | row.details


def neighbours(ask: Questions, name: str, page: int) -> Json:
    """An entity and what joins it to others, people first; then what joins those others, and a few beyond them."""
    state = ask.state
    centre = (state.resolve(name) or _spelled(ask, name)) if name.strip() else _best_connected(ask)
    order = f"NOT {_BETWEEN_PEOPLE}, r.id DESC"
    where, values = f"{_LINKED} AND {_JOINS}", (centre, state.moment, centre, centre)
    found = _paged(ask, where, *values, order=order, page=page, size=_EDGES, each=lambda row: row)
    edges = {edge.row.id: edge for edge in edges_in(found["rows"])}
    names = list(dict.fromkeys([centre, *(end for edge in edges.values() for end in (edge.source, edge.target))]))
    for near in names[1:]:
        theirs = "r.id IN (SELECT row FROM links WHERE entity = ? AND until > ? AND pull) AND r.object != ''"
        for edge in edges_in(state.rows(theirs, near, state.moment, order=f"{order} LIMIT {_EDGES}")):
            strangers = {edge.source, edge.target} - set(names)
            if centre not in (edge.source, edge.target) and (not strangers or len(names) < _AROUND):
                names += strangers
                edges[edge.row.id] = edge
    nodes = [{"name": each, "type": own.key} for each in names if (own := state.get("entity", each))]
    rows = [_whole(ask, edge.row) | {"source": edge.source, "target": edge.target} for edge in edges.values()]
    return found | {"centre": centre, "nodes": nodes, "rows": rows}


def _spelled(ask: Questions, name: str) -> str:
    """Someone who has yet to appear is no mistake: the author has only gone back to an earlier chapter."""
    return name if ask.state.query("SELECT 1 FROM names WHERE entity = ? LIMIT 1", (name,)) else ask.entity(name)


def _best_connected(ask: Questions) -> str:
    """Of late, that is; and a tie to a person counts for more than a place or a thing."""
    ties: Counter[str] = Counter()
    for row in ask.state.rows("r.since > ? AND r.object != ''", end_of(ask.chapter - _CHAPTERS)):
        ties.update({"place": [row.subject], "holder": [row.object]}.get(row.kind, [row.subject, row.object] * 3))
    first = ask.state.rows("r.kind = 'entity'", order="r.key != 'character', r.id LIMIT 1")
    return ties.most_common(1)[0][0] if ties else first[0].subject if first else ""
