"""Which Neo4j keeps the books' graphs, if any does."""

import os

from novel_store.disk.validation import parse, read_text, validate
from schemas.user_config import Neo4j
from workers.home import Home


def graph_settings(home: Home) -> Neo4j | None:
    """The environment is laid over `config.toml`, but a password that was written for one address goes to no other."""
    file = str(home.config)
    table = parse(read_text(home.config, file), file).get("neo4j") if home.config.exists() else None
    written = dict(validate(Neo4j, table, f"[neo4j] in {file}")) if table else {}
    given = {
        name: value for name in Neo4j.model_fields if (value := os.environ.get(f"NEO4J_{name.upper()}", "").strip())
    }
    kept = written if given.get("uri") in (None, written.get("uri")) else {}
    return Neo4j.model_validate(kept | given) if "uri" in kept | given else None
