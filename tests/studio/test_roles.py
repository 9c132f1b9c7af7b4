"""Who reaches which route, and what a guest is told."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

from starlette.routing import Mount

from inkgate.operations import feedback, invitations
from inkgate.operations.visits import Visit
from inkgate.studio import guard, guest_routing
from inkgate.studio.app import make_app
from inkgate.studio.exposure import Exposure
from tests.support.books import bring, change_json, make_book, replace_in, snapshot
from tests.support.endpoint import claim
from tests.support.feedback import AUTHOR, IDA, comment
from tests.support.guests import expire, invited
from tests.support.story import entity, move, settled
from workers.processes import book_key, engine_is_up

JSON = {"Content-Type": "application/json"}


def route_table(routes, prefix=""):
    for route in routes:
        if isinstance(route, Mount):
            yield from route_table(route.routes, prefix + route.path)
        else:
            yield from ((method, prefix + route.path) for method in (route.methods or {"GET"}) - {"HEAD"})


def test_every_route_answers_only_to_its_own_role(studio, client, book, isolated, tmp_path, monkeypatch):
    monkeypatch.setattr(guard, "MOST_A_MINUTE", 10**6)
    bring(book, "Ours.")
    bring(other := make_book(tmp_path / "other", project_title="Another"), "Theirs.")
    guests = {name: invited(studio, book, name, chapters="1") for name in ("reader", "revoked", "expired")}
    guests |= {"editor": invited(studio, book, "editor", "editor"), "other": invited(studio, other, "x", chapters="1")}
    invitations.revoke(isolated, book, "revoked")
    expire(isolated, "expired")
    secrets = {name: guest.prefix.split("/")[2] for name, guest in guests.items()}
    secrets |= {"author": studio.token, "stranger": "x" * 32}
    before, table = snapshot(book), list(route_table(make_app(book.root, "TOKEN", Exposure()).app.routes))
    assert all(path.startswith(("/TOKEN/", "/guest/{secret}")) for _, path in table)
    for_guests = {(method, path.removeprefix("/guest/{secret}")) for method, path in table if "/guest/" in path}
    assert {path for _, path in for_guests if path.startswith("/api/")} == {
        "/api/visit",
        "/api/read",
        "/api/read/{chapter}",
        *(f"/api/read/{{chapter}}/{verb}" for verb in ("comment", "reply", "withdraw", "close", "vote")),
    }

    def status(method, path, secret):
        """With a field that no route has, so that one which is reached says 400, and does nothing."""
        path = path.replace("TOKEN", secret).replace("{secret}", secret).replace("{book_key}", book_key(book.root))
        path = re.sub(r"\{\w+\}", "1", re.sub(r"\{\w+:path\}", "", path))
        return client.raw(f"{path}?unheard=1", method, '{"unheard": 1}' if method == "POST" else None, JSON).status

    for method, path in table:
        welcome = ("reader", "editor", "other") if path.startswith("/guest/") else ("author",)
        for who, secret in secrets.items():
            expected = (403,) if who not in welcome else (400,) if "/api/" in path else (200, 307)
            assert status(method, path, secret) in expected, (who, method, path)
    for method, path in (each for each in table if each[1].startswith("/TOKEN/") and "/api/" in each[1]):
        for who in ("reader", "editor"):
            assert status(method, path.replace("/TOKEN", "/guest/{secret}"), secrets[who]) in (404, 405), (who, path)
    assert guests["other"].get("read/1")["paragraphs"][0]["text"] == "Theirs."
    assert snapshot(book) == before


def test_a_reader_is_told_nothing_that_would_spoil(studio, book, stages, endpoint, isolated, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-SPOILER")
    secret = move("secret", "SPOILER", "hidden", text="SPOILER cut the rope.")
    settled(book, ("Somebody had cut the rope.", secret, entity("Orla", "character", "SPOILER's heir")))
    bring(book, "SPOILER, in a chapter that is not shared.")
    for path in ("manuscript/chapter-002.md", "memory/deltas/chapter-002.json"):
        replace_in(book, path, "Chapter 2", "The SPOILER")
    change_json(book, "intent/author-setup.json", premise="SPOILER", author_notes="SPOILER")
    (book.root / "intent/author-intent.md").write_text("SPOILER dies.")
    endpoint.script("auditor", claim(issue="SPOILER is dead by now.", severity="MINOR", breach="none"))
    endpoint.script("writer", "\n\n".join(f"The tide rose over step {n} of the old grey stair." for n in range(16)))
    stages.write_ahead(3)
    stages.number = 4
    stages.decide("work")
    theirs = comment(book, IDA, "step 3", "SPOILER would not do this.", number=3)
    feedback.reply(book, 3, AUTHOR, theirs, "SPOILER indeed.")
    reader, editor = (
        invited(studio, book, n, role, chapters="1,3-") for n, role in (("Mei", "reader"), ("Ida", "editor"))
    )
    calls, options = len(endpoint.exchanges), stages.progress.options.options
    seen, options_seen = reader.get("read/3")["hash"], editor.get("read/4")["option_votes"]["seen"]

    def everything():
        told = [reader.raw(reader.prefix), *(reader.raw(reader.api(path)) for path in ("visit", "read"))]
        for number in range(1, 6):
            told.append(reader.raw(reader.api(f"read/{number}")))
            for verb, body in (
                ("vote", {"seen": options_seen, "on": "options", "choice": "a"}),
                ("comment", {"seen": options_seen, "option": "a", "words": "Hm."}),
                ("reply", {"id": theirs, "words": "Hm."}),
            ):
                told.append(reader.raw(reader.api(f"read/{number}/{verb}"), "POST", json.dumps(body), JSON))
                assert told[-1].status in (409, 503)
        return "\n".join(f"{each.headers}{each.text}" for each in told)

    private = ["SPOILER", studio.token, str(book.root), "chapter-00", "tokens", '"cost', *(o.summary for o in options)]
    private += [book.settlement(1).delta.summary, stages.progress.options.why]
    told = everything()
    assert "step 3 of the old grey stair" in told and [word for word in private if word in told] == []
    assert reader.chapters() == [1, 3] and reader.get("read/2", 409) == reader.get("read/99", 409)
    assert "Only an editor" in reader.refusal(
        "read/3/comment", seen=seen, suggestion="x", passage={"start": 30, "end": 35}
    )

    shown = editor.get("read/3")
    assert "SPOILER is dead by now." in [found["issue"] for found in shown["findings"]] and shown["threads"]
    assert editor.chapters() == [1, 3, 4] and editor.get("read/4")["options"][0]["beats"]
    editor.get("read/2", 409)
    invitations.share(isolated, book, ["Mei"], "", options=True)
    assert reader.get("read/4")["options"][0].keys() == {"letter", "title", "pitch"}
    reader.post("read/4/vote", seen=options_seen, on="options", choice="a")
    assert editor.get("read/4")["option_votes"]["voters"]["a"] == ["Mei"]
    invitations.share(isolated, book, ["Mei"], "", options=False)

    replace_in(book, "drafts/chapter-003.md", "step 5", "SPOILER, in an edit that is not checked yet")
    assert "not open for comments" in reader.refusal("read/3/vote", seen=seen, choice="for")
    assert "SPOILER" not in everything()
    for path in ("memory/deltas/chapter-001.json", "intent/author-setup.json"):
        (book.root / path).write_text('{"SPOILER": SPOILER')
    told = everything()
    assert "cannot be opened just now" in told and [word for word in (*private, ".json") if word in told] == []
    assert len(endpoint.exchanges) == calls and not engine_is_up(isolated, book.root)


def test_no_guest_reads_the_authors_asides(studio, book):
    bring(book, "Orla rowed across at dawn, and the bell rang twice.\n\nBram waited on the bank.")
    path, mei = "manuscript/chapter-001.md", invited(studio, book, "Mei", chapters="1")
    replace_in(book, path, "twice.\n", "twice. <!-- xylophone -->\n\n<!-- Bram\n  is the xylophone\n-->\n")
    text, seen = book.text(path), mei.get("read/1")["hash"]
    for start, end in ((text.index("bell"), text.index("twice")), (text.index("xylophone"), text.index("waited"))):
        mei.post("read/1/comment", seen=seen, words="Why?", passage={"start": start, "end": end})
    shown = mei.get("read/1")
    assert [each["paragraph"] for each in shown["paragraphs"]] == [1, 5] and shown["threads"][0]["quote"] == "bell rang"
    replace_in(book, path, "Bram waited on the bank.", "Nobody came.")
    assert "xylophone" not in json.dumps([shown, mei.get("read/1")])


def test_a_busy_guest_is_slowed_down_and_keeps_nobody_else_waiting(studio, client, book, monkeypatch):
    bring(book, "One.")
    busy, calm = invited(studio, book, "Busy", chapters="1"), invited(studio, book, "Calm", chapters="1")
    assert "over 64,000 bytes" in busy.post("read/1/comment", 400, words="x" * 64_000)["error"][0]

    release = threading.Event()
    monkeypatch.setattr(Visit, "contents", lambda *_: release.wait(60))
    with ThreadPoolExecutor(guest_routing.MOST_AT_ONCE + 1) as threads:
        asked = [threads.submit(busy.raw, busy.api("read")) for _ in range(guest_routing.MOST_AT_ONCE + 1)]
        try:
            assert next(as_completed(asked)).result().status == 429
            assert client.get("review/1")["paragraphs"] and not release.is_set()
        finally:
            release.set()

    monkeypatch.setattr(guard, "MOST_A_MINUTE", 12)
    assert [busy.raw(busy.prefix).status for _ in range(3)] == [200, 200, 429]
    assert calm.get("read/1")["hash"]
