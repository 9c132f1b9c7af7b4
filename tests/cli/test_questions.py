from xml.etree import ElementTree

import pytest

from tests.support.story import OPENING, entity, fact, knows, move, settled


@pytest.fixture
def ask(bare, book):
    settled(book, *OPENING)
    settled(
        book,
        ("Bram told Orla who had cut it.", knows("Orla", "the cut rope", source="Bram")),
        ("陆青和林青山在渡口等船。", entity("陆青", "character", "阿青"), entity("林青山")),
        ("阿青是布拉姆的房东 <b>&。", fact("Bram", "relation", "landlord <b>&", "阿青")),
        ("She wanted the far bank.", move("desire", "the far bank", "opened")),
    )
    settled(book, ("She got there.", move("desire", "the far bank", "fulfilled")))
    return lambda *words, **options: bare(*words, "--json", **options).json


def test_ledger_lists_what_is_open_and_marks_what_is_overdue(ask):
    def listed(*words):
        return [(entry["name"], entry["overdue"]) for entry in ask("ledger", *words)["entries"]]

    assert listed() == [("ten crowns", True), ("the cut rope", False)]
    assert listed("desire", "--at", 2) == listed("desire", "--all") == [("the far bank", False)]


def test_who_knows_says_since_when_and_from_whom(ask):
    def knowers(*words):
        return [(k["who"], k["chapter"], k["source"]) for k in ask("who-knows", *words)["secrets"][0]["who"]]

    assert knowers("rope", "--at", 1) == [("Bram", 1, "")]
    assert knowers("the ferrywoman") == [("Bram", 1, ""), ("Orla Finn", 2, "Bram")]


def test_why_leads_to_the_sentence_and_the_approval(ask):
    [found] = ask("why", "Orla", "eyes")["facts"]
    assert (found["chapter"], found["quote"], found["approval"]["by"]) == (1, "Her eyes were grey.", "generator")
    assert ask("why", found["ref"])["facts"] == [found]


def test_search_finds_a_two_character_name_and_its_aliases(ask):
    def hits(*words):
        return [(hit["chapter"], hit["paragraph"]) for hit in ask("search", *words)["passages"]]

    assert hits("陆青") == [(2, 3), (2, 2)]
    assert hits("渡口") == [(2, 2)] and hits("口渡") == [] and hits("陆青", "--at", 1) == []
    assert hits('" OR key*') == [] and hits("NEAR(") == []


def test_graph_gives_neighbours_and_paths(ask):
    assert {edge["target"] for edge in ask("graph", "brass key")["edges"]} == {"Bram"}
    assert [edge["label"] for edge in ask("graph", "brass key", "阿青")["edges"]] == ["holder", "landlord <b>&"]
    assert ask("graph", "brass key", "Corin")["edges"] == []


def test_the_graph_is_exported_as_graphml(ask, tmp_path):
    ask("graph", "-o", tmp_path / "story.graphml")
    root = ElementTree.parse(tmp_path / "story.graphml").getroot()
    nodes = {node.get("id"): node.find("{*}data[@key='name']").text for node in root.findall(".//{*}node")}
    edges = {(nodes[edge.get("source")], nodes[edge.get("target")]) for edge in root.findall(".//{*}edge")}
    assert {("Bram", "陆青"), ("brass key", "Bram"), ("Orla Finn", "Bram")} <= edges
    assert {data.get("key") for data in root.findall(".//{*}data")} <= {key.get("id") for key in root.findall("{*}key")}


@pytest.mark.parametrize("words", [("state", "Nobody"), ("state", "--at", 9), ("why", "9.f9"), ("who-knows", "zzz")])
def test_a_question_about_nothing_is_refused_in_words(ask, words):
    assert str(words[-1]) in ask(*words, code=1)["error"]
