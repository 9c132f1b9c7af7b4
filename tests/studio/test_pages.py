import json
import random
from typing import get_args

from evals.benchmarks.long_book import extend, simulated_chapter
from inkgate.operations import choices
from inkgate.operations.impact import reach_of
from inkgate.operations.versions import compare
from inkgate.studio.app import catalogue_module
from manuscripts.prose import Prose
from novel_store.decisions.checks import record_decision
from novel_store.decisions.open_work import load_reading
from schemas.delta import LIFE_CYCLES
from schemas.extraction import Assignment
from schemas.findings import Category, Severity
from schemas.stages import ROLES
from tests.support.books import bring, replace_in
from tests.support.endpoint import extraction
from tests.support.stages import Stages


def test_the_page_is_served_the_catalogue_and_a_term_for_each_code_word():
    messages, terms = (json.loads(line.partition(" = ")[2].rstrip(";")) for line in catalogue_module().splitlines())
    assert messages["Inbox"] == "待办" and messages["{count} finding"] == "{count} 条"
    assert set(ROLES) <= terms["role"].keys()
    assert {state for groups in LIFE_CYCLES.values() for group in groups for state in group} <= terms["status"].keys()
    assert terms["severity"].keys() == set(get_args(Severity)) and terms["category"].keys() == set(get_args(Category))


def test_a_comparison_holds_both_texts_whole():
    chance, words = random.Random(6), ["the", "tide", "𠮷", "渡口", "don't", ",", "\n\n", "\n\n", "🌊"]
    for _ in range(200):
        old = chance.choices(words, k=chance.randrange(40))
        new = [chance.choice(words) if chance.random() < 0.2 else word for word in old if chance.random() < 0.9]
        before, after = Prose(" ".join(old)), Prose(" ".join(new))
        for prose, other in ((before, "added"), (after, "cut")):
            lines = ["".join(text for fate, text in pieces if fate != other) for pieces in compare(before, after)]
            assert list(filter(None, lines)) == list(filter(None, prose.text.split("\n")))
    assert compare(Prose("He was Col's cousin."), Prose("He was Col's brother.")) == [
        [("same", "He was Col's "), ("cut", "cousin"), ("added", "brother"), ("same", ".")]
    ]


def noting(**parts):
    def reply(exchange):
        seen = {"paragraph": 1, "quote": exchange.asked.paragraphs[1]}
        return extraction(**{name: [seen | item for item in items] for name, items in parts.items()})

    return reply


def test_the_story_is_read_as_of_any_chapter_with_no_engine(client, stages, endpoint, isolated):
    secret = {"ledger": "secret", "name": "The wreck", "status": "hidden", "text": "Bram sank it."}
    thread = {"ledger": "thread", "name": "The bell", "status": "planted", "text": "It rings.", "due": 2}
    unquoted = {"subject": "Bram", "aspect": "trait", "key": "eyes", "value": "grey", "quote": "Nowhere to be found."}
    endpoint.script(
        "archivist",
        noting(ledger=[secret, thread], knowledge=[{"who": "Bram", "secret": "The wreck", "stance": "knows"}]),
        noting(
            facts=[{"subject": "Bram", "aspect": "kin", "key": "Ysolde", "value": "sister"}],
            knowledge=[{"who": "Ysolde", "secret": "The wreck", "stance": "suspects"}],
        ),
        noting(facts=[unquoted]),
        noting(facts=[unquoted]),
    )
    stages.settle(3)

    [late] = client.get("story/timeline", show="overdue")["rows"]
    assert (late["name"], [step["chapter"] for step in late["steps"]]) == ("The bell", [1])
    assert client.get("story/timeline", show="overdue", at=2)["total"] == 0

    def knowers(**values):
        return [
            {who["who"]: who["stance"] for who in row["who"]} for row in client.get("story/secrets", **values)["rows"]
        ]

    assert knowers(at=1) == [{"Bram": "knows"}]
    assert knowers() == knowers(q="ysolde") == [{"Bram": "knows", "Ysolde": "suspects"}]
    assert knowers(q="Ysolde", at=1) == []
    assert [(row["source"], row["target"]) for row in client.get("story/graph", name="Ysolde")["rows"]] == [
        ("Bram", "Ysolde")
    ]
    assert client.get("story/graph", name="Ysolde", at=1)["nodes"] == []
    assert [card["subject"] for card in client.get("story/cards", q="yso", page=9)["rows"]] == ["Ysolde"]
    assert [row["spent"]["calls"] for row in client.get("story/spend")["rows"]] == [5, 6, 7]

    inbox = client.get("inbox")
    assert [row["name"] for row in inbox["due"]] == ["The bell"]
    [proposal] = inbox["unconfirmed"]["rows"]
    assert "has changed" in client.refusal("confirm", items={proposal["ref"]: "0" * 64})
    client.post("confirm", items={proposal["ref"]: proposal["seen"]})
    assert "grey" in [row["value"] for row in client.get("story/card", name="Bram")["rows"]]
    assert client.get("inbox")["unconfirmed"]["total"] == 0
    assert not isolated.state.exists()


