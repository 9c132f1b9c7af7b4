"""Story state as a graph: entities, and the facts and debts that join them."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree as xml

from novel_store.story.rows import Row
from novel_store.story.state import State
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


def _joining(state: State, entities: list[str]) -> list[Edge]:
    rows = state.about(entities, "(r.object != '' OR (r.kind = 'ledger' AND r.key = 'cost'))")
    return list(edges_in(rows))


def neighbourhood(state: State, entity: str, hops: int) -> list[Edge]:
    found: dict[int, Edge] = {}
    seen, frontier = {entity}, [entity]
    for _ in range(hops):
        edges = [edge for edge in _joining(state, frontier) if {edge.source, edge.target} & seen]
        found |= {edge.row.id: edge for edge in edges}
        frontier = sorted({name for edge in edges for name in (edge.source, edge.target)} - seen)
        seen.update(frontier)
    return list(found.values())


def shortest_path(state: State, start: str, goal: str) -> list[Edge] | None:
    """By what is true of the world, whichever way each edge points."""
    paths: dict[str, list[Edge]] = {start: []}
    frontier = {start}
    while frontier and goal not in paths:
        reached = set()
        for edge in _joining(state, sorted(frontier)):
            for near, far in ((edge.source, edge.target), (edge.target, edge.source)):
                if near in frontier and far not in paths and not edge.row.believer:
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
