import json
import socket

import pytest

from inkgate.studio.exposure import Exposure
from inkgate.studio.routing import MOST_BYTES
from tests.support.books import snapshot

JSON = {"Content-Type": "application/json"}


def test_nothing_is_served_without_the_token(client, studio):
    token = studio.token
    assert studio.link == f"http://127.0.0.1:{studio.port}/{token}/"
    for path in ("/", "/main.js", "/api/book", f"/{token[:-1]}/", f"/{token}x/api/book", f"//{token}/", "/%ff%00/"):
        refused = client.raw(path)
        assert refused.status == 403
        assert token not in refused.text
    page = client.raw(f"/{token}/")
    assert page.status == 200
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert page.headers["Referrer-Policy"] == "no-referrer"


def test_another_host_or_origin_is_refused_even_with_the_token(client, studio, book):
    port, before = studio.port, snapshot(book)
    body = json.dumps({"fields": {"genre": "farce"}, "seen": client.get("setup")["seen"]})
    hosts = ("elsewhere.example", f"localhost.example:{port}", f"127.0.0.1.example:{port}", "x@localhost", "[", "")
    origins = ("http://elsewhere.example", "null", f"http://127.0.0.1:{port + 1}", f"https://127.0.0.1:{port}")
    for header in [*({"Host": host} for host in hosts), *({"Origin": origin} for origin in origins)]:
        assert client.raw(client.api("book"), headers=header).status == 403, header
        assert client.raw(client.api("setup"), "POST", body, JSON | header).status == 403, header
    assert client.raw(client.api("setup"), "POST", body, {"Content-Type": "text/plain"}).status == 400
    assert snapshot(book) == before

    own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert client.raw(client.api("setup"), "POST", body, JSON | own).status == 200
    assert book.setup().genre == "farce"


@pytest.mark.parametrize(
    ("listening", "host", "ours"),
    [
        ("127.0.0.1", "192.0.2.7:1", False),
        ("0.0.0.0", "192.0.2.7:1", True),
        ("0.0.0.0", "elsewhere.example:1", False),
        ("Desk.example", "desk.example:1", True),
        ("::1", "[::1]:1", True),
    ],
)
def test_the_hosts_that_are_ours_follow_from_where_it_listens(listening, host, ours):
    assert Exposure(listening).answers_to(host) == ours


def test_no_route_reads_outside_the_book(client, studio, stages, book, tmp_path):
    stages.settle()
    (outside := tmp_path / "diary.md").write_text("# Diary\n\nNot for the studio.\n")
    climbs = ("../app.py", "..%2fapp.py", "%2e%2e/app.py", "..%5capp.py", str(outside), "styles/../main.js")
    for path in (*climbs, "api/review/..%2f..%2fdiary", "api/choose/..", "api/choose/arc-1%2f..%2f..%2fdiary"):
        assert client.raw(f"/{studio.token}/{path}").status in (400, 404), path
    assert "no such version" in client.refusal("review/1/compare", version="../../../../diary")

    (manuscript := book.root / "manuscript/chapter-001.md").unlink()
    manuscript.symlink_to(outside)
    assert "leads out of the book" in client.get("review/1", 409)["error"][0]
    assert "leads out of the book" in client.refusal("review/1/text", snapshot={"seen": None}, text="Mine.")
    assert outside.read_text() == "# Diary\n\nNot for the studio.\n"


def test_bad_input_is_answered_in_words_and_changes_nothing(client, book):
    before = snapshot(book)
    for body in (
        b"",
        b"{",
        b"[]",
        b"\xff\xfe\x00",
        b"[" * 100_000,
        b'{"target": 0}',
        b'{"target": "\\ud800"}',
        b" " * (MOST_BYTES + 1),
    ):
        answer = client.raw(client.api("work"), "POST", body, JSON)
        assert answer.status == 400, body[:20]
        assert all(json.loads(answer.text)["error"])
    for values in ({"at": -1}, {"at": "soon"}, {"page": 10**30}, {"ledger": "'; DROP TABLE rows"}, {"colour": "red"}):
        assert [fault["path"] for fault in client.get("story/timeline", 400, **values)["faults"]] == [list(values)]
    assert "not settled" in client.get("story/graph", 409, at=3)["error"][0]
    for words in ('"', "a OR (", "%'_\\", "\0x"):
        assert client.get("story/secrets", q=words)["rows"] == client.get("story/cards", q=words)["rows"] == []
    assert client.get("story/search", q='NEAR("a" *')["rows"] == []
    assert "has not been started" in client.get("review/7", 409)["error"][0]
    assert snapshot(book) == before

    (book.root / "intent/author-setup.json").write_text("{")
    assert client.get("book")["exists"]
    assert "intent/author-setup.json is not valid JSON" in client.get("inbox", 409)["error"][0]


def test_the_command_prints_its_link_and_names_a_port_that_is_taken(bare, monkeypatch):
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    said = bare("studio", "--no-open", "--port", 0, "--json").json
    assert said["url"] == f"http://127.0.0.1:{said['port']}/{said['token']}/"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in bare("studio", "--no-open", "--port", taken.getsockname()[1], code=1).err
