"""The studio in Chromium, on the real engine."""

import re
from urllib.request import urlopen

from playwright.sync_api import expect

from inkgate.operations import choices
from inkgate.studio.server import Studio
from novel_store.book.folder import Book
from novel_store.plans.batch_file import latest_batch
from tests.support.books import replace_in
from tests.support.browser import answer, meanwhile, press, turn_to
from tests.support.endpoint import claim, extraction
from tests.support.readings import WENNA, extracted, eyes

HTML = "<img src=x onerror=document.title=1><b>bold</b>"


def two_traits(exchange):
    seen = {"paragraph": 1, "quote": exchange.asked.paragraphs[1], "subject": "Bram", "aspect": "trait"}
    traits = {"eyes": "grey", "hair": "red", "hands": "scarred"}
    return extraction(facts=[seen | {"key": key, "value": value} for key, value in traits.items()])


def test_a_chapter_goes_from_options_to_settlement(page, inkgate, studio, endpoint, book):
    endpoint.script("archivist", two_traits)
    endpoint.script("reviewer", claim(2))
    endpoint.script(
        "editor", {"edits": [{"action": "replace", "paragraph": 3, "text": "Orla came in, and took her time."}]}
    )
    page.goto(studio.link)
    press(page, "Write chapter 1")
    press(page.locator("#option-b"), "Edit")
    answer(page, "Select it, as edited", title="The Far Bank", why="The quieter one.")

    # Only the independent review objects, and a fresh auditor does not uphold it.
    expect(page.locator(".bar")).to_contain_text("1 finding needs your decision")
    page.get_by_role("link", name="Inbox").click()
    with urlopen(
        page.get_by_role("link", name="Workflow").get_attribute("href").replace("/namespaces", "/api/v1/namespaces")
    ) as described:
        assert b"WORKFLOW_EXECUTION_STATUS_RUNNING" in described.read()
    page.get_by_role("link", name="Read", exact=True).click()
    turn_to(page, "Reports")
    expect(page.locator('[data-side="Strict check"]').first).to_contain_text("A fresh auditor disagrees")
    press(page.locator('[data-side="Independent review"]'), "Dismiss")
    answer(page, "Dismiss", why="It is meant.")

    turn_to(page, "Text")
    page.locator('[data-paragraph="3"] .prose').select_text()
    expect(page.locator(".selection-tools")).to_be_visible()
    page.keyboard.press("n")
    answer(page, "Keep the note", note="Slower here.")
    press(page, "Revise from 1 note")
    answer(page, "Ask for a revision")
    expect(page.locator(".tabs")).to_contain_text("Versions1")
    expect(page.get_by_role("button", name="Approve…")).to_be_visible()
    assert re.search(r"\[3\] «.+» Slower here\.", endpoint.prompts("editor")[0])
    turn_to(page, "Versions")
    expect(page.locator(".diff ins").first).to_be_visible()

    turn_to(page, "State changes")
    expect(page.locator(".change", has_text="hair red")).to_be_hidden()
    page.get_by_text("3 more changes").click()
    press(page.locator(".change", has_text="hair red"), "Skip")
    eyes = page.locator(".change", has_text="eyes grey")
    press(eyes, "Edit")
    eyes.get_by_label("What holds").fill("green")
    page.reload()
    expect(page.locator("#tally")).to_have_text("3 state changes · 1 skipped · 1 edited")
    approved = book.text("drafts/chapter-001.revised.md")
    page.keyboard.press("a")
    answer(page, "Approve and settle", why="Good.")
    expect(page.get_by_role("heading", level=1)).to_have_text("Nothing waits for you")

    record = book.settlement(1)
    assert book.text("manuscript/chapter-001.md") == approved
    assert approved.startswith("# Chapter 1: The Far Bank\n")
    assert [(item.key, item.value, item.edited) for item in record.delta.items] == [
        ("eyes", "green", True),
        ("hands", "scarred", False),
    ]
    assert [(item.key, item.value) for item in record.skipped] == [("hair", "red")]
    assert (record.approval.why, record.approval.seen) == ("Good.", record.text_sha256)
    [card] = (file.read_text() for file in (book.root / "canon/entities").glob("*.md"))
    assert "eyes: green" in card
    assert "hair" not in card
    assert book.data("workspace/selections/chapter-001.json")["selected_option"] == "b"


