import pytest

from novel_store.book.folder import Book
from novel_store.rewrites.dependence import outdated
from novel_store.story.index import discard_index, story
from novel_store.upkeep.health import diagnose
from schemas.errors import InkgateError
from tests.support.books import append_to, replace_in, snapshot
from tests.support.story import OPENING, answer_for, fact, move, script_chapter, settled, use

LOCKET = ("A locket lay under the boards.", move("thread", "the locket", "planted"))
SCAR = ("A white scar crossed her wrist.", fact("Orla", "trait", "white", "scar"))
PAID = ("The locket opened at last.", move("thread", "the locket", "paid"))


@pytest.fixture
def past(stages, endpoint):
    """Chapter 2 plants a thread, which chapter 5 pays off, and a scar, which chapter 4 mentions."""
    settled(stages.book, *OPENING[:-1])
    script_chapter(endpoint, LOCKET, SCAR)
    stages.settle()
    settled(stages.book, ("Bram rowed.", use("Bram")))
    settled(stages.book, ("The scar showed white in the lamplight.",))
    settled(stages.book, PAID)
    return stages


def rewrite(stages, endpoint, *lines):
    script_chapter(endpoint, *lines)
    assert stages.decide("retry", stage="S0").waiting_for == "approval"


def reached(bare, number=2):
    reach = bare("impact", number, "--json").json
    return reach["change"], [(f["chapter"], f["quote"], f["against"]["quote"]) for f in reach["findings"]]


def test_a_rewrite_sees_only_the_state_before_it_and_changes_nothing_until_approved(bare, past, endpoint):
    before = {path: data for path, data in snapshot(past.book).items() if path.startswith(("manuscript/", "canon/"))}
    rewrite(past, endpoint, SCAR)
    assert "locket" not in endpoint.prompts("writer")[-1] and "Bram rowed" not in endpoint.prompts("writer")[-1]
    assert {path: snapshot(past.book)[path] for path in before} == before
    past.decide("restore")
    assert bare("status", "--json").json["open"] == [] and "locket" in past.book.text("manuscript/chapter-002.md")


def test_a_thread_that_is_no_longer_planted_reaches_its_pay_off_with_both_quotes(bare, past, endpoint):
    book, both = past.book, (5, PAID[0], LOCKET[0])
    assert reached(bare) == ("none", [(4, "The scar showed white in the lamplight.", SCAR[0]), both])
    rewrite(past, endpoint, SCAR)
    assert reached(bare) == ("proposed", [both])
    assert past.approve().outcome == "settled"
    assert reached(bare) == ("settled", [both])
    assert book.settled() == [1, 2, 3, 4, 5] and "locket" not in book.text("manuscript/chapter-002.md")
    assert bare("status", "--json").json["next"] == "inkgate resolve 5 I1 --fix"
    assert [hit["chapter"] for hit in bare("search", "locket", "--json").json["passages"]] == [5]
    bare("resolve", 5, "I1", "--accept", "--why", "It can come from nowhere.")
    assert bare("status", "--json").json["affected"] == []


def test_a_death_that_is_taken_back_reaches_those_who_mourn(bare, past):
    settled(past.book, ("Orla lit a candle for Corin.", use("Orla")))
    replace_in(past.book, "manuscript/chapter-001.md", "Old Corin drowned that night.", "Nobody came to harm.")
    assert (6, "Orla lit a candle for Corin.", "Old Corin drowned that night.") in reached(bare, 1)[1]


def test_restore_brings_back_the_text_the_state_and_the_cards(bare, past, endpoint):
    def state():
        with story(past.book) as now:
            return [row._replace(id=0) for row in now.ever("1")]

    book = past.book
    text, rows = book.text("manuscript/chapter-002.md"), state()
    rewrite(past, endpoint, ("Wenna had a red scar.", fact("Wenna", "trait", "red", "scar")))
    past.approve()
    assert book.has("canon/entities/wenna.md") and "scar: white" not in book.text("canon/entities/orla-finn.md")
    assert past.decide("restore").outcome == "settled"
    assert (book.text("manuscript/chapter-002.md"), state()) == (text, rows)
    assert not book.has("canon/entities/wenna.md") and "scar: white" in book.text("canon/entities/orla-finn.md")
    assert bare("status", "--json").json["affected"] == []
    discard_index(book)
    assert state() == rows
    past.decide("restore")
    assert "Wenna had a red scar." in book.text("manuscript/chapter-002.md")


