import pytest

from activities.checks.whole_book import check_continuity
from evals.benchmarks.long_book import simulated_chapter, write_record
from evals.sim.model import SimulatedModel
from novel_store.story.index import story
from novel_store.story.near_matches import agree, is_misspelling
from novel_store.story.rows import start_of
from tests.support.books import change_json, make_book
from tests.support.story import OPENING, chapter, entity, fact, knows, move, script_chapter, settled, use


def check(book, *lines, strict=False):
    prose, delta = chapter(*lines)
    with story(book, start_of(book.next_chapter())) as state:
        return check_continuity(delta, state, prose, "en", strict=strict)


BREACHES = {
    "dead-acting": (use("Corin"), "Old Corin drowned that night."),
    "unlearned": (use("the ferrywoman", "knows", "The cut rope"), "Only Bram knew who had cut the rope."),
    "lacks-item": (use("Orla", "handles", "the brass key"), "Bram carried the brass key."),
    "two-places": (
        fact("Bram", "place", "the chapel", "the night of the fire"),
        "On the night of the fire Bram was at the mill.",
    ),
    "time-backward": (fact("story", "time", "3", "3 March"), "It was the fifth of March."),
    "fixed-trait": (fact("Orla Finn", "trait", "brown", "Eyes"), "Her eyes were grey."),
    "kinship": (fact("Orla", "kin", "cousin", "Bram"), "Bram was her brother."),
    "told-too-early": (move("secret", "the cut rope", "revealed"), "Only Bram knew who had cut the rope."),
    "name-drift": (entity("Orla Finn", "character", "Orla Fynn"), "Orla Finn kept the ferry."),
}


@pytest.mark.parametrize("rule", BREACHES)
def test_each_rule_blocks_and_quotes_both_sentences(book, rule):
    settled(book, *OPENING)
    record, earlier = BREACHES[rule]
    [finding] = check(book, ("Rain fell.",), ("Here is the slip.", record))
    assert (finding.rule, finding.blocking, finding.span.quote) == (rule, True, "Here is the slip.")
    assert (finding.against.chapter, finding.against.quote) == (1, earlier)


@pytest.mark.parametrize("frame", ["flashback", "dream", "speech"])
def test_a_memory_a_dream_a_lie_and_hearsay_raise_nothing(book, frame):
    settled(book, *OPENING)
    framed = [(name, fields | {"frame": frame}) for (name, fields), _ in BREACHES.values() if name in ("uses", "facts")]
    assert len(framed) == 7
    assert check(book, *((f"So it went, {n}.", record) for n, record in enumerate(framed))) == []


def test_a_lie_is_kept_apart_from_the_truth(book):
    settled(book, *OPENING)
    settled(book, ("Bram said that Corin lived.", fact("Corin", "life", "alive", frame="speech", believer="Bram")))
    with story(book) as state:
        assert (state.get("life", "Corin").value, state.get("life", "Corin", believer="Bram").value) == (
            "dead",
            "alive",
        )


def test_what_the_page_shows_changing_is_no_contradiction(book):
    settled(book, *OPENING)
    gets = ("Bram gave her the key.", fact("brass key", "holder", "Orla", changed=True))
    learns = ("He told her who cut it.", knows("Orla", "the cut rope", source="Bram"))
    uses = (
        "She turned it, thinking of Idris.",
        use("Orla", "handles", "brass key"),
        use("Orla", "knows", "the cut rope"),
    )
    assert check(book, gets, learns, uses) == []
    assert {finding.rule for finding in check(book, uses, gets, learns)} == {"lacks-item", "unlearned"}


def test_whoever_hands_a_thing_over_may_touch_it(book):
    settled(book, *OPENING)
    handing = (use("Bram", "handles", "brass key"), fact("brass key", "holder", "Orla", changed=True))
    assert check(book, ("Bram put the key in her hand.", *handing)) == []


def test_what_only_a_reader_could_judge_does_not_block(book):
    crew = "five hands: Moe, Lisle, Garrick and {} not yet named"
    settled(book, *OPENING, ("She had five hands.", fact("Marigold", "trait", crew.format("two"), "crew")))
    named = ("Rusk was the boy.", fact("Marigold", "trait", crew.format("Rusk, with one"), "crew"))
    passed = ("Orla tried the key.", use("Orla", "handles", "brass key"))
    found = check(book, ("Bram sat down.", use("Bram")), *[(f"Rain, {n}.",) for n in range(20)], named, passed)
    assert [(f.rule, f.severity) for f in found] == [("fixed-trait", "MINOR"), ("lacks-item", "MINOR")]


