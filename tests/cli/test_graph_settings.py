"""What is set for Neo4j, and what may be asked of it. None of this needs a server."""

import pytest

from activities.graph import _is_half_written
from novel_store.book.paths import CHANGING, SETTINGS
from novel_store.live_graph.asking import first_named
from novel_store.live_graph.standing import records_stamp
from tests.support.command import eventually
from tests.support.story import OPENING, settled
from workers.config import load_config
from workers.home import Home
from workers.server import _environment


def configure(text):
    (file := Home.current().config).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


@pytest.mark.parametrize("table", ["[neo4j]\nurl = 'x'", "[neo4j]\nuri = 'x'\npassword = 8675309", "neo4j = true"])
def test_a_broken_table_stops_only_the_graph_and_a_kept_status_does_not_hide_it(table, book, bare):
    settled(book, *OPENING)
    eventually(lambda: bare("status") and book.has(".inkgate/status.json"))
    configure(table)
    assert load_config(Home.current()).neo4j is None
    for said in (bare("status").out, bare("graph", "Orla", "Bram").out):
        assert "[neo4j]" in said and "8675309" not in said
    assert "brother" in said


def test_a_password_goes_to_its_own_address_or_if_it_has_none_to_the_environments(monkeypatch):
    monkeypatch.setenv("NEO4J_URI", "bolt://there")
    configure("[neo4j]\npassword = 'hunter2'")
    assert load_config(Home.current()).neo4j.password.get_secret_value() == "hunter2"
    configure("[neo4j]\nuri = 'bolt://here'\npassword = 'hunter2'")
    assert load_config(Home.current()).neo4j.password is None
    monkeypatch.setenv("NEO4J_PASSWORD", "hunter2")
    assert "hunter2" not in _environment().values()


@pytest.mark.parametrize("uri", ["127.0.0.1", "bolt://127.0.0.1:x", "bolt://a..b", "bolt://127.0.0.1:1/hunter2@x"])
def test_an_address_that_is_none_is_not_repeated_and_sqlite_answers(uri, book, bare, monkeypatch):
    settled(book, *OPENING)
    monkeypatch.setenv("NEO4J_URI", uri)
    said = bare("graph", "Orla", "Bram").out
    assert "should look like" in said and "brother" in said and "hunter2" not in said


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("load /* … */ csv FROM $x AS row RETURN row", "LOAD CSV"),
        (r"\u004cOAD CSV FROM $x AS row RETURN row", "LOAD CSV"),
        ("RETURN `plugin` . text.fetch($x)", "plugin.text.fetch"),
        ("MATCH (n {book: '0db1'}) RETURN labels(n), n.text", None),
    ],
)
def test_a_name_is_found_in_a_query_however_it_is_written(query, found):
    assert first_named(query, ["LOAD CSV", "db.labels", "plugin.text.fetch"]) == found


def test_the_graph_notices_a_backup_copied_over_the_book_and_waits_for_a_change_that_is_half_made(book):
    before, settings = records_stamp(book), book.file(SETTINGS)
    settings.write_bytes(settings.read_bytes() + b"\n")
    assert records_stamp(book) != before
    assert not _is_half_written(book)
    book.file(CHANGING).parent.mkdir(parents=True, exist_ok=True)
    book.file(CHANGING).touch()
    assert _is_half_written(book)