def test_a_decision_on_what_has_changed_is_refused_with_the_reason(client, stages, book):
    stages.decide("work")
    saw = client.get("choose/1")["snapshot"]
    title = stages.progress.options.get("b").contract.title
    replace_in(book, "workspace/options/chapter-001-b.json", f'"title": "{title}"', '"title": "By hand"')
    assert "options have changed" in client.refusal("choose/1", kind="select", options=["b"], snapshot=saw)
    assert client.get("choose/1")["options"][1]["contract"]["title"] == "By hand"

    stages.decide("select", options=["a"])
    saw, steps = client.get("review/1")["snapshot"], len(stages.progress.entries)
    assert "state changes have changed" in client.refusal("review/1/approve", snapshot=saw | {"seen_delta": "0" * 64})
    (book.root / stages.chapter.text_path).write_text(
        stages.text().replace("\n\n", "\n\nA line from another editor.\n\n", 1)
    )
    for path, body in (("approve", {}), ("decide", {"kind": "retry", "stage": "S0"}), ("text", {"text": "Mine."})):
        assert "its text has changed" in client.refusal(f"review/1/{path}", snapshot=saw, **body)
    assert "A line from another editor." in stages.text()
    assert len(stages.progress.entries) == steps
    assert "set-up has changed" in client.refusal("setup", fields={"genre": "farce"}, seen="0" * 64)
    assert "next chapter has become 1" in client.refusal("batch/start", first=4, chapters=2)


def test_what_was_extracted_is_confirmed_or_dropped_as_it_was_shown(client, book, endpoint):
    bring(book, *(simulated_chapter(endpoint.model, "en", number, 200)[0].body for number in (1, 2)))
    with book.lock():
        assignment = Assignment(task="extract", last=2)
        record_decision(reading := load_reading(book), choices.decision(reading, "work", assignment=assignment))
    assert client.get("inbox")["reading"]["target"] == "reading"
    Stages(book, endpoint, "reading").run()
    assert client.get("inbox")["extracted"] == 2

    unwanted = next(row for row in client.get("extracted", page=1)["rows"] if row["item"].get("kind") == "event")
    client.post("confirm", items={unwanted["ref"]: unwanted["seen"]}, drop=True)
    assert "has changed" in client.refusal("extracted", seen="0" * 64)
    client.post("extracted", seen=client.get("extracted")["seen"])
    assert [f"2.{item.id}" for item in book.settlement(2).skipped] == [unwanted["ref"]]
    assert book.settlement(1).delta.items
    assert client.get("inbox")["extracted"] == 0


def test_the_impact_of_a_rewrite_can_be_asked_of_the_nearest_chapters_alone(book, endpoint):
    extend(book, endpoint.model, up_to=12, size=150)
    whole = reach_of(book, 1).findings
    assert reach_of(book, 1, 6).findings == [found for found in whole if found.chapter <= 6] != whole
