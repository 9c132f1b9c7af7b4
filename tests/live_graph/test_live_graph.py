"""The graph, on a real Neo4j server."""

import json
import random
import re
import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from evals.benchmarks.long_book import write_record
from inkgate.operations.questions import asking
from inkgate.operations.sheets import edit_sheet, open_sheet
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.live_graph import updating
from novel_store.live_graph.database import GraphUnavailable
from novel_store.live_graph.graph import update_graph, updated_graph
from novel_store.live_graph.standing import key_of, may_be_behind
from novel_store.story.graph import View, ties_in_index
from tests.support.books import make_book, replace_in
from tests.support.command import eventually
from tests.support.story import OPENING, chapter, entity, fact, knows, move, script_chapter, settled

pytestmark = pytest.mark.timeout(400)  # The first may have to wait for Maven.

PEOPLE = ["Orla", "Bram", "Émile", "林青", "x'}) DETACH DELETE n //"]
THINGS, PLACES = ["the key", "the bell"], ["the mill", "the quay"]
EVERYONE = PEOPLE + THINGS + PLACES


def random_line(rng):
    one, other = rng.sample(PEOPLE, 2)
    believed = {"believer": rng.choice(PEOPLE)} if rng.random() < 0.35 else {}
    change = rng.choice(
        [
            fact(one, rng.choice(["kin", "relation"]), rng.choice(["cousin", "rival"]), other, **believed),
            fact(one, "place", rng.choice([*PLACES, "nowhere known"]), **believed),
            fact(rng.choice(THINGS), "holder", one, **believed),
            fact(one, "trait", rng.choice(["grey", "green"]), "eyes", **believed),
            move("cost", f"debt {rng.randrange(3)}", rng.choice(["incurred", "settled"]), debtor=one, creditor=other),
            knows(one, f"secret {rng.randrange(2)}", rng.choice(["knows", "suspects", "unaware"])),
        ]
    )
    return f"Then thing {rng.random()} came about.", change


def random_book(book, rng, chapters, after_each=lambda: None):
    kinds = zip(EVERYONE, ["character"] * 5 + ["item"] * 2 + ["place"] * 2, strict=True)
    settled(book, *((f"There was number {n}.", entity(name, kind)) for n, (name, kind) in enumerate(kinds)))
    for number in range(2, chapters + 1):
        merge = [("They were one all along.", entity("Bram", "character", "Émile"))] * (number == chapters - 2)
        settled(book, *merge, *(random_line(rng) for __ in range(4)))
        if rng.random() < 0.3:
            card = "entity", rng.choice(PEOPLE)
            edit_sheet(book, card, {"kin": {}, "place": ""}, open_sheet(book, card).seen, rng.randint(2, number))
        after_each()


def contents(neo4j, book):
    """All of a book's graph, but for how it was cut into updates."""
    mine = {"prefix": f"{key_of(book)}/"}
    nodes = neo4j("MATCH (n:Inkgate&!Update) WHERE n.id STARTS WITH $prefix RETURN labels(n), n {.*}", **mine)
    links = neo4j(
        "MATCH (a:Inkgate)-[r]->(b) WHERE a.id STARTS WITH $prefix RETURN a.id, type(r), r {.*}, b.id", **mine
    )
    found = [*([sorted(labels), said] for labels, said in nodes), *links]
    return sorted(json.dumps(each, sort_keys=True) for each in found)


def assert_as_if_made_anew(neo4j, book, server):
    update_graph(book, server)
    kept = contents(neo4j, book)
    update_graph(book, server, anew=True)
    assert kept == contents(neo4j, book) != []


@pytest.mark.parametrize("seed", range(2))
def test_neo4j_and_sqlite_give_the_same_answers_as_of_any_chapter_and_for_any_believer(seed, book, server, neo4j):
    rng, answers = random.Random(seed), set()
    random_book(book, rng, 9, lambda: rng.random() < 0.5 and update_graph(book, server))
    with updated_graph(book, server) as graph:
        for at in [None, *range(1, 10)]:
            with asking(book, at) as ask, graph.ties(ask.state) as ties:
                both = ties(EVERYONE, View()), ties_in_index(ask.state, EVERYONE, View())
                assert len({tuple(edge.row.id for edge in edges) for edges in both}) == 1
                for start, goal in (rng.sample(EVERYONE, 2) for __ in range(2)):
                    for seer in ("", rng.choice(PEOPLE)):
                        for question in ((start, goal, 1, seer), (start, None, 2, seer)):
                            edges = ask.graph(*question, ties)
                            assert edges == ask.graph(*question)
                            answers |= {(bool(seer), edge["kind"], bool(edge["believer"])) for edge in edges}
    assert {(True, True), (True, False), (False, False)} <= {(seer, believed) for seer, __, believed in answers}
    assert_as_if_made_anew(neo4j, book, server)


