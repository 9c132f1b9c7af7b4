"""The chapter's page says what happened, and keeps the author's work and place."""

import pytest
from playwright.sync_api import expect

from inkgate.operations import bookwide
from inkgate.operations.choices import decision
from inkgate.operations.edits import edit_contract
from inkgate.operations.show import view
from schemas.findings import Finding
from tests.support.books import bring
from tests.support.browser import answer, meanwhile, press, turn_to
from tests.support.endpoint import claim, extraction
from tests.support.engineless import without_engine


@pytest.fixture
def engineless(monkeypatch, book, endpoint):
    without_engine(monkeypatch, book, endpoint)


def flat(*numbers, severity="MINOR"):
    return lambda exchange: {
        "findings": [claim(n, severity=severity, issue=f"Flat {n}.")(exchange)["findings"][0] for n in numbers]
    }


def said_of_bram(**fact):
    def reply(exchange):
        seen = {"paragraph": 1, "quote": exchange.asked.paragraphs[1], "subject": "Bram"}
        return extraction(facts=[seen | fact], summary="Bram crosses the river, and is late. " * 12)

    return reply


def test_an_approval_that_settlement_turns_back_says_so_and_keeps_the_skips(
    page, studio, stages, endpoint, engineless, monkeypatch
):
    endpoint.script("archivist", said_of_bram(aspect="trait", key="hair", value="red"))
    meanwhile(stages.write)
    page.goto(f"{studio.link}#/review/1/changes")
    page.get_by_text("1 more change").click()
    press(page.locator(".change", has_text="hair red"), "Skip")
    press(page, "Approve…")
    with monkeypatch.context() as changed:
        changed.setattr("activities.attempt.Attempt.check_continuity", lambda *_: [blocker()])
        press(page.get_by_role("dialog"), "Approve and settle")
        expect(page.locator("dialog .trouble")).to_contain_text("Chapter 1 was not settled.")
    expect(page.locator("dialog .trouble")).to_contain_text("Bram is dead.")
    expect(page.locator(".toast")).to_have_count(0)
    page.keyboard.press("Escape")
    press(page.locator(".bar"), "Check again")
    endpoint.script("archivist", said_of_bram(aspect="trait", key="hair", value="red"))
    answer(page, "Check again")
    expect(page.locator("#tally")).to_have_text("1 state change · 1 skipped")


def test_a_range_of_approvals_stops_at_the_chapter_that_is_turned_back_and_says_why(
    stages, engineless, bare, monkeypatch
):
    meanwhile(stages.write_ahead, 1, 2)
    monkeypatch.setattr("activities.attempt.Attempt.check_continuity", lambda *_: [blocker()])
    said = []
    meanwhile(lambda: said.append(bare("approve", "1-2", code=1)))
    assert "Bram is dead." in said[0].out
    assert "cannot be approved before" not in said[0].out + said[0].err


def blocker():
    return Finding(id="F9", severity="BLOCKER", category="continuity", issue="Bram is dead.", fix="", raised_by="code")


def test_of_two_fixes_only_the_one_that_was_made_is_called_repaired(page, studio, stages, endpoint, bare):
    endpoint.script("reviewer", flat(2, 4, severity="MAJOR"))
    meanwhile(stages.write)
    for found in stages.progress.current.independent.findings:
        stages.record(decision(stages.chapter, "resolve", finding=found.id, resolution="fix"))
    endpoint.script("editor", {"edits": [{"action": "replace", "paragraph": 2, "text": "Orla took her time."}]})
    meanwhile(stages.run)
    page.goto(f"{studio.link}#/review/1")
    page.get_by_role("link", name="See which").click()
    expect(page.locator(".margin > *")).to_contain_text(["Not repaired", "Flat 4.", "What was repaired", "Flat 2."])
    shown = view(stages.chapter)
    assert [[found.issue for found in each] for each in (shown.repaired, shown.unrepaired)] == [
        ["Flat 2."],
        ["Flat 4."],
    ]

    endpoint.script("editor", {"edits": [{"action": "replace", "paragraph": 2, "text": "Orla took her time."}]})
    meanwhile(stages.decide, "revision", "More rain.")
    assert "The editor changed nothing for these notes.\n  More rain." in bare("show", 1).out


def test_an_unsent_edit_and_a_note_follow_their_chapter_when_its_number_changes(page, studio, book):
    bring(book, "The bell rang.", "The tide turned.")
    page.goto(f"{studio.link}#/review/2")
    expect(page.locator(".prose")).to_have_text("The tide turned.")
    for key in ("v", "Shift+ArrowRight", "n"):
        page.keyboard.press(key)
    answer(page, "Keep the note", note="Slower.")
    turn_to(page, "Edit")
    page.locator("textarea").fill("The tide stood still.")

    def holders():
        found = []
        for number in book.settled():
            page.goto("about:blank")
            page.goto(f"{studio.link}#/review/{number}/editor")
            edited = page.locator("textarea").input_value() == "The tide stood still."
            turn_to(page, "Text")
            expect(page.locator("textarea")).to_have_count(0)
            found.append((edited, page.locator("article.noted").count()))
        return found

    neither, both = (False, 0), (True, 1)
    bookwide.insert(book, 2, apply=True)
    assert holders() == [neither, neither, both]
    bookwide.undo(book, apply=True)
    bookwide.remove(book, 1, apply=True)
    assert holders() == [both]


