"""Guests in Chromium, and the author who invites them."""

import pytest
from playwright.sync_api import expect

from inkgate.studio.server import Studio
from tests.support.books import bring, replace_in
from tests.support.browser import answer, meanwhile, press
from tests.support.command import eventually
from tests.support.endpoint import claim
from tests.support.feedback import seen_by
from tests.support.guests import invited

HTML = "<img src=x onerror=document.title=1>"
DRAFT = "\n\n".join(f"Heron number {n} stood on the old grey stair." for n in range(1, 17))


@pytest.fixture
def visit(browser):
    """Open a link in a browser of the guest's own. It may raise no error."""
    pages, errors = [], []

    def open_link(url, *, phone=False):
        device = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True} if phone else {}
        pages.append(page := browser.new_page(**device))
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.goto(url)
        return page

    yield open_link
    for page in pages:
        page.context.close()
    assert not errors


def select_first_word(page, paragraph):
    """As a phone does after a long press, with no event of a mouse. Headless Chromium has no such gesture."""
    (prose := page.locator(f'[data-paragraph="{paragraph}"] .prose')).scroll_into_view_if_needed()
    prose.evaluate("({ firstChild: text }) => getSelection().setBaseAndExtent(text, 0, text, text.data.indexOf(' '))")


def invite(author, name):
    press(author, "Invite someone")
    author.get_by_label("Their name").fill(name)
    press(author, "Make the link")
    url = author.get_by_label("shown only this once").input_value()
    press(author, "Copy the link")
    expect(author.get_by_role("dialog")).to_contain_text("Copied.")
    press(author.get_by_role("dialog"), "Close")
    return url


def test_two_readers_comment_and_vote_and_the_author_revises(page, visit, inkgate, book, stages, endpoint):
    endpoint.script("writer", DRAFT)
    meanwhile(stages.write)
    with Studio(book.root, port=0).in_background() as studio:
        page.context.grant_permissions(["clipboard-write"])
        page.goto(f"{studio.link}#/readers")
        mei, tom = visit(invite(page, "Mei"), phone=True), visit(invite(page, "Tom"))
        expect(mei.locator("main")).to_contain_text("has not shared a chapter with you yet")
        page.get_by_label("Votes in favour").fill("2")
        press(page, "Save")
        expect(page.locator(".toast")).to_contain_text("needs 2 votes")
        page.goto(f"{studio.link}#/review/1")
        press(page, "Share with Mei, Tom")
        expect(page.locator(".sharing")).to_contain_text("Shared with Mei, Tom")

        for guest in (mei, tom):
            guest.reload()
            guest.locator(".entry a").click()
        select_first_word(mei, 3)
        mei.get_by_role("button", name="Comment", exact=True).tap()
        answer(mei, "Send", words="Make it an egret.")
        expect(mei.locator('[data-paragraph="3"] mark')).to_have_text("Heron")
        mei.get_by_role("button", name="In favour").tap()
        expect(mei.get_by_role("button", name="In favour")).to_have_attribute("aria-pressed", "true")
        assert mei.evaluate("document.documentElement.scrollWidth") == 375

        tom.get_by_role("button", name="Against").click()
        press(tom, "Reply")
        answer(tom, "Send", words=HTML)
        expect(tom.locator(".thread")).to_contain_text(HTML)
        assert not any("egret" in each.asked.user for each in endpoint.exchanges)

        expect(page.locator(".thread")).to_contain_text(HTML)
        expect(page.get_by_role("group", name="Votes")).to_contain_text("needs 2 in favour, and has 1")
        press(page, "Revise from this…")
        answer(page, "Ask for a revision")
        [asked] = eventually(lambda: [each.asked.user for each in endpoint.exchanges if "egret" in each.asked.user][:1])
        assert "Mei" not in asked and HTML not in asked


def test_an_editor_suggests_wording_and_a_late_vote_is_refused(page, visit, studio, book, stages, endpoint):
    bring(book, "The ferry was late.")
    endpoint.script("writer", DRAFT)
    endpoint.script("auditor", claim(2, issue="Herons again.", severity="MINOR", breach="none"))
    meanwhile(stages.write_ahead, 2)
    stages.number = 3
    meanwhile(stages.decide, "work")
    ida = visit(invited(studio, book, "Ida", "editor", chapters="1-").url + "#/read/2")
    expect(ida.locator(".finding", has_text="Herons again.")).to_be_visible()
    select_first_word(ida, 5)
    press(ida, "Suggest wording")
    answer(ida, "Send", suggestion="Egret")
    assert [(thread.quote, thread.suggestion) for thread in seen_by(book, number=2).threads] == [("Heron", "Egret")]
    press(ida.locator(".thread"), "Withdraw the comment")
    answer(ida, "Withdraw the comment")
    expect(ida.locator(".thread")).to_have_count(0)

    ida.get_by_role("link", name="Chapter 3").click()
    ida.get_by_role("button", name="Option B").click()
    expect(ida.get_by_role("group", name="Votes")).to_contain_text("Ida")

    ida.get_by_role("link", name="Contents").click()
    ida.locator(".entry a").first.click()
    press(ida, "Comment on the whole chapter")
    ida.get_by_label("Your comment").fill("Half a thought")
    press(ida, "Not now")
    replace_in(book, "manuscript/chapter-001.md", "late", "early")
    ida.get_by_role("button", name="In favour").click()
    expect(ida.locator(".toast.refused")).to_contain_text("has changed since you opened it")
    assert seen_by(book).votes.counts["for"] == 0
    ida.reload()
    press(ida, "Comment on the whole chapter")
    expect(ida.get_by_label("Your comment")).to_have_value("Half a thought")

    page.goto(f"{studio.link}#/readers")
    press(page, "Choose chapters")
    page.get_by_label("And all the chapters to come").uncheck()
    answer(page, "Save", chapters="1")
    expect(page.locator(".invited p")).to_have_text("Shared chapters: 1.")
    press(page, "Revoke")
    answer(page, "Revoke")
    press(ida, "Send")
    expect(ida.get_by_role("dialog")).to_contain_text("works no longer")
    press(page, "New link")
    press(page, "Make the link")
    ida.goto(page.get_by_label("shown only this once").input_value())
    expect(ida.locator(".entry")).to_have_count(1)
