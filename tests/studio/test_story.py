"""Finding things in the story, and editing its cards and ledgers."""

import pytest
from playwright.sync_api import expect

from novel_store.book.extras import new_slot
from novel_store.calls.spending import add_charges, charges_of
from novel_store.story.finding import phrases_in, places_of
from tests.support.books import bring, replace_in
from tests.support.browser import answer, meanwhile, press
from tests.support.story import OPENING, entity, fact, move, settled

ORLA = "canon/entities/orla-finn.md"


@pytest.mark.parametrize(
    ("typed", "phrases"),
    [
        ('the "brass key" lost', ["the", "brass key", "lost"]),
        ("“brass key” 「青铜 钥匙」", ["brass key", "青铜 钥匙"]),
        ("'brass key' Orla's", ["brass key", "Orla's"]),
        ('"brass key', ["brass", "key"]),
    ],
)
def test_words_between_quotation_marks_stay_together(typed, phrases):
    assert phrases_in(typed) == phrases


@pytest.mark.parametrize(
    ("sought", "text", "marked"),
    [
        ("art", "Art is part of the party's art.", ["Art", "art"]),
        ("emile", "😀 ÉMILE and ﬁne Émile", ["ÉMILE", "Émile"]),
        ("钥匙", "鑰匙。钥，匙。他的钥匙", ["鑰匙", "钥匙"]),
        ("brass key", "A key of brass; a brass  key.", ["brass  key"]),
    ],
)
def test_only_whole_words_are_marked(sought, text, marked):
    assert [text[start:end] for start, end in places_of([sought], text)] == marked


def test_search_finds_phrases_and_prologues_and_opens_the_paragraph_that_it_showed(page, studio, book):
    bring(book, "The key was of brass.\n\nShe turned the brass key, and the monkey ran.")
    prologue = book.root / new_slot(0, 1, "extra").path
    prologue.parent.mkdir(exist_ok=True)
    prologue.write_text("# Prologue\n\nLong ago.\n\nA smith cut a brass key.\n")
    replace_in(book, "manuscript/chapter-001.md", "The key was", "A new opening.\n\nThe key was")
    page.goto(f"{studio.link}#/search")
    page.get_by_role("searchbox").fill("“brass key”")
    expect(page.locator(".hit mark")).to_have_text(["brass key", "brass key"])
    page.get_by_role("searchbox").fill("key turned")
    expect(page.locator(".hit mark")).to_have_text(["turned", "key"])
    replace_in(book, "manuscript/chapter-001.md", "A new opening.", "A new opening.\n\nAnd another.")
    page.get_by_role("link", name="Ch. 1, ¶ 3").click()
    expect(page.locator(".sought")).to_contain_text("She turned the brass key")
    page.goto(f"{studio.link}#/search?q=smith")
    page.get_by_role("link", name="Prologue").click()
    expect(page.locator(".sought")).to_have_text("A smith cut a brass key.")


def test_finders_match_the_storys_own_words_and_revealed_secrets(page, studio, book):
    secret = move("secret", "the cut rope", "revealed")
    settled(book, *OPENING, ("Alice met Émile.", entity("Alice"), entity("Émile")))
    settled(book, ("Everyone heard who had cut it.", secret))
    for typed, names in (("Ali", ["Alice"]), ("émile", ["Émile"]), ("emile", ["Émile"]), ("ferrywo", ["Orla Finn"])):
        page.goto(f"{studio.link}#/cards?q={typed}")
        expect(page.locator(".card h3")).to_have_text(names)
    page.goto(f"{studio.link}#/secrets")
    expect(page.locator("main")).to_contain_text("Every secret is out")
    for typed in ("rope", "bram"):
        page.goto(f"{studio.link}#/secrets?q={typed}")
        expect(page.locator(".knowers h3")).to_have_text(["the cut rope"])
    page.goto(f"{studio.link}#/secrets?q=reader")
    expect(page.locator("main")).to_contain_text("no such secret")
    page.goto(f"{studio.link}#/graph?name=emile")
    expect(page.locator("aside h2")).to_have_text("Émile")


