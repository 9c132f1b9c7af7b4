"""The author's own material and book-wide changes, in Chromium."""

from playwright.sync_api import expect

from inkgate.operations.lessons import view_lessons
from inkgate.operations.outlines import OutlineRequest, give_outline
from novel_store.book.voice import kept_voice
from novel_store.plans.tree import authors_outline
from novel_store.story.index import story
from tests.activities.test_lessons import MORAL, learn, write_with_moral
from tests.activities.test_setting_notes import NOTES
from tests.activities.test_study import novel
from tests.support.books import bring, make_book, replace_in
from tests.support.bookwide import assert_sound, files
from tests.support.browser import answer, meanwhile, press, turn_to
from tests.support.readings import ORLA, extracted, eyes

OUTLINE = "Chapter 1: The Ferry\nOrla takes a fare. The rope parts.\n\nChapter 2: The Mill\nBram lies to her.\n"
PROSE = "\n\n".join(
    f"Maud counted boat number {n}, and let it go by. She did not wave, and nobody asked her to." for n in range(9)
)


def preview(page, **typed):
    form = page.locator(".offer form:visible")
    for name, value in typed.items():
        form.locator(f'[name="{name}"]').fill(value)
    press(form, "Preview")
    return page.locator(".offer .sheet")


def choose(page, *paths):
    page.locator("[type=file]:visible").set_input_files(paths)


def downloaded(page, button):
    with page.expect_download() as coming:
        press(page, button)
    return coming.value.path().read_text("utf-8")


def test_what_changes_the_whole_book_is_what_was_previewed_and_can_be_undone(page, studio, book):
    bring(book, "Then Will rowed, and Will Scarlet sang.", "They will wait for Will.", "The river ran.")
    page.goto(f"{studio.link}#/rename?name=Will")
    sheet, before = preview(page, new="Tom"), files(book)
    expect(sheet).to_contain_text("Will becomes Tom")
    preview(page, but="Will Scarlet")
    expect(sheet).to_contain_text("in 2 places")
    sheet.get_by_role("checkbox", name="as you asked").click()
    expect(sheet).to_contain_text("in 3 places")
    preview(page, but="Will Scarlet")
    expect(sheet).to_contain_text("in 2 places")
    assert files(book) == before

    bring(book, "And Will slept.")
    press(sheet, "Rename")
    expect(sheet).to_contain_text("nothing was done")
    expect(sheet).to_contain_text("in 3 places")
    assert "Tom" not in book.text("manuscript/chapter-001.md")
    sheet.get_by_role("button", name="Rename").dblclick()
    expect(page.locator(".outcome")).to_contain_text("Will is now Tom, in 3 places.")
    assert "Then Tom rowed, and Will Scarlet sang." in book.text("manuscript/chapter-001.md")
    press(page, "Undo")
    answer(page, "Undo")
    expect(page.locator(".outcome")).to_contain_text("Undone: Will was renamed Tom.")
    assert "Then Will rowed" in book.text("manuscript/chapter-001.md")

    turn_to(page, "Contents")
    page.get_by_role("link", name="Insert a chapter").click()
    press(preview(page, chapter="2", pasted="Fog lay on the water.\nNobody came."), "Insert the chapter")
    expect(page.locator(".outcome")).to_contain_text("The new chapter is chapter 2.")
    assert "Fog lay on the water.\n\nNobody came." in book.text("manuscript/chapter-002.md")
    page.get_by_role("link", name="Remove", exact=True).click()
    expect(page.get_by_label("The chapter to remove")).to_be_visible()
    press(preview(page, chapter="4"), "Remove chapter 4")
    expect(page.locator(".outcome")).to_contain_text("set aside")
    assert book.settled() == [1, 2, 3, 4] and "Will slept" in book.text("manuscript/chapter-004.md")


def test_an_insertion_that_is_sent_twice_is_made_once_and_no_path_is_taken(client, book):
    bring(book, "The river ran.", "It ran on.")
    seen = client.post("insert/preview", chapter=2)["seen"]
    assert "nothing was done" in client.refusal("insert", chapter=1, seen=seen)
    assert "nothing was done" in client.refusal("insert", chapter=2)
    assert client.post("insert", chapter=2, seen=seen)["done"]
    assert "nothing was done" in client.refusal("insert", chapter=2, seen=seen)
    assert book.settled() == [1, 2, 3]
    assert_sound(book)
    for path in ("outline", "check", "notes/give", "voice/files", "study"):
        client.post(f"{path}/preview", 400, file=str(book.file("manuscript/chapter-001.md")))


def test_an_outline_is_held_to_and_lessons_are_decided(page, studio, book, stages, endpoint, tmp_path):
    (file := tmp_path / "大纲 v1.txt").write_text(OUTLINE, "utf-16")
    page.goto(f"{studio.link}#/outline")
    choose(page, file)
    press(preview(page), "Make it the plan")
    expect(page.locator(".outcome")).to_contain_text("Your outline is the plan.")
    give_outline(twin := make_book(tmp_path / "twin"), OutlineRequest(file), apply=True)
    assert authors_outline(book) == authors_outline(twin)

    for __ in range(2):
        meanwhile(write_with_moral, stages, endpoint)
    meanwhile(learn, book, endpoint)
    expect(page.locator(".held")).to_have_count(3)
    page.get_by_text("Give a changed outline").click()
    sheet = preview(page, pasted="- The flood comes.\n- The ferry sinks.")
    expect(sheet).to_contain_text("“Begins at chapter”")
    expect(sheet).not_to_contain_text("--")
    page.reload()
    expect(page.locator("[name=pasted]")).to_have_value("- The flood comes.\n- The ferry sinks.")

    page.get_by_role("link", name="Inbox").click()
    page.locator(".notice", has_text="lessons").get_by_role("link").click()
    expect(page.locator("#lesson-L1 blockquote")).to_contain_text([MORAL, MORAL])
    press(page, "Reword")
    page.get_by_role("dialog").get_by_label("Planner").check()
    answer(page, "Accept it, as reworded", rule="End on an image.")
    expect(page.locator("#lesson-L1")).to_contain_text("From chapter 3.")
    [lesson] = view_lessons(book).in_force
    assert (lesson.text, lesson.roles) == ("End on an image.", ["writer", "planner"])
    press(page, "Retire")
    expect(page.get_by_role("button", name="Bring it back")).to_be_visible()
    assert not view_lessons(book).in_force


