"""Every page of sections.js, the shelf's, the guests' and the main dialogs: for any eye, any hand and any screen."""

import re
from pathlib import Path, PurePosixPath

import pytest
from playwright.sync_api import expect

from inkgate.operations.my_books import remember_book
from inkgate.studio.server import Studio
from schemas.words import chinese
from tests.support.axe import axe_script
from tests.support.books import append_to
from tests.support.browser import meanwhile, press
from tests.support.full_book import CHOOSING, EDITOR, HERO, PROLOGUE, READER, SETTLED, WAITING, full_book
from tests.support.guests import invited
from tests.support.required import skip_unless_required

PHONE = 375
# A page that is not named here is visited at its bare name.
ADDRESSES = {
    "choose": [f"choose/{CHOOSING}"],
    "extra": [f"extra/{PurePosixPath(PROLOGUE).stem}"],
    "review": [
        f"review/{SETTLED}",
        *(f"review/{WAITING}/{tab}" for tab in ("text", "versions", "reports", "changes", "editor")),
    ],
    "timeline": ["timeline?show=all"],
    "secrets": ["secrets?show=all"],
    "cards": ["cards", "cards?name={hero}"],
    "search": ["search?q={hero}"],
    "impact": ["impact?chapter=1"],
}
# The buttons that open them, by the address of their page.
DIALOGS = {
    "inbox": ["Steer", "Plan ahead"],
    f"choose/{CHOOSING}": ["Edit", "Merge options"],
    f"review/{WAITING}/text": ["Approve…", "More…"],
    "tasks": ["Hand in the answer"],
    "plan": ["Edit"],
    "readers": ["Invite someone"],
    "models": ["Change the model, key or price"],
    "shelf": ["Add a book from a folder"],
    f"read/{WAITING}": ["Comment on the whole chapter"],
}

# A field's name, a flag, a command, a gate's number, a hash, a file in the book, or a value that went astray.
PROGRAMMERS_WORDS = re.compile(
    r"\b[a-z]+_[a-z_]+\b|--[a-z]+|inkgate [a-z]+|\bS[0-6]b?\b|\b[0-9a-f]{12,}\b"
    r"|\w/[\w-]+\.(?:md|json)|undefined|NaN|null|[{}]",
    re.ASCII,
)
# The names of keys, formats, providers and the test's model, and the one word that Chinese has borrowed.
ENGLISH_IN_CHINESE = {
    *("Esc", "Shift", "Tab", "Markdown", "Word", "http", "sim", "token"),
    *("Anthropic", "Claude", "Gemini", "Google", "Kimi", "Ollama", "Studio"),
}


class Tour:
    """Gathers every fault, so that one run shows them all."""

    def __init__(self, page, language):
        self.page, self.language, self.faults, self.opened = page, language, [], set()

    def ask(self, question, *arguments):
        return self.page.evaluate(f"(given) => inspection.{question}(...given)", arguments)

    def enter(self, url):
        self.page.goto(url)
        self.page.wait_for_selector("main[data-page]:not([aria-busy])")

    def visit_all_sections(self):
        listed = "import('./sections.js').then(({ sections }) => sections().flatMap(({ pages }) => Object.keys(pages)))"
        for name in self.page.evaluate(listed):
            for address in ADDRESSES.get(name, [name]):
                self.visit(address.format(hero=HERO.say(self.language)))

    def visit(self, address):
        page, name = self.page, re.split("[/?]", address)[0]
        go = "(to) => import('./stage.js').then(({ go }) => void go(to))"
        page.evaluate("document.querySelector('main').removeAttribute('data-page')")
        page.evaluate(go, f"#/{address}")
        page.wait_for_selector(f'main[data-page="{name}"]:not([aria-busy], :has(.verdict-line.running))')
        self.note(
            address,
            [
                f"it has nothing to show: {text}"
                for text in page.locator("main > .empty, main > * > .empty, .story-body > .empty").all_inner_texts()
            ],
        )
        if not page.evaluate("document.querySelector('main').contains(document.activeElement)"):
            self.note(address, ["the focus has not come to the page"])
        self.inspect(address, "main")
        for label in DIALOGS.get(address, []):
            self.open_dialog(address, label)

    def open_dialog(self, address, label):
        shown = chinese().gettext(label) if self.language == "zh" else label
        opener = self.page.get_by_role("button", name=shown, exact=True).first
        opener.press("Enter")
        self.page.wait_for_selector("dialog[open]")
        self.inspect(f"{address}, {label}", "dialog")
        self.page.keyboard.press("Escape")
        expect(opener).to_be_focused()
        self.opened.add(address)

    def inspect(self, where, within):
        self.note(where, [f"it says “{word}”" for word in PROGRAMMERS_WORDS.findall(self.ask("words"))])
        self.ask("unfold")
        if self.language == "zh":
            english = set(re.findall(r"\b[A-Za-z][a-z]{2,}\b", self.ask("words"), re.ASCII)) - ENGLISH_IN_CHINESE
            self.note(where, [f"it has English: {sorted(english)}"] if english else [])
        self.note(where, [f"it is {extra} px too wide"] if (extra := self.ask("overflow")) else [])
        self.note(where, self.ask("violations"))
        if self.page.viewport_size["width"] > PHONE:
            self.tab_through(where, within)

    def tab_through(self, where, within):
        presses = self.ask("beginTabbing", within)
        self.page.keyboard.press("Shift")
        for _ in range(presses):
            self.page.keyboard.press("Tab")
        self.note(where, self.ask("keyboardFaults", within))

    def note(self, where, faults):
        self.faults += [f"{where}: {fault}" for fault in dict.fromkeys(faults)]