def test_a_rewrite_goes_back_in_one_transaction_or_if_that_is_far_starts_again(book, server, neo4j, monkeypatch):
    rng, commits, commit = random.Random(3), [], updating.Updater._commit
    random_book(book, rng, 9, lambda: update_graph(book, server))
    monkeypatch.setattr(updating.Updater, "_commit", lambda *given: commits.append(given[2].head) or commit(*given))
    for number, furthest, moments in ((7, 400, [13, 19]), (3, 4, [-1, 0, 19])):
        monkeypatch.setattr(updating, "FURTHEST_BACK", furthest)
        book.file(chapter_paths(number).settlement).unlink()
        write_record(book, number, *chapter(*(random_line(rng) for __ in range(4))))
        commits.clear()
        update_graph(book, server)
        assert [head.moment for head in commits] == moments
        assert_as_if_made_anew(neo4j, book, server)


def test_a_settled_chapter_that_is_rewritten_and_restored_reaches_it(book, bare, stages, endpoint, server, neo4j):
    def holders():
        update_graph(book, server)
        return neo4j("MATCH (who:Inkgate {book: $book})-[r:HOLDS]->() RETURN who.name, r.quote", book=key_of(book))

    took = "Bram took the key.", entity("the key", "item"), entity("Bram"), fact("the key", "holder", "Bram")
    script_chapter(endpoint, took)
    stages.settle()
    assert holders() == [["Bram", "Bram took the key."]]
    script_chapter(endpoint, ("Orla took the key.", entity("Orla"), fact("the key", "holder", "Orla")))
    stages.decide("retry", "Give it to Orla.", stage="S1")
    assert holders() == [["Bram", "Bram took the key."]]
    assert stages.approve().outcome == "settled"
    assert holders() == [["Orla", "Orla took the key."]]
    assert stages.decide("restore").outcome == "settled"
    assert holders() == [["Bram", "Bram took the key."]]
    assert_as_if_made_anew(neo4j, book, server)


def test_status_notices_a_wiped_graph_and_no_answer_comes_from_one(book, bare, server, neo4j):
    settled(book, *OPENING)
    with updated_graph(book, server) as graph, asking(book, None) as ask:
        assert bare("status", "--json").json["graph"]["current"]
        with pytest.raises(GraphUnavailable), graph.ties(ask.state):
            neo4j("MATCH (n:Inkgate {book: $book}) DETACH DELETE n", book=key_of(book))
    assert "1 chapter behind" in bare("status").out
    assert may_be_behind(book, server)


def test_any_name_and_any_number_can_be_carried_and_no_strangers_node_is_indexed(book, server, neo4j):
    name = "林\0" + "青" * 4000
    settled(book, ("So it was.", entity(name), move("thread", "the comet", "planted", due=10**30)))
    update_graph(book, server)
    names = neo4j("MATCH (n:Inkgate {book: $book}) RETURN n.name", book=key_of(book))
    assert [name] in names and ["the comet"] in names
    for labels, properties in neo4j("SHOW RANGE INDEXES YIELD labelsOrTypes, properties"):
        assert labels == ["Inkgate"] or properties == ["inkgate_id"]


def test_a_path_is_answered_from_neo4j_and_a_belief_stands_in_for_the_truth(book, bare, neo4j):
    settled(book, *OPENING, ("She thought that Corin had it.", fact("brass key", "holder", "Corin", believer="Orla")))

    def holders(*more):
        said = bare("graph", "brass key", *more, "--json").json
        return said["store"], [edge["value"] for edge in said["edges"]]

    assert holders() == ("neo4j", ["Bram", "Corin"])
    assert holders("--as", "the ferrywoman") == ("neo4j", ["Corin"])
    assert holders("--as", "Bram") == ("neo4j", ["Bram"])
    neo4j("MATCH (:Inkgate {book: $book})-[r:HOLDS]->() DELETE r", book=key_of(book))
    assert holders("--as", "Bram") == ("neo4j", [])
    bare("graph", "--rebuild")
    assert holders("--as", "Bram") == ("neo4j", ["Bram"])


def test_edits_renames_and_inserts_reach_it_and_nobody_else_is_touched(book, bare, server, neo4j, tmp_path):
    settled(other := make_book(tmp_path / "other"), *OPENING)
    update_graph(other, server)
    theirs = contents(neo4j, other)
    [[stranger]] = neo4j("CREATE (n:Entity {name: 'Bram'})-[:KIN {id: 'z'}]->(:Book) RETURN elementId(n)")
    for lines in (OPENING, [("Orla took the key.", fact("brass key", "holder", "Orla"))]):
        settled(book, *lines)
        update_graph(book, server)
    replace_in(book, "canon/entities/bram.md", "type: character", "type: group")
    changes = (
        lambda: bare("sync", "--from", 2),
        lambda: bare("rename", "Bram", "Aled", "--yes"),
        lambda: bare("insert", 2, "--yes"),
        lambda: bare("undo", "--yes"),
    )
    for change in changes:
        before = contents(neo4j, book)
        change()
        assert contents(neo4j, book) != before
        assert_as_if_made_anew(neo4j, book, server)
    assert "Bram" not in "".join(contents(neo4j, book))
    assert contents(neo4j, other) == theirs
    assert neo4j("MATCH (n)-[r:KIN]->() WHERE elementId(n) = $id RETURN n.name, r.id", id=stranger) == [["Bram", "z"]]