def test_a_lesson_that_has_changed_since_it_was_shown_is_not_decided(client, book):
    client.post("lessons", action="add", rule="No dreams.", roles=["writer"])
    [shown] = client.get("lessons")["in_force"]
    replace_in(book, "intent/lessons.md", "No dreams.", "No omens.")
    assert "has changed" in client.refusal("lessons", action="retire", seen=shown["seen"])
    assert view_lessons(book).in_force


def test_the_audit_shows_both_quotes_and_takes_a_ruling(page, studio, book, endpoint):
    meanwhile(extracted, book, endpoint, [(ORLA, eyes("grey")), (eyes("green"),)], "audit")
    page.goto(f"{studio.link}#/audit")
    found = page.locator(".contradiction").first
    expect(found.locator("blockquote")).to_contain_text(["were grey", "were green"])
    links = found.get_by_role("link").evaluate_all("links => links.map((link) => link.hash)")
    assert [link.partition("&")[0] for link in links] == ["#/review/1?p=2", "#/review/2?p=1"]
    assert "were green" in downloaded(page, "Download the whole report")
    press(found, "It is a slip")
    answer(page, "It is a slip", why="They are grey.")
    expect(page.locator("#toasts")).to_contain_text("Dropped: 1")
    expect(found.get_by_role("button")).to_have_count(0)


def test_a_page_that_was_left_takes_no_typing_and_no_key_while_the_next_loads(page, studio, book):
    bring(book, "Orla kept the ferry.", "The river ran.")
    held = []
    page.route("**/voice.js", lambda route, _request: held.append(route))
    page.goto(f"{studio.link}#/notes")
    expect(page.locator(".offer form:visible")).to_have_count(1)
    with page.expect_request("**/voice.js"):
        turn_to(page, "Voice")
    assert page.locator(".offer form:visible").count() == 0

    page.goto(f"{studio.link}#/review/1")
    expect(page.locator("main")).to_contain_text("Orla kept the ferry.")
    page.goto(f"{studio.link}#/voice")
    page.wait_for_selector("main[aria-busy]")
    page.keyboard.press("]")
    assert page.evaluate("location.hash") == "#/voice"
    held[0].continue_()
    expect(page.locator('main[data-page="voice"] .offer form:visible')).to_have_count(1)


def test_notes_a_voice_a_study_and_chapters_are_priced_and_then_read(page, inkgate, studio, book, endpoint, tmp_path):
    page.goto(f"{studio.link}#/notes")
    sheet = preview(page, pasted=NOTES)
    expect(sheet).to_contain_text("tokens")
    assert not endpoint.roles()
    press(sheet, "Read them")
    page.get_by_role("checkbox", name="grey").uncheck()
    expect(page.locator(".sheet[aria-busy]")).to_have_count(0)
    press(page, "Take them into the book")
    expect(page.locator(".outcome")).to_contain_text("The notes are in the book.")
    with story(book) as state:
        assert state.resolve("Orla") and not state.get("trait", "Orla", "eyes")

    turn_to(page, "Voice")
    press(preview(page, pasted=PROSE), "Describe its voice")
    press(page, "Make it the book’s voice")
    press(page, "Change the description")
    answer(page, "Change the description", description="Dry, and in no hurry.", names="Maud")
    expect(page.locator(".sheet")).to_contain_text("Dry, and in no hurry.")
    assert (kept_voice(book).description, kept_voice(book).names) == ("Dry, and in no hurry.", ["Maud"])

    turn_to(page, "Study")
    novel(tmp_path / "ref.txt", 5)
    choose(page, tmp_path / "ref.txt")
    press(preview(page, last="3"), "Study it")
    expect(page.locator("main")).to_contain_text("Chapters read: 3 of 5")
    expect(page.locator(".batch")).to_have_count(0)
    assert "Zorvath" in downloaded(page, "Download the report")
    press(page, "Adopt its patterns")
    answer(page, "Adopt its patterns")
    expect(page.locator(".outcome")).to_contain_text("The planner now has these patterns.")
    assert "Dialogue is about" in book.text("plan/patterns.md")

    bring(book, "Orla kept the ferry.")
    page.goto(f"{studio.link}#/extract")
    press(page, "Read the chapters")
    answer(page, "Read the chapters")
    expect(page.get_by_role("link", name="Look it over")).to_be_visible()
    expect(page.locator(".batch")).to_have_count(0)
    turn_to(page, "Audit")
    press(preview(page), "Begin the audit")
    expect(page.locator("main")).to_contain_text("in 1 of 1 chapter audited")

    turn_to(page, "Hand one in")
    press(preview(page, pasted=f"Chapter 2: Boats\n{PROSE}"), "Check it as chapter 2")
    expect(page.locator(".prose").first).to_contain_text("Maud counted boat number 0")
    assert "writer" not in endpoint.roles()