def test_a_stale_tab_is_refused_and_keeps_what_was_typed(page, inkgate, studio, stages, book):
    meanwhile(stages.write)
    path, mine = stages.chapter.text_path, stages.text() + "\nThe last word was hers.\n"
    page.goto(f"{studio.link}#/review/1")
    page.locator('[data-paragraph="2"] .number').click()
    answer(page, "Keep the note", note="Keep this note.")
    turn_to(page, "Edit")
    page.locator("textarea").fill(mine)

    (book.root / path).write_text(stages.text().replace("\n\n", "\n\nA line from another editor.\n\n", 1))
    meanwhile(stages.run)
    expect(page.locator("#banner")).to_contain_text("has changed since you opened it")
    press(page, "Save and check")
    expect(page.locator(".trouble")).to_contain_text("its text has changed")
    turn_to(page, "Text")
    expect(page.locator(".leaf")).not_to_contain_text("A line from another editor.")
    press(page, "Approve…")
    expect(page.locator(".toast")).to_contain_text("its text has changed")
    assert not book.is_settled(1)

    page.reload()
    expect(page.locator('[data-paragraph="3"]')).to_contain_text("Keep this note.")
    turn_to(page, "Edit")
    expect(page.locator("textarea")).to_have_value(mine)
    expect(page.locator(".conflict del")).to_have_text("A line from another editor.")
    press(page, "Use mine all the same")
    press(page, "Save and check")
    expect(page.get_by_role("button", name="Approve…")).to_be_visible()
    assert book.text(path) == mine == stages.chapter.stored(stages.progress.current.text).text


def test_html_stays_text_and_marks_count_code_points(page, studio, stages, endpoint, book):
    def draft(exchange):
        return f"𠮷🌊 {HTML} stood by the water. The bell rang twice.\n\n{endpoint.usual(exchange)}"

    def archive(exchange):
        seen = {"paragraph": 1, "quote": "The bell rang twice."}
        return extraction(
            summary=HTML,
            entities=[seen | {"name": HTML, "type": "character", "description": HTML}],
            facts=[seen | {"subject": HTML, "aspect": "kin", "key": "Bram", "value": HTML}],
            ledger=[seen | {"ledger": "secret", "name": HTML, "status": "hidden", "text": HTML}],
            knowledge=[seen | {"who": HTML, "secret": HTML, "stance": "knows"}],
        )

    def stays_text(*paths):
        for path in paths:
            page.goto(f"{studio.link}#/{path}")
            expect(page.locator(f'main[data-page="{re.split("[/?]", path)[0]}"]:not([aria-busy])')).to_contain_text(
                HTML
            )
            assert page.locator("main img, b:text-is('bold')").count() == 0

    endpoint.script("writer", draft)
    endpoint.script("archivist", archive)
    endpoint.script("reviewer", claim(1, quote="The bell rang twice.", issue=HTML, fix=HTML, severity="MINOR"))
    replace_in(book, "intent/author-setup.json", "The Ferry", HTML)
    meanwhile(stages.decide, "work")
    title = stages.progress.options.get("a").contract.title
    replace_in(book, "workspace/options/chapter-001-a.json", f'"title": "{title}"', f'"title": "{HTML}"')
    stays_text("choose/1")
    stages.record(choices.select(stages.chapter, "a", ""))
    meanwhile(stages.run)
    stays_text("inbox", "review/1/reports", "review/1/changes", "review/1/text")
    expect(page.locator('[data-paragraph="1"] mark')).to_have_text("The bell rang twice.")
    meanwhile(stages.approve)
    stays_text("chapters", "timeline", "secrets", "graph", "cards", "search?q=stood+water")
    assert page.title() == f"{HTML} · Inkgate"


