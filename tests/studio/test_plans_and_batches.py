"""The plan's page, planning again, and what a batch promises."""

import pytest
from playwright.sync_api import expect

from inkgate.operations import batches, plans
from inkgate.operations.choices import decision
from inkgate.operations.chosen_plan import change_plan
from inkgate.studio.routes.choose import OptionsRequest
from novel_store.decisions.open_work import load_plan, open_plans
from novel_store.plans.batch_file import latest_batch, save_batch
from novel_store.plans.tree import outline_of
from novel_store.settlement.open_chapters import load_chapter
from tests.support.browser import answer, meanwhile, press
from tests.support.stages import Stages


def planned(book):
    """To end at chapter 6, in two volumes."""
    volumes = [{"title": title, "chapters": 3} for title in ("Ebb", "Flood")]
    change_plan(book, "project", {"title": "The Ferry", "final": True, "parts": volumes})
    change_plan(book, "volume-1", {"title": "Ebb", "parts": [{"title": "The quay", "chapters": 3}]})
    change_plan(book, "arc-1", {"goal": "Orla leaves.", "parts": 3 * [{"goal": "She waits."}]})


def test_the_plan_is_found_read_and_edited(page, studio, stages, book):
    planned(book)
    meanwhile(stages.write)
    page.goto(f"{studio.link}#/review/1/reports")
    page.get_by_text("The contract", exact=True).click()
    page.get_by_role("link", name="Its place in the plan").click()
    arc = page.locator("#plan-arc-1")
    expect(arc.get_by_text("Orla leaves.")).to_be_visible()
    press(arc, "Edit")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Chapters in part 3").fill("2")
    press(dialog, "Save")
    expect(dialog.locator(".fault")).to_contain_text("cover chapters 1–4, but “Volume 1” gives it chapters 1–3")
    dialog.locator("[name='parts.1.chapters']").fill("0")
    dialog.locator("[name='parts.2.goal']").fill("She goes.")
    change_plan(book, "arc-1", {"notes": "From another tab."})
    press(dialog, "Save")
    expect(dialog).to_contain_text("what you typed is kept")
    page.reload()
    press(arc, "Edit")
    answer(page, "Save")
    expect(arc).to_contain_text("She goes.")
    assert [(part.chapters, part.goal) for part in outline_of(book, "arc-1").parts] == [
        (1, "She waits."),
        (2, "She goes."),
    ]

    page.get_by_role("link", name="Inbox").click()
    page.get_by_role("link", name="See the plan").click()
    page.get_by_role("link", name="Next volume").click()
    expect(page.locator("#plan-volume-2")).to_contain_text("It has not been planned in detail.")
    expect(arc).to_have_count(0)


def test_a_batch_promises_only_the_chapters_that_it_will_write(page, studio, stages, bare, book):
    planned(book)
    meanwhile(stages.write)
    said = bare("batch", "--chapters", 10, "--approve-clean", "--dry-run", "--json").json
    assert said["estimate"]["chapters"] == 5 and "approved in order" in said["warnings"][1]
    page.goto(studio.link)
    press(page, "Start a batch")
    estimate = page.locator(".estimate")
    expect(estimate).to_contain_text("chapters 2–6")
    expect(estimate).not_to_contain_text("standing approval")
    page.get_by_label("Approve clean chapters for me").check()
    expect(estimate).to_contain_text("Chapter 1 waits for your decision")
    page.keyboard.press("Escape")

    save_batch(book, batches.draft_batch(book, 2, approve_clean=True))
    expect(page.locator(".batch .warning")).to_contain_text("Chapter 1 waits for your decision")
    press(page, "Steer")
    answer(page, "Steer", note="Slow down.", chapters="5")
    expect(page.locator("#toasts")).to_contain_text("chapters 2–3.")
    expect(page.locator("article", has_text="Slow down.")).to_contain_text("Chapters 2–3")
    assert "2–3." in bare("steer", "And faster.").out


def test_cancelling_a_batch_or_a_new_plan_leaves_the_rest(page, inkgate, studio, client, stages, endpoint, book):
    planned(book)
    assert "Your own edits are in: " in inkgate("planning", "project", "--auto", code=1).err
    save_batch(book, batches.draft_batch(book, 3, ahead=1))
    meanwhile(stages.write)
    before = book.text("plan/project.md")
    page.goto(f"{studio.link}#/plan")
    press(page.locator("#plan-volume-1"), "Plan it again")
    expect(page.locator(".replacing li")).to_have_text(["Volume 1 · Ebb · you edited this"])
    page.keyboard.press("Escape")
    change_plan(book, "volume-2", {"title": "Flood", "parts": [{"chapters": 3}]})
    press(page.locator("#plan-project"), "Plan it again")
    expect(page.locator(".replacing")).to_contain_text("Volume 2 · Flood · you edited this")
    answer(page, "Plan ahead", end_at="9", why="Longer.")
    press(page.locator("#option-a"), "Select")
    expect(page.locator(".replacing")).to_contain_text("Volume 2 · Flood · you edited this")
    page.keyboard.press("Escape")
    assert "Volume 2" in inkgate("show", "project").out

    page.get_by_role("link", name="Inbox").click()
    press(page, "Cancel the batch")
    answer(page, "Cancel the batch")
    assert "has ended already" in client.refusal("batch/cancel", batch=latest_batch(book).id)
    assert [plan.target for plan in open_plans(book)] == ["project"]
    press(page, "Keep the plan as it is")
    answer(page, "Keep the plan as it is")
    expect(page.locator("#work-project")).to_have_count(0)
    expect(page.get_by_text("Longer.")).to_have_count(0)
    assert book.text("plan/project.md") == before and not load_plan(book, "project").progress.opening
    meanwhile(inkgate, "cancel")
    assert load_chapter(book, 1).position().waiting_for == "approval"


@pytest.mark.parametrize("target", [1, "project"])
def test_options_that_come_while_their_page_is_read_are_awaited_and_not_missed(
    client, book, endpoint, monkeypatch, target
):
    work, load = Stages(book, endpoint, target), OptionsRequest.load
    meanwhile(work.record, decision(work.chapter, "work", ""))

    def overtaken(asked, book):
        loaded = load(asked, book)
        work.run()
        return loaded

    monkeypatch.setattr(OptionsRequest, "load", overtaken)
    before, after = client.get(f"choose/{target}"), client.get(f"choose/{target}")
    assert (before["waiting_for"], before["options"]) == (None, [])
    assert after["waiting_for"] == "selection" and after["options"]


def test_a_withdrawn_plan_is_begun_afresh_and_the_planners_own_is_not_called_edited(book, endpoint):
    project = Stages(book, endpoint, "project")
    meanwhile(project.write)
    assert [each.edited for each in plans.replaced_by(book, "project")] == [False]
    meanwhile(lambda: project.decide("work", "End it soon.", end_at=4))
    meanwhile(lambda: project.decide("cancel", set_aside=True))
    meanwhile(project.write)
    assert not outline_of(book, "project").final and not project.progress.opening.why
