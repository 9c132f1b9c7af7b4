"""Every statement that Inkgate sends to Neo4j. Only constants go into their text; all else is a parameter.

Each node has the label `Inkgate`, and each node and relationship an `id` that begins with its book's key.
"""

from typing import get_args

from novel_store.live_graph.shape import TIES, TYPES
from novel_store.story.rows import FOREVER
from schemas.delta import EntityType

INDEXES = {
    "inkgate_node": "CREATE CONSTRAINT inkgate_node IF NOT EXISTS FOR (n:Inkgate) REQUIRE n.id IS UNIQUE",
    "inkgate_name": "CREATE INDEX inkgate_name IF NOT EXISTS FOR (n:Entity) ON (n.book, n.name)",
    **{
        (name := f"inkgate_{kind.lower()}"): f"CREATE INDEX {name} IF NOT EXISTS FOR ()-[r:{kind}]-() ON (r.id)"
        for kind in TYPES
    },
}
INDEXES_PRESENT = "SHOW INDEXES YIELD name, state WHERE state = 'ONLINE' RETURN name"
AWAIT_INDEX = "CALL db.awaitIndex($name)"

_HEAD = "RETURN b.moment AS moment, b.digest AS digest, b.described AS described"
HEAD = f"MATCH (b:Inkgate {{id: $book}}) {_HEAD}"
LOCK = f"""
MERGE (b:Inkgate {{id: $book}}) ON CREATE SET b:Book, b.book = $book, b.moment = 0, b.digest = '', b.described = true
SET b.locked = true REMOVE b.locked
{_HEAD}"""
MOVE_HEAD = "MATCH (b:Inkgate {id: $book}) SET b += $head"

ADD_NAMES = """
UNWIND $names AS name
MERGE (n:Inkgate {id: name.id}) ON CREATE SET n:$(name.label), n.book = $book, n.name = name.name, n.added = $moment"""
ADD_TIES = """
UNWIND $links AS link
MATCH (source:Inkgate {id: link.source}), (other:Inkgate {id: link.other})
CREATE (source)-[r:$(link.type)]->(other) SET r = link.properties"""
ADD_OWN = """
UNWIND $links AS link
MATCH (source:Inkgate {id: link.source})
OPTIONAL MATCH (other:Inkgate {id: link.other})
CREATE (source)-[r:$(link.type)]->(own:Inkgate:$(link.labels))
SET r = link.properties, own = link.node, own.book = $book
FOREACH (__ IN CASE WHEN other IS NULL THEN [] ELSE [1] END | CREATE (own)-[:ABOUT]->(other))"""


def _of_any_type(condition: str, imported: str = "") -> str:
    """A relationship index is of one type. Without the hint, a plan made for an empty graph would scan a full one."""
    each = (f"MATCH ()-[r:{kind}]->() USING INDEX r:{kind}(id) WHERE {condition} RETURN r" for kind in TYPES)
    return f"CALL ({imported}) {{ {' UNION ALL '.join(each)} }}"


END = f"""
UNWIND $ends AS ending
{_of_any_type("r.id = ending.id", "ending")}
SET r.until = ending.until, r.until_chapter = CASE WHEN ending.until < {FOREVER} THEN ending.until / 2 END"""

_KINDS = ":".join(kind.title() for kind in get_args(EntityType))
DESCRIBE = f"""
UNWIND $nodes AS node
MATCH (n:Inkgate {{id: node.id}})
REMOVE n:{_KINDS} SET n:$(node.labels), n += node.properties"""
UNDESCRIBE = f"""
MATCH (b:Inkgate {{id: $book}}), (n:Inkgate) WHERE n.id STARTS WITH $prefix
REMOVE n:{_KINDS} SET n = n {{.id, .book, .name, .added}}
WITH b, n WHERE n.added > b.moment DETACH DELETE n"""

ADD_UPDATE = "CREATE (:Inkgate:Update {id: $id, book: $book, before: $before, ended: $ended})"
UPDATE = "MATCH (u:Inkgate {id: $id}) RETURN u.before AS before, u.ended AS ended"
REMOVE_UPDATE = "MATCH (u:Inkgate {id: $id}) DETACH DELETE u"
REMOVE_ROWS = f"{_of_any_type('r.id >= $first AND r.id < $beyond')} DELETE r"
REMOVE_OWN = "MATCH (n:Inkgate) WHERE n.id >= $first AND n.id < $beyond DETACH DELETE n"

_ALL = "MATCH (n:Inkgate) WHERE n.id STARTS WITH $prefix"
ANY_NODE = f"{_ALL} RETURN n.id LIMIT 1"
REMOVE_SOME = f"{_ALL} WITH n LIMIT 5000 DETACH DELETE n"
REMOVE_ALL = f"{_ALL} DETACH DELETE n"

TIES_OF = f"""
OPTIONAL MATCH (:Inkgate {{id: $seer}})-[own:BELIEVES]->() WHERE own.since <= $moment < own.until
WITH collect(own.question) AS believed
UNWIND $entities AS entity
MATCH (:Inkgate {{id: entity}})-[r:{"|".join(TIES.values())}|OWES|BELIEVED_TIE]-()
WHERE r.id STARTS WITH $rows AND r.since <= $moment < r.until
  AND CASE WHEN r.believer IS NULL THEN NOT r.question IN believed ELSE $rumours OR r.believer = $believer END
WITH DISTINCT r
RETURN startNode(r).name AS source, properties(r) AS tie, endNode(r).name AS target ORDER BY r.id"""