def test_a_book_is_set_up_planned_and_written_in_a_batch(page, inkgate, endpoint, tmp_path):
    book = Book(tmp_path / "渡口")
    with Studio(book.root, port=0).in_background() as studio:
        page.goto(studio.link)
        page.get_by_label("Language").select_option("zh-CN")
        for name, value in {
            "premise": "摆渡人不收钱。",
            "tone": "冷峻，克制",
            "min_cjk": "250",
            "max_cjk": "550",
        }.items():
            page.locator(f'[name="{name}"]').fill(value)
        press(page, "Make the book")
        page.get_by_label("我确认这份设定").check()
        assert not book.setup().author_confirmed
        press(page, "保存")
        press(page, "规划后文")
        setup = book.setup()
        assert (setup.project_title, setup.language, setup.tone) == ("渡口", "zh-CN", ["冷峻", "克制"])

        page.get_by_label("规划哪一层").select_option("idea")
        answer(page, "规划后文")
        press(page.locator("#option-a"), "修改")
        answer(page, "按修改后的选定", goal="河水倒流的那一年。")
        assert "河水倒流的那一年。" in book.text("plan/idea.md")
        expect(page.locator("#plan-idea")).to_contain_text("河水倒流的那一年。")

        page.get_by_role("link", name="待办").click()
        press(page, "开始一个批次")
        answer(page, "开始一个批次", chapters="3", ahead="1")
        press(page, "给个意见")
        answer(page, "给个意见", note="节奏放慢些。")
        expect(page.locator("#work-1")).to_contain_text("等你批准")
        press(page, "暂停")
        expect(page.locator(".batch")).to_contain_text("已暂停")
        press(page.locator("article", has_text="节奏放慢些。"), "撤回")
        expect(page.get_by_text("节奏放慢些。")).to_have_count(0)
    batch = latest_batch(book)
    assert (batch.state, batch.last, [note.text for note in batch.notes]) == ("paused", 3, ["节奏放慢些。"])
    assert batch.notes[0].withdrawn_at


def test_a_slip_is_decided_and_a_drop_shows_what_goes_with_it(page, studio, endpoint, book):
    meanwhile(extracted, book, endpoint, [*WENNA, [eyes("green")]])
    page.goto(f"{studio.link}#/proposals")
    press(page.locator('[id="proposal-1.n2"]'), "Drop")
    expect(page.get_by_role("dialog")).to_contain_text("3 more depend on it")
    answer(page, "Drop")
    page.goto(f"{studio.link}#/proposals?page=3")
    slip = page.locator('[id="proposal-4.f1"]')
    expect(slip).to_contain_text(eyes("grey")[0])
    press(slip, "It is a slip")
    expect(slip).to_have_count(0)
    assert [item.id for number in (1, 4) for item in book.settlement(number).skipped] == ["n2", "f1"]


def test_a_version_of_some_paragraphs_is_picked_or_none_is(page, inkgate, studio, endpoint):
    meanwhile(inkgate, "work")
    meanwhile(inkgate, "select", 1, "a")
    page.goto(f"{studio.link}#/review/1")
    for button, is_taken in (("Keep it as it stands", False), ("Take this version", True)):
        endpoint.script("reviser", {"versions": ["The rope was wet.", "The lamp went out."]})
        meanwhile(inkgate, "revision", 1, "--paragraphs", "2", "--why", "Plainer.")
        page.reload()
        page.get_by_role("button", name=button).last.click()
        expect(page.get_by_role("button", name="Approve…")).to_be_visible()
        expect(page.locator(".leaf").get_by_text("The lamp went out.")).to_have_count(int(is_taken))

    meanwhile(inkgate, "approve", 1)
    meanwhile(inkgate, "work")
    meanwhile(inkgate, "select", 2, "a")
    page.goto(f"{studio.link}#/review/2/reports")
    page.get_by_text("Behind the scenes").click()
    page.get_by_text("What the models read").click()
    expect(page.locator("#context > div > p")).to_have_text(re.compile(r"^Read word for word[^。]*$"))
    expect(page.locator("#contract")).to_contain_text("What is new")