def test_fixing_a_finding_revises_the_later_chapter(inkgate, past, endpoint):
    rewrite(past, endpoint, SCAR)
    past.approve()
    replace_in(past.book, "intent/author-setup.json", '"min_cjk": 120', '"min_cjk": 0')
    assert inkgate("resolve", 5, "I1", "--fix", "--json").json["next"] == "inkgate approve 5"
    assert f"«{PAID[0]}» Chapter 2 no longer has" in endpoint.prompts("editor")[0]
    assert inkgate("approve", 5, "--json").json["affected"] == []


def test_sync_adopts_a_hand_edited_chapter_and_proposes_its_new_delta(inkgate, past, endpoint):
    book, path, red = past.book, "manuscript/chapter-002.md", "A red scar crossed her other wrist."
    replace_in(book, path, SCAR[0], red)
    edited, calls = book.text(path), len(endpoint.exchanges)
    assert reached(inkgate) == ("edited", [(4, "The scar showed white in the lamplight.", SCAR[0])])
    assert "has not been taken in" in inkgate("retry", "S0", 2, code=1).err

    # The archivist words the untouched thread differently this time, which must not count as a change.
    reread = [(LOCKET[0], move("thread", "a locket", "planted")), (red, fact("Orla", "trait", "red", "scar"))]
    endpoint.script("archivist", answer_for(reread, first=2))
    assert inkgate("sync", "--json").json["next"] == "inkgate approve 2"
    assert endpoint.roles()[calls:] == ["archivist"] and book.settlement(2).origin == "adopted"
    [finding] = inkgate("approve", 2, "--json").json["affected"]
    assert (finding["chapter"], finding["now"], book.text(path)) == (4, "Orla · trait(scar): red", edited)


def test_a_typo_in_the_manuscript_is_taken_in_with_no_model(bare, stages):
    stages.settle(2)
    replace_in(stages.book, "manuscript/chapter-001.md", "This was day 1.", "This was dya 1.")
    assert bare("sync", "--json").json["chapters"] == [1]
    assert diagnose(stages.book) == [] and len(bare("search", "dya", "--json").json["passages"]) == 1


def test_a_manuscript_that_is_edited_during_a_rewrite_is_not_overwritten(past, endpoint):
    rewrite(past, endpoint, SCAR)
    append_to(past.book, "manuscript/chapter-002.md", "\nMine.\n")
    with pytest.raises(InkgateError, match="has not been taken in"):
        past.approve()


def test_a_waiting_chapter_depends_on_what_it_uses_and_on_nothing_else(bare, stages, endpoint):
    for lines in ([LOCKET, SCAR], [("Bram rowed.", use("Bram"))], [PAID]):
        script_chapter(endpoint, *lines)
    stages.write_ahead(1, 2, 3)
    assert bare("approve", 1, "--skip", "f1", "--dry-run", "--json").json["rechecks"] == {}
    [(number, why)] = bare("approve", 1, "--skip", "l1", "--dry-run", "--json").json["rechecks"].items()
    assert number == "3" and all(part in why for part in (LOCKET[0], PAID[0], "tokens"))

    for stages.number, skip in ((1, ["l1"]), (2, [])):
        stages.approve(skip=skip)
    stages.number = 3
    with pytest.raises(InkgateError, match="relies on what has changed in chapter 1"):
        stages.approve()
    stages.decide("review")
    assert outdated(stages.chapter) == [] and stages.approve().outcome == "settled"


def test_a_missing_summary_is_found_and_rebuilt_before_the_next_chapter(stages, endpoint):
    stages.settle(2)
    replace_in(stages.book, "inkgate.toml", "window = 32000", "window = 0")  # Or the text stands in for the summary.
    replace_in(stages.book, "memory/deltas/chapter-001.json", stages.book.settlement(1).delta.summary, "")
    stages.book = Book(stages.book.root)
    stages.settle()
    assert "Orla notes that This was day 1." in endpoint.prompts("planner")[2].partition("</story>")[0]


def test_a_chapter_number_in_the_prose_is_only_prose(stages, endpoint):
    script_chapter(endpoint, ("She had read as far as chapter 80, or 第八十章.",))
    stages.settle()
    assert stages.book.next_chapter() == 2
