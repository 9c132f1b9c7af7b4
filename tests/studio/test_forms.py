"""What a form says of bad input, and what it keeps of what was typed."""

import re
from typing import get_args

import pytest
from playwright.sync_api import expect
from pydantic_core.core_schema import ErrorType

from inkgate.studio.server import Studio
from novel_store.book.folder import Book
from schemas.errors import faults
from schemas.field_names import FIELD_NAMES
from schemas.form_errors import Invalid, field_faults
from tests.support.browser import meanwhile, press
from tests.support.endpoint import extraction

BOUNDS = dict.fromkeys(["gt", "ge", "lt", "le", "min_length", "max_length", "pattern"], 1)
ENGLISH = re.compile(r"[A-Za-z]{3,}")


class Raised(list):
    """Stands for a ValidationError of any kind, some of which no model of ours can raise yet."""

    errors = list.copy


@pytest.mark.parametrize("key", ["name", "an_inner_key"])
def test_no_message_of_pydantics_can_reach_a_page(key):
    for kind in get_args(ErrorType):
        error = Raised([{"type": kind, "loc": (key,), "msg": "Pydantic speaks", "ctx": BOUNDS}])
        [fault] = field_faults(error)
        assert "Pydantic" not in fault.labelled.en and "_" not in fault.labelled.en, kind
        assert not ENGLISH.search(fault.labelled.zh), kind
        assert not ENGLISH.search(faults(error).zh.replace(key, "").replace("true", "").replace("false", "")), kind


def test_each_form_names_its_bad_field_by_its_label(client, stages, endpoint, book):
    def refused(path, label, code=409, **body):
        english, chinese = client.post(path, code, **body)["error"]
        assert f"{FIELD_NAMES[label].en}: " in english and FIELD_NAMES[label].zh in chinese
        assert not re.search(r"_|\.json|\b[a-z]\d+\b", english), english

    seen = client.get("setup")["seen"]
    refused("setup", "min_cjk", seen=seen, fields={"chapter_length": {"min_cjk": 3000, "max_cjk": 800}})
    refused("setup", "max_cjk", seen=seen, fields={"chapter_length": {"max_cjk": 1.5}})
    refused("setup", "project_title", seen=seen, fields={"project_title": " "})
    refused("batch/start", "ahead", 400, first=1, chapters=3, ahead=101)
    refused("batch/start", "max_cost", 400, first=1, chapters=3, max_cost=0)
    refused("plan", "end_at", target="idea", end_at=9)
    refused("plan/edit", "chapters", target="project", seen=None, fields={"parts": [{"chapters": "-2"}]})
    meanwhile(stages.decide, "work")
    choice = {"kind": "edit", "options": ["a"], "snapshot": client.get("choose/1")["snapshot"]}
    refused("choose/1", "exit_state", **choice, fields={"exit_state": " "})


def test_a_bad_edit_of_a_state_change_is_named_by_what_it_says(stages, endpoint):
    def a_thread(exchange):
        seen = {"paragraph": 1, "quote": exchange.asked.paragraphs[1]}
        return extraction(ledger=[seen | {"ledger": "thread", "name": "the locket", "status": "planted"}])

    endpoint.script("archivist", a_thread)
    meanwhile(stages.write)
    with pytest.raises(Invalid, match="l1: name") as refusal:
        stages.approve(edits=["l1.name="])
    said = refusal.value.labelled.en
    assert "the locket" in said and said.endswith("Name: Fill this in.") and "l1" not in said


def test_the_set_up_keeps_its_language_and_marks_its_faults(page, tmp_path):
    book = Book(tmp_path / "ferry")
    with Studio(book.root, port=0).in_background() as studio:
        page.goto(studio.link)
        least, most = (page.locator(f'.field:has([name="{name}"])') for name in ("min_cjk", "max_cjk"))
        least.locator("input").fill("3000")
        most.locator("input").fill("-1")
        press(page, "中文")
        page.locator("form .primary").click()
        expect(most.locator(".fault")).to_have_text("请填 0 或更大的数。")
        most.locator("input").fill("800")
        page.locator("form .primary").click()
        expect(least.locator(".fault")).to_contain_text(FIELD_NAMES["max_cjk"].zh)
        expect(least.locator("input")).to_be_focused()
        assert not ENGLISH.search(page.locator(".trouble").inner_text())
        least.locator("input").fill("300")
        page.locator("form .primary").click()
        expect(page.locator('[name="language"]')).to_have_count(0)
    assert book.setup().language == "en"


def test_what_was_typed_about_one_option_is_in_no_others_form(page, studio, stages):
    def typed_in(option, button, name, text=None):
        press(page.locator(option), button)
        field = page.get_by_role("dialog").locator(f'[name="{name}"]')
        if text:
            field.fill(text)
        value = field.input_value()
        page.keyboard.press("Escape")
        return value

    meanwhile(stages.decide, "work")
    page.goto(f"{studio.link}#/choose/1")
    forms = [("Edit", "objective"), ("Select", "why"), ("Ask for a change", "why")]
    for form in forms:
        typed_in("#option-a", *form, "Abandoned.")
        assert typed_in("#option-a", *form) == "Abandoned." != typed_in("#option-b", *form)
    typed_in("main", "Reject them all", "why", "Abandoned.")
    meanwhile(stages.decide, "reject")
    page.reload()
    assert "Abandoned." not in [typed_in("#option-a", *form) for form in forms]
    assert not typed_in("main", "Reject them all", "why")

    page.locator("#option-a").focus()
    for _ in range(4):
        page.keyboard.down("s")
    page.keyboard.up("s")
    expect(page.get_by_role("dialog").locator("textarea")).to_have_value("")
