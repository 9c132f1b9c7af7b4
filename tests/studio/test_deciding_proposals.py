"""Confirming and dropping: once for each press, never a flagged item in bulk, and each can be undone."""

import random

from playwright.sync_api import expect

from inkgate.operations.proposals import decide_proposals, proposed
from novel_store.extraction.undoing import undo_latest
from novel_store.story.index import discard_index, story
from tests.support.books import append_to, bring, snapshot
from tests.support.browser import meanwhile, press
from tests.support.endpoint import extraction
from tests.support.readings import WENNA, contradiction, extracted, read

SLIP = "Orla, who was tall, rubbed the burn on her right hand."


def audited(book, endpoint):
    """The auditor and the archivist quote different words of the one sentence."""
    bring(book, "Orla kept the ferry.\n\nOrla's left hand was burnt.", f"{SLIP}\n\nGrey eyes. Red hair. Low voice.")
    trait = {"paragraph": 2, "subject": "Orla", "aspect": "trait"}
    facts = [trait | {"paragraph": 1, "quote": "Orla, who was tall, rubbed", "key": "burn", "value": "right hand"}]
    for value, key in (("Grey", "eyes"), ("Red", "hair"), ("Low", "voice")):
        facts.append(trait | {"quote": f"{value} {key}.", "key": key, "value": value})
    endpoint.script_chapters("archivist", {1: extraction(), 2: extraction(facts=facts)})
    doubt = {"paragraph": 1, "quote": SLIP, "question": "Which hand?", "words": ["Orla", "hand", "burnt"]}
    endpoint.script_chapters("doubter", {2: {"doubts": [doubt]}})
    endpoint.script_chapters("book_auditor", {2: contradiction()})
    read(book, endpoint, "audit")


def canon(book):
    return [item.key for item in book.settlement(2).delta.items]


def test_a_double_click_decides_one_row_and_a_flagged_one_is_left_out(page, studio, endpoint, book):
    meanwhile(audited, book, endpoint)
    page.goto(f"{studio.link}#/proposals?page=1")
    flagged = page.locator(".change.flagged")
    expect(flagged.locator("blockquote")).to_contain_text(["Orla, who was tall", "Orla's left hand"])
    page.locator("details summary").click()
    row = page.locator('[id="proposal-2.f2"]')
    (drop := row.get_by_role("button", name="Drop")).click()
    expect(row).to_have_count(0)
    # The second half of a slow double click, on the button that has taken its place.
    page.locator('[id="proposal-2.f3"]').get_by_role("button", name="Drop").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    press(page.locator("#toasts"), "Undo")
    expect(drop).to_be_visible()
    assert not book.settlement(2).skipped

    press(page, "Confirm these 4")
    expect(page.locator("#toasts")).to_contain_text("became canon")
    assert canon(book) == ["eyes", "hair", "voice"]
    expect(flagged).to_be_visible()


def test_the_command_line_leaves_a_flagged_item_out_and_undoes(bare, endpoint, book):
    meanwhile(audited, book, endpoint)
    assert "Orla's left hand" in bare("confirm").out
    before = snapshot(book)
    for _ in range(2):
        assert "2.f1" not in bare("confirm", "--all", "--json").json["confirmed"]
    assert canon(book) == ["eyes", "hair", "voice"]
    bare("confirm", "2.f1", "--drop")
    assert bare("confirm", "--undo", "--json").json["undone"] == ["2.f1"]
    bare("confirm", "--undo")
    assert snapshot(book) == before
    assert "Nothing has been confirmed" in bare("confirm", "--undo", code=1).err


def test_undoing_any_run_of_decisions_gives_back_the_files_and_the_story(book, endpoint):
    def rows():
        with story(book) as state:
            return sorted(row.line("en") for row in state.ever("1")), state.query("SELECT summary FROM chapters", ())

    meanwhile(extracted, book, endpoint, WENNA)
    rng = random.Random(16)
    for _ in range(4):
        earlier = []
        for _ in range(3):
            now, waiting = (snapshot(book), rows()), proposed(book)
            names = [*waiting.unconfirmed, *map(str, waiting.summaries)]
            if names:
                decide_proposals(book, [rng.choice(names)], drop=rng.random() < 0.4)
                earlier.append(now)
        for was in reversed(earlier):
            undo_latest(book)
            assert (snapshot(book), rows()) == was
    discard_index(book)
    assert rows() == was[1]


def test_an_undo_never_loses_an_edit_of_a_card(bare, book, endpoint):
    meanwhile(extracted, book, endpoint, WENNA)
    bare("confirm", "1")
    card = next((book.root / "canon/entities").glob("*.md")).relative_to(book.root).as_posix()
    append_to(book, card, "\nShe hums.\n")
    before = snapshot(book)
    assert "has changed since" in bare("confirm", "--undo", code=1).err
    assert snapshot(book) == before
