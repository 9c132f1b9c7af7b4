"""What the writer and the planner are told beyond the window, and what the planner is asked for."""

import pytest

from activities.context.compiler import compile_context
from manuscripts.speech import said_by
from schemas.contract import Contract
from schemas.pipeline import pipeline_of
from tests.support.books import CONTRACT, replace_in
from tests.support.endpoint import claim
from tests.support.story import entity, settled

MEETING = "Orla and Bram parted at the weir without shaking hands."
LANTERN = "The lantern had a dent in its brass hood."
SPEECH = '"Well now, and who might be asking, eh?"'


def long_ago(book):
    """Three things in chapter 1, and then enough other text to push it out of a small window."""
    settled(book, (MEETING, entity("Orla Finn", "character", "Orla")), (LANTERN,), (f"{SPEECH} said Bram.",))
    for number in range(4):
        settled(book, *((f"Gulls wheeled over field {number}{n} until dusk.",) for n in range(30)))
    replace_in(book, "inkgate.toml", f"window = {book.settings().context.window}", "window = 1000")


def asked_of(endpoint, role):
    return [exchange.asked for exchange in endpoint.exchanges if exchange.asked.role == role]


def told(book, section, audience="writer", **fields):
    contract = None if audience == "planner" else Contract(**CONTRACT | fields)
    package = compile_context(book, book.next_chapter(), contract, pipeline_of("standard"))
    return "\n".join(piece.text for piece in package.shown_to(audience) if piece.section == section)


def test_the_writer_is_shown_the_last_meeting_and_what_the_planner_asked_for(book):
    long_ago(book)
    recalled = told(book, "recalled", cast=["Orla", "Bram"], look_up=["lantern hood"])
    assert MEETING in recalled and LANTERN in recalled


def test_a_contract_with_no_searches_is_looked_up_by_its_beats(book):
    long_ago(book)
    assert LANTERN in told(book, "recalled", beats=["Someone lights the lantern."])


def test_the_writer_hears_a_speaker_who_has_no_card(book):
    long_ago(book)
    assert told(book, "voices", cast=["Orla", "Bram"]) == f"Bram: {SPEECH}"


def test_what_the_window_shows_is_not_sent_again(book):
    settled(book, (MEETING,), (LANTERN,), (f"{SPEECH} said Bram.",))
    about = {"cast": ["Orla", "Bram"], "look_up": ["lantern"]}
    assert told(book, "recalled", **about) == told(book, "voices", **about) == ""


@pytest.mark.parametrize(
    ("paragraph", "name", "speeches"),
    [
        ('"Go," said Bram. "No," Orla said.', "Bram", ['"Go,"']),
        ('"Go," said Bram. "No," Orla said.', "Orla", ['"No,"']),
        ('"Go," said Bram\'s mother.', "Bram", []),
        ('"Bram said so," she answered.', "Bram", []),
        ("阿梅笑道：“不卖。”老周问：“为什么？”", "阿梅", ["“不卖。”"]),
        ("“不卖。”阿梅低声说。", "阿梅", ["“不卖。”"]),
        ("老周对阿梅说：“卖了吧。”", "阿梅", []),
        ("阿梅的娘说：“卖了吧。”", "阿梅", []),
    ],
)
def test_a_speech_goes_to_the_person_whom_its_tag_names(paragraph, name, speeches):
    assert said_by(paragraph, [name]) == speeches


def test_the_planner_sees_the_shape_of_recent_chapters_and_the_contract_says_what_is_new(stages, endpoint):
    stages.settle(2)
    first, second = asked_of(endpoint, "planner")
    assert not first.section("shapes") and "[shape-1]" in second.section("shapes")
    assert "Simulated. · " in second.section("shapes") and "% dialogue" in second.section("shapes")
    assert f"[new] {stages.progress.frozen.contract.whats_new}" in asked_of(endpoint, "writer")[-1].section("contract")


def test_a_chapter_with_no_contract_has_a_shape_too(book):
    settled(book, (MEETING, entity("Orla Finn", "character", "Orla")))
    assert told(book, "shapes", "planner") == "Orla Finn · 0% dialogue"


def test_a_delegated_choice_writes_out_one_option_and_the_authors_own_has_three(stages):
    stages.write(until="S0")
    assert len(stages.progress.options.options) == 1
    stages.run()
    stages.approve()
    stages.number = 2
    stages.decide("work")
    assert len(stages.progress.options.options) == 3


def test_a_reviewers_remark_on_the_prose_reaches_the_next_writer_and_one_on_the_story_does_not(stages, endpoint):
    def remarks(exchange):
        minor = {"severity": "MINOR", "breach": "none"}
        prose = claim(1, issue="Every paragraph ends on a quip.", category="prose", **minor)(exchange)
        story = claim(2, issue="She should suspect that Idris cut it.", category="character", **minor)(exchange)
        return {"findings": prose["findings"] + story["findings"]}

    endpoint.script("reviewer", remarks)
    stages.settle(2)
    habits = asked_of(endpoint, "writer")[-1].section("habits")
    assert "ends on a quip" in habits and "should suspect" not in habits


def test_the_writer_is_shown_what_a_prologue_says(book):
    long_ago(book)
    (prologue := book.file("manuscript/extras/after-000-1-extra.md")).parent.mkdir(exist_ok=True)
    prologue.write_text("# Prologue\n\nThe astrolabe was cast in winter.\n", encoding="utf-8")
    assert "[Prologue] The astrolabe was cast in winter." in told(book, "recalled", look_up=["astrolabe"])
