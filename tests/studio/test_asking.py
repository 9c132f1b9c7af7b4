from playwright.sync_api import expect

from tests.support.browser import answer, press
from tests.support.story import OPENING, settled


def test_a_question_is_asked_answered_followed_to_its_paragraph_and_removed(inkgate, endpoint, book, studio, page):
    settled(book, *OPENING)
    settled(book, ("Bram sold the brass key.",))
    statements = [
        {"evidence": [{"source": 1, "quote": "Bram carried the brass key."}], "says": "<b>Bram</b> has it."},
        {"evidence": [{"source": 1, "quote": "Bram sold the brass key."}], "says": "He sold it."},
    ]
    endpoint.script("answerer", *[{"statements": statements}] * 2)
    page.goto(f"{studio.link}#/ask")
    page.get_by_label("Your question").fill("why " * 300)
    press(page, "Ask")
    expect(page.get_by_role("alert")).to_contain_text("the limit is 1,000")
    page.get_by_label("Your question").fill("Who has the brass key?")
    page.get_by_label("As seen by").select_option("Orla Finn")
    page.locator("#slider").fill("1")
    press(page, "Ask")
    expect(page.locator(".answer .said")).to_have_text("<b>Bram</b> has it.")
    expect(page.locator(".answer .notice")).to_contain_text("Unverified, since its quote could not be found: He sold")
    expect(page.locator(".answer")).to_contain_text("As of chapter 1 · as Orla Finn sees it")
    expect(page.get_by_label("Your question")).to_have_value("")
    page.get_by_role("link", name="Ch. 1, ¶ 4").click()
    expect(page.locator(".sought").first).to_contain_text("Bram carried the brass key.")
    page.go_back()
    press(page, "Remove")
    answer(page, "Remove this question")
    expect(page.locator(".answer")).to_have_count(0)