def test_updaters_side_by_side_write_each_chapter_once(book, server, neo4j, monkeypatch):
    monkeypatch.setattr(updating, "MOMENTS_AT_ONCE", 1)
    random_book(book, random.Random(7), 8)
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda anew: update_graph(Book(book.root), server, anew=anew), (False, True, False)))
    assert_as_if_made_anew(neo4j, book, server)


def test_the_manuals_queries_answer_and_no_query_writes(book, bare, neo4j):
    settled(book, *OPENING, ("Corin had been her father.", fact("Orla", "kin", "father", "Corin")))
    settled(book, ("Orla took the key.", fact("brass key", "holder", "Orla")))
    settled(book, ("Bram swore that her eyes were blue.", fact("Orla", "trait", "blue", "eyes", believer="Bram")))
    manual = (Path(__file__).parents[2] / "docs/neo4j.md").read_text(encoding="utf-8")
    given = "--param", "who=Orla Finn", "--param", "thing=brass key", "--json"
    queries = re.findall(r"```cypher\n(.*?)```", manual, re.DOTALL)
    assert [bare("graph", "--cypher", query, *given).json["rows"] for query in queries] == [
        [["brass key", "price", "burns the hand"]],
        [["Bram", "Orla Finn", "blue", "grey"]],
        [["the cut rope", ["Bram"]]],
        [["ten crowns", 2, 1, "Orla owed Bram ten crowns."]],
        [["Bram", 1, 2, "Bram carried the brass key."], ["Orla Finn", 2, None, "Orla took the key."]],
        [["Orla Finn", "Corin", 1, "Old Corin drowned that night."]],
    ]
    before = contents(neo4j, book)
    for query in ("MATCH (n) DETACH DELETE n", "CALL { CREATE (:X) } IN TRANSACTIONS", "DROP INDEX inkgate_kin"):
        assert "only reads" in bare("graph", "--cypher", query, code=1).err
    with socket.create_server(("127.0.0.1", 0)) as listener:
        fetch = f"LOAD CSV FROM 'http://127.0.0.1:{listener.getsockname()[1]}/' AS row RETURN row"
        for query in (fetch, "RETURN COLLECT { CALL db.labels() YIELD label RETURN label }"):
            assert "will not run" in bare("graph", "--cypher", query, code=1).err
        assert select.select([listener], [], [], 0)[0] == []
    assert "Invalid input" in bare("graph", "--cypher", "MATCH (", code=1).err
    assert contents(neo4j, book) == before


def test_a_wrong_password_is_named_and_not_shown_and_sqlite_answers(book, bare, neo4j, monkeypatch):
    settled(book, *OPENING)
    monkeypatch.setenv("NEO4J_PASSWORD", "hunter2-hunter2")
    said = bare("graph", "Orla", "brass key").out + bare("status").out
    assert all(part in said for part in ("refused the name or the password", "brother", "1 chapter behind"))
    assert "hunter2" not in said


@contextmanager
def relay(port, to):
    """While this lasts, the port leads to Neo4j."""

    def pass_on(source, target):
        with suppress(OSError), source, target:
            while data := source.recv(65536):
                target.sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", to))
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=pass_on, args=pair, daemon=True).start()

    with socket.create_server(("127.0.0.1", port)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield
        listener.shutdown(socket.SHUT_RDWR)


def test_an_outage_delays_the_graph_and_no_chapter(book, inkgate, server, neo4j, monkeypatch):
    def graph():
        return inkgate("status", "--json").json["graph"]

    def reached():
        return neo4j("MATCH (b:Inkgate {id: $book}) RETURN b.chapter", book=key_of(book))

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{port}")
    inkgate("batch", "--chapters", 2, "--approve-clean")
    assert (book.settled(), graph()["chapters_behind"], reached()) == ([1, 2], 2, [])
    eventually(lambda: "cannot be reached" in graph()["detail"])
    with relay(port, int(server.uri.rpartition(":")[2])):
        eventually(lambda: graph()["current"], 90)
        assert reached() == [[2]]
        inkgate("remove", 2, "--yes")
        eventually(lambda: reached() == [[1]], 90)
    assert_as_if_made_anew(neo4j, book, server)
