"""Selecting words, and what can be done with them."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import answer, meanwhile, press
from tests.support.engineless import without_engine

OPENING = [
    "𠮷🌊 heard the *old* bell, and then the bell again.",
    "Nobody came to the door.",
    "The tide turned at last.",
]

SELECT = """([first, from, last, to]) => {
  const place = (number, offset) => {
    const walker = document.createTreeWalker(document.querySelector(`[data-paragraph="${number}"] .prose`), 4);
    while (offset > walker.nextNode().length) offset -= walker.currentNode.length;
    return [walker.currentNode, offset];
  };
  getSelection().setBaseAndExtent(...place(last, to), ...place(first, from));
}"""


def select(page, first, start, last, end):
    """Backwards, and in the browser's own units."""
    expect(page.locator("main:not([aria-busy]) .prose").first).to_be_visible()
    page.evaluate(SELECT, [first, start, last, end])
    expect(page.locator(".selection-tools")).to_be_visible()


@pytest.fixture
def written(stages, endpoint, monkeypatch):
    without_engine(monkeypatch, stages.book, endpoint)
    endpoint.script("writer", lambda exchange: "\n\n".join([*OPENING, endpoint.usual(exchange)]))
    meanwhile(stages.write)


def test_notes_are_on_the_very_words_and_come_back_if_nothing_changes(page, studio, written, endpoint):
    page.goto(f"{studio.link}#/review/1")
    select(page, 1, 21, 1, 25)
    page.keyboard.press("n")
    page.get_by_role("dialog").locator("textarea").fill("Half typed")
    page.keyboard.press("Escape")
    select(page, 1, 40, 1, 44)
    press(page, "Add a note")
    expect(page.get_by_role("dialog").locator("textarea")).to_have_value("")
    answer(page, "Keep the note", note="Another word.")
    select(page, 1, 45, 3, 8)
    press(page, "Add a note")
    answer(page, "Keep the note", note="Slower.")
    expect(page.locator(".leaf mark.noted")).to_have_text(["bell", "again.", "Nobody came to the door.", "The tide"])

    endpoint.script("editor", {"edits": [{"action": "replace", "paragraph": 2, "text": OPENING[1]}]})
    press(page, "Revise from 2 notes")
    answer(page, "Ask for a revision")
    expect(page.locator(".notice", has_text="The editor changed nothing")).to_contain_text("Slower.")
    [asked] = endpoint.prompts("editor")
    assert "[1] «bell» (occurrence 2 of 2 in that paragraph: " in asked
    assert "then the ⟦bell⟧ again.) Another word.\n[1-3] «again. Nobody came to the door. The tide» Slower." in asked
    press(page, "Ask again…")
    assert "Slower." in page.get_by_role("dialog").locator("textarea").input_value()


def test_words_of_a_settled_chapter_are_selected_by_keyboard_and_rewritten_alone(
    page, studio, written, stages, endpoint
):
    meanwhile(stages.approve)
    before = stages.text()
    page.goto(f"{studio.link}#/review/1")
    expect(page.locator(".prose").first).to_be_visible()
    for key in ("v", "ArrowDown", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight"):
        page.keyboard.press(key)
    page.wait_for_timeout(50)
    page.keyboard.press("w")
    expect(page.get_by_role("dialog").locator("mark")).to_have_text("came to the door")
    endpoint.script("reviser", {"versions": ["knocked", "answered."]})
    answer(page, "Offer versions", why="Shorter.")
    expect(page.locator(".offered mark")).to_have_text(["knocked", "answered", "came to the door"])
    assert "Nobody ⟦came to the door⟧." in endpoint.prompts("reviser")[0]
    press(page.locator("#version-B"), "Take this version")
    expect(page.get_by_role("button", name="Approve…")).to_be_visible()
    assert stages.text() == before.replace("came to the door", "answered")
    assert stages.book.text("manuscript/chapter-001.md") == before
