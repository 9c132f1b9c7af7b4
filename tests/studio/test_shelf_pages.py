"""The shelf, and bringing a book in and out, in a browser."""

import os
import shutil
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from evals.sim.asked import Asked
from inkgate.operations.my_books import my_books, remember_book
from inkgate.studio.server import Studio
from manuscripts.readers.path import read_manuscript
from novel_store.book.folder import Book
from novel_store.book.setup import create_book
from novel_store.settlement.open_chapters import load_chapter
from tests.support.browser import answer, meanwhile, press, turn_to
from workers.home import Home
from workers.processes import live_workers


@pytest.fixture
def shelf(page, tmp_path, monkeypatch):
    """The page, on the shelf of a studio that was started in an empty folder."""
    (empty := tmp_path / "empty").mkdir()
    monkeypatch.chdir(empty)
    with Studio(None, port=0).in_background() as studio:
        page.goto(studio.link)
        expect(page.locator(".shelf")).to_be_visible()
        yield page


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def days(*numbers):
    return "".join(f"Tide {n}\nThe clerk counted {n} boats at the quay.\nShe wrote the number down.\n" for n in numbers)


def test_books_are_added_begun_mended_and_forgotten(shelf, stages, book, tmp_path):
    page, home = shelf, Home.current()
    meanwhile(stages.settle)
    remember_book(home, tmp_path / "unplugged")
    damaged = create_book(home.books / "damaged", {"language": "en"}).root
    (damaged / "inkgate.toml").unlink()
    press(page, "Add a book from a folder")
    page.locator('[name="folder"]').fill(str(tmp_path / "empty"))
    press(page, "Add")
    expect(page.locator(".trouble")).to_contain_text("There is no book in")
    answer(page, "Add", folder=f'"{book.root / "manuscript"}" ')
    expect(page.locator(".shelved > .label")).to_have_text(["Nothing waits", "Needs repair", "Not found"])
    expect(page.locator(".shelved").first).to_contain_text("1 chapter")

    press(page, "Forget unplugged")
    answer(page, "Forget")
    follow(page, "damaged")
    press(page, "Check the book")
    expect(page.locator(".job")).to_contain_text("inkgate.toml is missing")
    press(page, "Repair")
    expect(page.locator(".job h2")).to_have_text("Nothing is wrong")

    follow(page, "Shelf")
    follow(page, "Begin a book there")
    press(page, "Make the book")
    expect(page.locator("#masthead nav")).to_be_visible()
    follow(page, "Shelf")
    page.get_by_role("button", name="New book").click()
    answer(page, "Make the book", project_title="../Salt: a <b>life</b>")
    expect(page.locator(".title")).to_have_text("../Salt: a <b>life</b>")
    assert set(my_books(home).values()) == {book.root, damaged, tmp_path / "empty", home.books / "Salt-a-b-life-b"}


def test_a_manuscript_is_corrected_imported_added_to_and_exported(shelf, tmp_path):
    page = shelf
    (source := tmp_path / "Tide <tables>.txt").write_text(days(1, 2, 3).replace("Tide", "Tide log for day"), "utf-16")
    (more := tmp_path / "more").mkdir()
    for number in (1, 2):
        (more / f"{number}.txt").write_text(f"Chapter {number}\n\nA heron stood on mooring {number} all night.\n")

    follow(page, "Import")
    page.locator('[name="files"]').set_input_files(source)
    press(page, "Preview")
    expect(page.locator(".trouble").first).to_contain_text("No chapter headings were found in Tide _tables_.txt.")
    expect(page.locator("main")).not_to_contain_text("--")
    page.locator('[name="pattern"]').fill(r"Tide log for day \d+")
    press(page, "Preview again")
    expect(page.locator("tbody tr")).to_have_count(3)
    assert not my_books(Home.current())
    page.locator('[name="project_title"]').fill("Tides")
    press(page, "Import")
    expect(page.locator(".job")).to_contain_text("Chapters 1–3 are imported.")
    book = Book(*my_books(Home.current()).values())

    page.locator('[name="folder"]').set_input_files(more)
    press(page, "Preview")
    expect(page.locator(".trouble").first).to_contain_text("“Put it after the book’s chapters”")
    page.locator('[name="append"]').check()
    press(page, "Preview again")
    expect(page.locator("main")).to_contain_text("It would add chapters 4–5")
    press(page, "Import")
    expect(page.locator(".job")).to_contain_text("Chapters 4–5 are imported.")
    assert book.settled() == [1, 2, 3, 4, 5]

    turn_to(page, "Export")
    page.locator('[name="pen_name"]').fill("A. Clerk")
    press(page, "Save")
    expect(page.locator(".toast")).to_be_visible()
    page.locator('[name="first"]').fill("4")
    with page.expect_download() as downloading:
        press(page, "Download")
    assert downloading.value.suggested_filename == "Tides-4-5.epub"
    with zipfile.ZipFile(shutil.copy(downloading.value.path(), tmp_path / "out.epub")) as epub:
        text = "".join(epub.read(name).decode() for name in epub.namelist())
    assert "mooring 2" in text and "A. Clerk" in text and "boats" not in text
    press(page, "Show the text")
    expect(page.locator(".copyable")).to_have_value("A heron stood on mooring 2 all night.")


