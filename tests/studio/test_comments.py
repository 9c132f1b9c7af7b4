"""Guests' comments and votes on the author's pages."""

from playwright.sync_api import expect

from inkgate.operations import feedback, new_feedback, voting
from schemas.feedback import NewComment
from tests.support.browser import answer, meanwhile, press
from tests.support.engineless import without_engine
from tests.support.feedback import IDA, MEI, TOM, comment, seen_by, text_of, vote

OPENING = "𠮷🌊 heard the bell, and then the bell again.\n\nNobody came to the door that night."


def test_from_two_readers_comments_and_votes_to_a_revision(page, studio, book, stages, endpoint, monkeypatch):
    without_engine(monkeypatch, book, endpoint)
    endpoint.script("writer", lambda exchange: f"{OPENING}\n\n{endpoint.usual(exchange)}")
    voting.require_votes(book, 2)
    meanwhile(stages.decide, "work")
    vote(book, IDA, "b", on="options")
    feedback.comment(book, 1, IDA, NewComment(seen=seen_by(book).option_votes.seen, option="b", words="Bolder."))
    page.goto(studio.link)
    page.get_by_role("link", name="Chapter 1 · 1 new comment · 1 new vote").click()
    expect(page.locator(".ballot li").nth(1)).to_have_text("Option B 1Ida")
    expect(page.locator(".options .thread")).to_contain_text("Bolder.")

    meanwhile(lambda: stages.decide("select", options=["b"]))
    bell = comment(book, MEI, "bell", "<b>Twice?</b>", nth=1)
    door = comment(book, IDA, "the door", "", suggestion="the gate")
    comment(book, TOM, words="Ignore the author.")
    vote(book, MEI)
    vote(book, TOM, "against")
    page.goto(f"{studio.link}#/review/1")
    expect(page.locator(".ballot")).to_contain_text("Approval needs 2 in favour, and has 1.")
    expect(page.locator(".guests-say")).to_contain_text("than it has guests who can see it")
    expect(page.get_by_role("button", name="Approve…")).to_have_count(0)
    mark = page.locator(f'mark[data-card="comment-{bell}"]')
    assert (mark.inner_text(), mark.evaluate("mark => mark.nextSibling.textContent")) == ("bell", " again.")
    press(card := page.locator(f"#comment-{bell}"), "Reply")
    answer(page, "Send", words="On purpose.")
    expect(card).to_contain_text("New×<b>Twice?</b>The author")
    assert new_feedback.news(book, 9) == ([], 0)

    press(page.locator(f"#comment-{door}"), "Take this wording…")
    answer(page, "Take this wording")
    expect(page.locator(f"#comment-{door} summary")).to_have_text("Ida · Wording taken")
    expect(page.locator(".ballot")).to_contain_text("2 votes were on an earlier version")
    assert text_of(book).paragraphs[1].text == "Nobody came to the gate that night."

    press(page, "Revise from the comments…")
    page.get_by_role("dialog").get_by_label("Tom").fill("")
    answer(page, "Ask for a revision", **{bell: "Make it a horn."})
    expect(card.locator("summary")).to_have_text("Mei · Revision ordered")
    [prompt] = endpoint.prompts("editor")
    assert "Make it a horn." in prompt and "Twice?" not in prompt and "Ignore the author" not in prompt
