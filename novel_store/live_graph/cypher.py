"""Every statement that Inkgate sends to Neo4j. Only constants go into their text; all else is a parameter.

Each node has the label `Inkgate` and an `id`, and each relationship an `inkgate_id`. Both begin with the book's key.
Nothing else is indexed, so no index or constraint of ours bears on anyone else's nodes and relationships.
"""

from typing import get_args

from novel_store.live_graph.shape import TIES, TYPES
from novel_store.story.rows import FOREVER
from schemas.delta import EntityType

INDEXES = {
    "inkgate_node": "CREATE CONSTRAINT inkgate_node IF NOT EXISTS FOR (n:Inkgate) REQUIRE n.id IS UNIQUE",
    **{
        (name := f"inkgate_{kind.lower()}"): f"CREATE INDEX {name} IF NOT EXISTS FOR ()-[r:{kind}]-() ON (r.inkgate_id)"
        for kind in TYPES
    },
}
INDEXES_PRESENT = "SHOW INDEXES YIELD name, state WHERE state = 'ONLINE' RETURN name"
AWAIT_INDEX = "CALL db.awaitIndex($name)"

_HEAD = "RETURN b.moment AS moment, b.digest AS digest"
HEAD = f"MATCH (b:Inkgate {{id: $book}}) {_HEAD}"
LOCK = f"""
MERGE (b:Inkgate {{id: $book}}) ON CREATE SET b:Book, b.book = $book, b.moment = 0, b.digest = ''
SET b.locked = true REMOVE b.locked
{_HEAD}"""
MOVE_HEAD = "MATCH (b:Inkgate {id: $book}) SET b += $head"

ADD_NAMES = """
UNWIND $names AS name
MERGE (n:Inkgate {id: name.id})
ON CREATE SET n:$(name.label), n.book = $book, n.name = name.name, n.added = name.added"""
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

# A relationship index is of one type. Without the hint, a plan made for an empty graph would scan a full one.
_ENDING = " UNION ALL ".join(
    f"MATCH ()-[r:{kind}]->() USING INDEX r:{kind}(inkgate_id) WHERE r.inkgate_id = ending.id RETURN r"
    for kind in TYPES
)
END = f"""
UNWIND $ends AS ending
CALL (ending) {{ {_ENDING} }}
SET r.until = ending.until, r.until_chapter = ending.until / 2"""

_KINDS = ":".join(kind.title() for kind in get_args(EntityType))
DESCRIBE = f"""
UNWIND $nodes AS node
MATCH (n:Inkgate {{id: node.id}}) WHERE n.changed IS NULL OR n.changed <> node.properties.changed
REMOVE n:{_KINDS} SET n:$(node.labels), n += node.properties"""

ADD_UPDATE = """
CREATE (:Inkgate:Update {id: $book + '/update/' + $moment, book: $book, moment: $moment, digest: $digest})"""
_UPDATES = "MATCH (u:Inkgate) WHERE u.id STARTS WITH $book + '/update/'"
UPDATES = f"{_UPDATES} RETURN u.moment, u.digest ORDER BY u.moment"

_NAMED = "MATCH (n:Inkgate) WHERE n.id STARTS WITH $book + '/named/'"
_ROWS = f"{_NAMED} MATCH (n)-[r]->() WHERE r.inkgate_id IS NOT NULL"
FORGET_LATER = (
    "MATCH (n:Inkgate) WHERE n.id >= $first_row AND n.id < $book + '/row0' DETACH DELETE n",
    f"{_ROWS} AND r.since > $moment DELETE r",
    f"{_ROWS} AND $moment < r.until < {FOREVER} SET r.until = {FOREVER} REMOVE r.until_chapter",
    f"{_NAMED} AND n.added > $moment DETACH DELETE n",
    f"{_NAMED} AND n.changed > $moment REMOVE n:{_KINDS} SET n = n {{.id, .book, .name, .added}}",
    f"{_UPDATES} AND u.moment > $moment DETACH DELETE u",
)
"""All that came after a moment. The named nodes that had changed since then have to be described again."""

_ALL = "MATCH (n:Inkgate) WHERE n.id STARTS WITH $book + '/'"
ANY_NODE = f"{_ALL} RETURN n.id LIMIT 1"
REMOVE_SOME = f"{_ALL} WITH n LIMIT 5000 DETACH DELETE n"
REMOVE_ALL = f"{_ALL} DETACH DELETE n"

TIES_OF = f"""
OPTIONAL MATCH (:Inkgate {{id: $seer}})-[own:BELIEVES]->() WHERE own.since <= $moment < own.until
WITH collect(own.question) AS believed
UNWIND $entities AS entity
MATCH (:Inkgate {{id: entity}})-[r:{"|".join(TIES.values())}|OWES|BELIEVED_TIE]-()
WHERE r.inkgate_id STARTS WITH $rows AND r.since <= $moment < r.until
  AND CASE WHEN r.believer IS NULL THEN NOT r.question IN believed ELSE $rumours OR r.believer = $believer END
WITH DISTINCT r
RETURN startNode(r).name AS source, properties(r) AS tie, endNode(r).name AS target ORDER BY r.inkgate_id"""

ROUTINES = ("SHOW PROCEDURES YIELD name", "SHOW USER DEFINED FUNCTIONS YIELD name")