def test_edits_are_kept_by_tab_and_never_slip_into_the_manuscript(page, studio, stages, endpoint, book, monkeypatch):
    endpoint.script("archivist", said_of_bram(aspect="life", value="dead", frame="speech"))
    meanwhile(stages.write)
    drafted = stages.text()
    mine, address = drafted + "\nBram rowed home, and sold the boat.\n", f"{studio.link}#/review/1/editor"
    page.goto(address)
    page.locator("textarea").fill(mine)
    with page.context.expect_page() as opened:
        page.evaluate("void open(location.href)")
    other = opened.value
    expect(other.locator("textarea")).to_have_value(drafted)
    other.locator("textarea").fill(drafted + "x")
    page.reload()
    expect(page.locator("textarea")).to_have_value(mine)

    page.locator("textarea").focus()
    meanwhile(stages.approve)
    expect(page.locator("#banner")).to_contain_text("has changed since you opened it")
    press(page, "Save and check")
    expect(page.locator(".trouble")).to_contain_text("Chapter 1 has been settled.")
    assert book.text("manuscript/chapter-001.md") == drafted
    press(page, "Show it as it is now")
    expect(page.locator(".conflict")).to_contain_text("was settled after you began")
    press(page, "Use mine all the same")
    press(page, "Save and check")  # No model is set.
    expect(page.locator(".notices")).to_contain_text("has yet to be checked")
    expect(page.locator(".standing")).not_to_contain_text("Settled")

    turn_to(page, "Versions")
    expect(page.locator(".diff ins")).to_have_text("Bram rowed home, and sold the boat.")
    without_engine(monkeypatch, book, endpoint)
    press(page, "Bring back the last version")
    expect(page.locator("dialog del")).to_have_text("Bram rowed home, and sold the boat.")
    answer(page, "Bring back the last version")
    expect(page.locator(".standing")).to_contain_text("Settled")
    assert book.text("manuscript/chapter-001.md") == drafted

    other.close()
    turn_to(page, "State changes")
    page.reload()
    turn_to(page, "Edit")
    expect(page.locator("textarea")).to_have_value(drafted + "x")

    page.goto(f"{studio.link}#/cards?name=Bram")
    expect(page.locator("main")).to_contain_text("only hearsay")
    page.goto(f"{studio.link}#/chapters")
    summary = page.locator(".clamp")
    press(summary, "Show all")
    assert summary.evaluate("each => each.scrollHeight <= each.clientHeight + 2")


def test_the_readers_place_outlasts_a_decision_and_back_and_the_contract_can_be_edited(
    page, studio, stages, endpoint, engineless
):
    endpoint.script("reviewer", flat(2, 8, 9))
    meanwhile(stages.write)
    page.set_viewport_size({"width": 1200, "height": 400})
    page.goto(f"{studio.link}#/review/1")
    card = page.locator(".finding", has_text="Flat 8.")
    card.focus()
    top = card.bounding_box()["y"]
    assert page.evaluate("scrollY") > 300
    page.keyboard.press("y")
    answer(page, "Accept")
    expect(card).to_contain_text("accepted")
    expect(card).to_be_focused()
    page.keyboard.press("3")
    expect(page.locator(".reports")).to_be_visible()
    page.go_back()
    expect(page.locator(".leaf .finding", has_text="Flat 8.")).to_be_focused()
    assert card.bounding_box()["y"] == pytest.approx(top, abs=2)

    press(page, "More…")
    page.get_by_role("button", name="Edit the contract").click()
    answer(page, "Save and check", forbidden_changes="Bram drowns | or leaves")
    assert stages.progress.frozen.contract.forbidden_changes == ["Bram drowns | or leaves"]
    turn_to(page, "Reports")
    page.get_by_text("Behind the scenes").click()
    page.get_by_text("What was asked, and what was answered").click()
    page.get_by_text("S1-1-writer").click()
    expect(page.locator("pre").last).to_contain_text(stages.text().split("\n")[2])

    press(page, "More…")
    page.get_by_role("button", name="Edit the contract").click()
    page.locator("[name=forbidden_changes]").fill("Abandoned.")
    meanwhile(edit_contract, stages.book, 1, {"objective": "Another chapter altogether."})
    page.reload()
    press(page, "More…")
    page.get_by_role("button", name="Edit the contract").click()
    expect(page.locator("[name=forbidden_changes]")).to_have_value("Bram drowns | or leaves")