def test_a_date_that_a_chapter_looks_ahead_to_does_not_block_it(book):
    ahead, today = fact("story", "time", "4", "Friday"), fact("story", "time", "1", "Tuesday")
    assert [f.severity for f in check(book, ("He comes on Friday.", ahead), ("It was Tuesday.", today))] == ["MINOR"]


def test_a_chapter_is_held_against_itself(book):
    [finding] = check(book, ("Wenna fell dead.", fact("Wenna", "life", "dead")), ("Wenna poured tea.", use("Wenna")))
    assert (finding.against.chapter, finding.against.quote) == (1, "Wenna fell dead.")


def test_what_may_be_a_gap_in_the_record_blocks_only_where_state_is_required(book):
    line = ("The locket opened at last.", move("thread", "the locket", "paid"))
    assert [(f.rule, f.severity) for f in check(book, line)] == [("no-set-up", "MINOR")]
    assert [f.severity for f in check(book, line, strict=True)] == ["MAJOR"]


def test_an_overdue_debt_is_raised_until_it_is_paid(book):
    settled(book, *OPENING)
    settled(book, ("Nothing happened.",))
    [finding] = check(book, ("Nothing happened again.",))
    assert (finding.rule, finding.against.quote) == ("overdue", "Orla owed Bram ten crowns.")
    assert check(book, ("She paid him.", move("cost", "ten crowns", "settled"))) == []


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [("grey", "pale gray", True), ("male", "female", False), ("12", "twelve", True), ("十二", "十二万", False),
     ("sister", "half sister", False), ("左手", "右手", False), ("姐姐", "表姐", False)],
)  # fmt: skip
def test_values_agree_by_meaning(one, other, same):
    assert agree(one, other) is same


@pytest.mark.parametrize(
    ("name", "known", "slip"),
    [("陆清", "陆青", True), ("阿青", "陆青", False), ("Nessie", "Nessa", False),
     ("Mr Harkaway", "Edmund Harkaway", False), ("Edmund Harkway", "Edmund Harkaway", True)],
)  # fmt: skip
def test_a_slip_is_told_from_a_nickname(name, known, slip):
    assert is_misspelling(name, known) is slip


def test_a_contradiction_goes_back_to_the_editor_with_both_quotes(stages, endpoint):
    settled(stages.book, *OPENING)
    script_chapter(endpoint, ("Corin mended the net.", use("Corin")))
    stages.number = 2
    assert stages.write().waiting_for == "approval"
    [prompt] = endpoint.prompts("editor")
    assert "«Corin mended the net.»" in prompt and "«Old Corin drowned that night.»" in prompt
    assert "Corin mended the net." not in stages.text()


def test_a_dismissed_finding_does_not_return_in_a_later_chapter(stages, endpoint):
    settled(stages.book, *OPENING)
    stages.number = 2
    script_chapter(endpoint, ("Corin mended the net.", use("Corin")), reads=3)
    endpoint.script("editor", *[{"edits": [{"action": "insert_after", "paragraph": 3, "text": "It rained."}]}] * 2)
    assert stages.write().waiting_for == "finding"
    [finding] = stages.progress.blockers(stages.progress.current)
    stages.decide("resolve", "He is a ghost.", finding=finding.id, resolution="dismiss")
    assert stages.approve().outcome == "settled"
    assert "dead-acting" not in [f.rule for f in check(stages.book, ("Corin sang.", use("Corin")))]


def test_with_story_state_disabled_nothing_is_extracted_or_checked(stages, endpoint):
    settled(stages.book, *OPENING)
    change_json(stages.book, "canonloom.json", narrative_state={"mode": "disabled"})
    script_chapter(endpoint, ("Corin mended the net.", use("Corin")))
    stages.settle()
    assert "editor" not in endpoint.roles() and '"facts"' not in endpoint.prompts("archivist")[0]
    assert stages.book.settlement(2).delta.items == []


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_simulated_story_raises_what_was_planted_and_nothing_else(tmp_path, language):
    book, caught = make_book(tmp_path / "long", language), set()
    honest, planting = SimulatedModel(twins=1), SimulatedModel(plant=1)
    for number in range(1, 91):
        written, tampered = (simulated_chapter(model, language, number, 600) for model in (honest, planting))
        planted = honest.worlds[language].chapter(number).contradictions
        with story(book, start_of(number)) as state:
            clean, found = (
                check_continuity(delta, state, prose, language, strict=False) for prose, delta in (written, tampered)
            )
        assert [finding for finding in clean if finding.blocking] == []
        for rule, line in planted.items():
            if line.text(language) == tampered[0].paragraphs[1].text:
                assert (rule, line.text(language)) in [(f.rule, f.span.quote) for f in found]
                caught.add(rule)
        write_record(book, number, *simulated_chapter(SimulatedModel(), language, number, 600))
    assert len(caught) == 6
