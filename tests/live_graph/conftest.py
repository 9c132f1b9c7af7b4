import os

import pytest

from evals.benchmarks.neo4j_server import missing_programs, neo4j_server
from novel_store.live_graph.database import open_driver

_QUICK_START = "-XX:TieredStopAtLevel=1"


@pytest.fixture(scope="session")
def server():
    if missing := missing_programs():
        reason = f"Neo4j's test server needs Java and Maven, and {' and '.join(missing)} cannot be found"
        (pytest.fail if os.environ.get("REQUIRE_NEO4J") else pytest.skip)(reason)
    with neo4j_server(_QUICK_START) as settings:
        yield settings


@pytest.fixture
def neo4j(server, monkeypatch):
    """Inkgate is set to use it. Call it to ask it something directly."""
    monkeypatch.setenv("NEO4J_URI", server.uri)
    monkeypatch.setenv("NEO4J_USERNAME", server.username)
    monkeypatch.setenv("NEO4J_PASSWORD", server.password.get_secret_value())
    with open_driver(server) as driver:
        yield lambda query, **values: [list(record) for record in driver.execute_query(query, values).records]