def test_cards_and_ledgers_are_edited_and_a_date_set_by_hand_is_no_chapters_step(page, studio, book):
    settled(book, *OPENING)
    replace_in(book, ORLA, "type: character", "type: character  # she was a nun once")
    page.goto(f"{studio.link}#/cards?name=Orla")
    press(page, "Edit")
    page.locator('dialog [name="traits"]').fill("eyes green")
    press(page.get_by_role("dialog"), "Save")
    expect(page.get_by_role("dialog")).to_contain_text("needs two parts")
    answer(page, "Save", traits="eyes： green\nvoice: low: hoarse", notes="She hums.")
    expect(page.locator(".tie", has_text="green")).to_contain_text("Set by you after chapter 1")
    assert all(kept in book.text(ORLA) for kept in ("low: hoarse", "She hums.", "# she was a nun once"))

    page.goto(f"{studio.link}#/timeline")
    debt = page.locator(".strand", has_text="ten crowns")
    debt.locator("summary").click()
    press(debt, "Edit")
    answer(page, "Save", due="7")
    expect(debt.locator("summary")).to_contain_text("due by chapter 7")
    expect(debt.locator(".point:not(.due)")).to_have_count(1)
    expect(debt).not_to_contain_text("Chapter 2")

    page.goto(f"{studio.link}#/secrets")
    press(page, "Say who knows")
    answer(page, "Save", who="Orla")
    expect(page.locator(".knowers thead")).to_contain_text("Orla Finn")


def test_an_edit_of_a_card_that_has_moved_on_is_refused_and_writes_nothing(client, book):
    settled(book, *OPENING)
    orla = {"kind": "entity", "name": "Orla"}
    seen = client.post("story/sheet/open", **orla)["seen"]
    settled(book, ("She went to the mill.", fact("Orla", "place", "the mill")))
    before = book.text(ORLA)
    assert "has changed" in client.refusal("story/sheet", **orla, changed={"place": "home"}, seen=seen)
    assert "already" in client.refusal("story/sheet", **orla, changed={}, seen=None)
    seen = client.post("story/sheet/open", **orla)["seen"]
    for bad in ({"changed": {"life": "maybe"}}, {"changed": {"name": "Gwen"}}, {"changed": {}, "holds_from": 9}):
        client.refusal("story/sheet", **orla, seen=seen, **bad)
    assert book.text(ORLA) == before


def test_notes_can_be_emptied_and_new_entries_made(client, book):
    settled(book, *OPENING)

    def save(kind, name, **changed):
        seen = client.post("story/sheet/open", kind=kind, name=name)["seen"]
        client.post("story/sheet", kind=kind, name=name, changed=changed, seen=seen)
        return client.post("story/sheet/open", kind=kind, name=name)["fields"]

    assert save("entity", "Orla", notes="She hums.")["notes"] == "She hums."
    assert save("entity", "Orla", notes="")["notes"] == ""
    assert "She hums." not in book.text(ORLA)
    assert save("entity", "../con: #1", type="place", aliases="甲，乙")["aliases"] == ["甲", "乙"]
    assert save("thread", "the bell", text="It rang\n---\nonce.", due=4)["text"] == "It rang\n---\nonce."


def test_the_rows_of_spending_add_up(page, studio, book, stages):
    meanwhile(stages.write)
    [call, *__] = charges_of(book, 1)
    for target in ("project", "reading"):
        add_charges(book, target, "000001", {"a": call})
    page.goto(f"{studio.link}#/spend")
    expect(page.locator(".sums")).to_have_count(2)
    for table in page.locator(".sums").all():
        *rows, total = (int(text) for text in table.locator("tbody td:first-of-type").all_inner_texts())
        assert sum(rows) == total == len(charges_of(book, 1)) + 2


def test_no_name_covers_a_label_in_the_graph_and_english_is_not_set_in_the_chinese_font(page, studio, book):
    centre = "Wilhelmina Ashgrove"
    ties = [
        (f"She knew Friend{n}.", entity(f"Friend{n}"), fact(f"Friend{n}", "relation", "old schoolmate", centre))
        for n in range(9)
    ]
    settled(book, ("She came.", entity(centre)), *ties)
    page.goto(f"{studio.link}#/graph?name={centre}")
    expect(page.locator(".tie-label").nth(6)).to_be_visible()
    boxes = [each.bounding_box() for each in page.locator(".tie-label, .central rect, .node:not(.central) text").all()]
    for place, one in enumerate(boxes):
        for other in boxes[:place]:
            apart = (
                one[at] >= other[at] + other[size] - 4 or other[at] >= one[at] + one[size] - 4
                for at, size in (("x", "width"), ("y", "height"))
            )
            assert any(apart)
    fonts = page.evaluate("getComputedStyle(document.body).fontFamily").split(", ")
    assert fonts.index("serif") < fonts.index('"Noto Serif CJK SC"')