@pytest.mark.parametrize(("language", "width", "theme"), [("en", 1100, "light"), ("zh", PHONE, "dark")])
def test_every_page_holds_up(page, alone, isolated, endpoint, tmp_path, language, width, theme):
    if not (axe := axe_script()):
        skip_unless_required("axe-core is fetched with npm, which is not on PATH")
    book = meanwhile(full_book, tmp_path, endpoint, language)
    remember_book(isolated, book.root)
    page.set_viewport_size({"width": width, "height": 740})
    page.emulate_media(color_scheme=theme, reduced_motion="reduce")
    page.add_init_script(f"Object.defineProperty(navigator, 'language', {{ value: '{language}' }})")
    page.add_init_script(axe)
    page.add_init_script(path=Path(__file__).with_name("inspection.js"))
    tour = Tour(page, language)
    with Studio(book.root, port=0).in_background() as studio:
        guests = [invited(studio, book, guest.name, guest.role, chapters="1-") for guest in (READER, EDITOR)]
        for url in (studio.link, f"{studio.link}shelf/"):
            tour.enter(url)
            tour.tab_through(url, "#masthead")
            tour.visit_all_sections()
        for guest, addresses in zip(
            guests, (["contents", f"read/{WAITING}"], [f"read/{WAITING}", f"read/{CHOOSING}"]), strict=True
        ):
            tour.enter(guest.url)
            for address in addresses:
                tour.visit(address)
    assert not tour.faults, "\n".join(tour.faults)
    assert tour.opened == DIALOGS.keys()


def test_the_focus_outlives_a_redrawing_and_a_page_says_what_became_of_things(page, studio, stages, book, tmp_path):
    meanwhile(stages.write)
    page.goto(studio.link)
    (planning := page.get_by_role("button", name="Plan ahead")).focus()
    append_to(book, stages.chapter.text_path, "\nThe last word was hers.\n")
    expect(page.locator("#work-1 .standing")).to_have_text("The text was edited, and must be checked again.")
    expect(planning).to_be_focused()

    for place in ("p=99", "p=1&words=Nowhere+in+any+chapter"):
        page.goto(f"{studio.link}#/review/1?{place}")
        expect(page.locator(".sought")).to_contain_text("no longer in this chapter")
    page.goto(f"{studio.link}#/extra/gone")
    page.get_by_role("link", name="Back to the start").click()

    page.goto(f"{studio.link}#/check")
    (file := tmp_path / "mine.txt").write_text("Chapter 2\n\nThe tide came in.\n\nChapter 3\n\nIt went out.\n")
    page.locator("[type=file]").set_input_files(file)
    press(page, "Preview")
    expect(page.locator(".trouble")).to_contain_text("which are for “Import”")
    press(page, "中文")
    expect(page.locator(".chosen")).to_have_text("选择文件…mine.txt")
    expect(page.get_by_role("button", name="English")).to_be_focused()
