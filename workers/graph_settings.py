"""Which Neo4j keeps the books' graphs, if any does."""

import os
from contextlib import suppress

from novel_store.disk.validation import parse, read_text, validate
from novel_store.live_graph.database import GraphUnavailable
from schemas.errors import InkgateError
from schemas.user_config import Neo4j
from workers.home import Home


def graph_settings(home: Home) -> Neo4j | None:
    """The environment is laid over `config.toml`, but a password that was written for one address goes to no other."""
    given = {
        name: value for name in Neo4j.model_fields if (value := os.environ.get(f"NEO4J_{name.upper()}", "").strip())
    }
    match table := _written(home):
        case {"uri": uri} if given.get("uri", uri) != uri:
            table = given
        case dict():
            table = table | given if table or "uri" in given else None
    try:
        return None if table is None else validate(Neo4j, table, f"[neo4j] in {home.config}")
    except InkgateError as error:
        raise GraphUnavailable(error.words) from None


def _written(home: Home) -> object:
    """A file that cannot be read at all is reported by the commands that call a model."""
    with suppress(InkgateError):
        return parse(read_text(home.config, str(home.config)), str(home.config)).get("neo4j", {})
    return {}
