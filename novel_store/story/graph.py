"""Story state as a graph: entities, and the facts and debts that join them."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from xml.etree import ElementTree as xml

from novel_store.story.rows import Row
from novel_store.story.state import State, slot
from schemas.words import Language


class Edge(NamedTuple):
    source: str
    label: str
    target: str
    row: Row


def edges_in(rows: list[Row]) -> Iterator[Edge]:
    for row in rows:
        if row.object:
            yield Edge(row.subject, row.value if row.kind in ("kin", "relation") else row.kind, row.object, row)
        elif row.kind == "ledger" and row.key == "cost":
            entry = row.details
            if entry.get("debtor") and entry.get("creditor"):
                yield Edge(entry["debtor"], f"cost ({row.value})", entry["creditor"], row)


class View(NamedTuple):
    """Whose ties count. By default, those that are true of the world."""

    believer: str = ""
    """Their beliefs stand in for the truth, wherever they have one."""
    rumours: bool = False
    """Everyone's beliefs count, beside the truth."""


Ties = Callable[[list[str], View], list[Edge]]
"""The edges that have an end among some entities, in the order in which they came to be. SQLite or Neo4j gives them."""


def question_of(row: Row) -> str:
    """What a fact and a belief have in common if they are two answers to one question."""
    return slot(row.kind, row.subject, row.key)


def ties_in_index(state: State, entities: list[str], view: View) -> list[Edge]:
    own = state.about([view.believer], "r.believer != ''") if view.believer else []
    believed = {question_of(row) for row in own if row.believer == view.believer}

    def counts(row: Row) -> bool:
        return (view.rumours or row.believer == view.believer) if row.believer else question_of(row) not in believed

    edges = edges_in(state.about(entities, "(r.object != '' OR (r.kind = 'ledger' AND r.key = 'cost'))"))
    among = set(entities)
    return [edge for edge in edges if counts(edge.row) and {edge.source, edge.target} & among]


def neighbourhood(ties: Ties, entity: str, hops: int, believer: str = "") -> list[Edge]:
    found: dict[int, Edge] = {}
    seen, frontier = {entity}, [entity]
    for _ in range(hops):
        edges = ties(frontier, View(believer, rumours=not believer))
        found |= {edge.row.id: edge for edge in edges}
        frontier = sorted({name for edge in edges for name in (edge.source, edge.target)} - seen)
        seen.update(frontier)
    return list(found.values())


def shortest_path(ties: Ties, start: str, goal: str, believer: str = "") -> list[Edge] | None:
    """Whichever way each edge points. Of several as short, the one with the oldest ties."""
    paths: dict[str, list[Edge]] = {start: []}
    frontier = {start}
    while frontier and goal not in paths:
        reached = set()
        for edge in ties(sorted(frontier), View(believer)):
            for near, far in ((edge.source, edge.target), (edge.target, edge.source)):
                if near in frontier and far not in paths:
                    paths[far] = [*paths[near], edge]
                    reached.add(far)
        frontier = reached
    return paths.get(goal)


def graphml(state: State, language: Language) -> str:
    """With the `labels` and `label` keys by which Neo4j types nodes and edges, and Gephi names them."""
    root = xml.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    node_keys, edge_keys = (
        ("labels", "name", "description", "facts"),
        ("label", "statement", "believer", "chapter", "quote"),
    )
    for owner, names in (("node", node_keys), ("edge", edge_keys)):
        for name in names:
            xml.SubElement(
                root,
                "key",
                {"id": name, "for": owner, "attr.name": name, "attr.type": "int" if name == "chapter" else "string"},
            )
    graph = xml.SubElement(root, "graph", id="story", edgedefault="directed")

    def add(tag: str, attributes: dict[str, str], data: dict[str, object]) -> None:
        element = xml.SubElement(graph, tag, attributes)
        for key, value in data.items():
            xml.SubElement(element, "data", key=key).text = re.sub(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]", "", str(value))

    rows = state.rows("r.kind NOT IN ('event', 'knowledge')")
    facts: dict[str, list[str]] = {}
    for row in rows:
        if row.kind not in ("entity", "ledger") and not row.object:
            facts.setdefault(row.subject, []).append(row.line(language))
    ids = {row.subject: f"n{row.id}" for row in rows if row.kind == "entity"}
    for row in (row for row in rows if row.kind == "entity"):
        label, said = f":{row.key.title()}", "\n".join(facts.get(row.subject, []))
        add("node", {"id": ids[row.subject]}, dict(zip(node_keys, (label, row.subject, row.value, said), strict=True)))
    for source, label, target, row in edges_in(rows):
        if source in ids and target in ids:
            data = zip(edge_keys, (label, row.line(language), row.believer, row.chapter, row.quote), strict=True)
            add("edge", {"id": f"e{row.id}", "source": ids[source], "target": ids[target]}, dict(data))
    xml.indent(root)
    return xml.tostring(root, encoding="unicode", xml_declaration=False) + "\n"
