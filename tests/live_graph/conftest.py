import pytest

from evals.benchmarks.neo4j_server import missing_programs, neo4j_server
from novel_store.live_graph.database import open_driver
from tests.support.required import skip_unless_required

_QUICK_START = "-XX:TieredStopAtLevel=1"


@pytest.fixture(scope="session")
def server():
    if missing := missing_programs():
        skip_unless_required(f"Neo4j's test server needs Java and Maven, and {' and '.join(missing)} cannot be found")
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