def test_an_agents_task_is_taken_away_and_a_bad_answer_is_kept_with_its_reason(
    inkgate, page, studio, book, endpoint, monkeypatch, tmp_path
):
    monkeypatch.setenv("INKGATE_MODEL", "agent")
    meanwhile(inkgate, "work")
    page.goto(f"{studio.link}#/tasks")
    press(page, "See the task")
    with page.expect_download() as downloading:
        press(page, "Download")
    prompt = downloading.value.path().read_text()
    assert prompt == page.locator(".copyable").input_value()
    assert "inkgate submit" not in prompt
    page.keyboard.press("Escape")

    press(page, "Hand in the answer")
    dialog = page.get_by_role("dialog")
    dialog.locator('[name="answer"]').fill("Three directions, in prose.")
    press(dialog, "Hand in the answer")
    expect(dialog.locator(".trouble")).to_contain_text("could not be used")
    expect(dialog.locator('[name="answer"]')).to_have_value("Three directions, in prose.")

    (good := tmp_path / "answer.json").write_text(endpoint.model.answer(Asked("", prompt)), "utf-8-sig")
    dialog.locator('[name="upload"]').set_input_files(good)
    answer(page, "Hand in the answer", answer="")
    expect(page.locator("main")).to_contain_text("No task waits")
    assert load_chapter(book, 1).position().waiting_for == "selection"


def test_the_demo_plays_in_a_book_of_its_own(shelf):
    page = shelf
    page.get_by_role("button", name="Play the demo").click()
    answer(page, "Play")
    follow(page, "Import")
    follow(page, "My books")
    follow(page, "Explore it")
    expect(page.locator(".entry")).to_have_count(3)
    [root] = my_books(Home.current()).values()
    assert root.parent == Home.current().books
    assert not live_workers(Home.current())


def test_from_an_empty_home_to_a_downloaded_epub(shelf, endpoint, tmp_path):
    page = shelf
    assert not (Home.current().config.exists() or my_books(Home.current()))
    assert not [name for name in os.environ if name.startswith(("OPENAI_", "INKGATE_MODEL"))]
    page.get_by_role("button", name="New book").click()
    answer(page, "Make the book", project_title="The Tide Clerk", premise="A clerk finds one name too many.")
    page.locator('[name="confirm"]').check()
    press(page, "Save")

    page.locator('.notice a[href="#/models"]').click()
    page.locator('[name="provider"]').select_option("other")
    page.locator('[name="address"]').fill(endpoint.url)
    page.locator('[name="key"]').fill("a-key-for-the-simulation")
    press(page, "Show its models")
    press(page, "Test and use")
    expect(page.locator(".usual h2")).to_have_text("simulated")

    page.locator("#masthead").get_by_role("link", name="Inbox").click()
    press(page, "Write chapter 1")
    press(page.locator("#option-b"), "Select")
    answer(page, "Select")
    press(page, "Approve…")
    answer(page, "Approve and settle")
    expect(page.get_by_role("heading", level=1)).to_have_text("Nothing waits for you")

    follow(page, "Chapters")
    turn_to(page, "Export")
    with page.expect_download() as downloading:
        press(page, "Download")
    read_back = read_manuscript(Path(shutil.copy(downloading.value.path(), tmp_path / "book.epub")))
    book = Book(*my_books(Home.current()).values())
    written = [paragraph.text for paragraph in book.prose("manuscript/chapter-001.md").paragraphs]
    assert [chapter.paragraphs for chapter in read_back.chapters] == [written]
    follow(page, "Shelf")
    expect(page.locator(".shelved")).to_contain_text("1 chapter")
