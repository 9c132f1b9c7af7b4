"""After any edit, a chapter's text, its state and its findings still agree, and the author's decisions hold."""

import pytest

from inkgate.operations.proposals import decide_proposals
from inkgate.operations.status import book_status
from novel_store.rewrites.dependence import outdated
from novel_store.settlement.broken_passages import open_findings, resolve_finding
from novel_store.story.index import story
from novel_store.story.recaps import summary_of
from novel_store.upkeep.health import diagnose
from tests.support.books import bring, replace_in
from tests.support.editing import canon, draft, edit, read_traits, sync
from tests.support.story import OPENING, answer_for, entity, fact, script_chapter, settled, use

CHILD, CLOAK, BOAT = "The child of Orla was male.", "The cloak of Orla was red.", "The boat of Bram was old."
FIRST = "manuscript/chapter-001.md"


@pytest.fixture
def written(stages, endpoint):
    read_traits(endpoint)
    draft(endpoint, f"{CHILD} {CLOAK}", f"{BOAT} It had a lantren.")
    stages.write()
    return stages


def values(book):
    return {key: value for (_, key), (value, _) in canon(book).items()}


def test_a_changed_word_leaves_canon_at_once_and_the_new_one_enters_on_approval(written):
    written.approve()
    edit(written, 1, "was male", "was female")
    assert values(written.book) == {"cloak": "red", "boat": "old"}
    written.approve()
    assert canon(written.book)["Orla", "child"] == ("female", "The child of Orla was female.")
    assert "was male" not in written.book.settlement(1).delta.summary


def test_a_misspelling_put_right_needs_no_model_and_moves_every_quote(written, endpoint):
    written.approve()
    calls = len(endpoint.exchanges)
    edit(written, 1, "lantren", "lantern")
    record = written.book.settlement(1)
    assert len(endpoint.exchanges) == calls and not record.unread and diagnose(written.book) == []
    assert {item.span.text_sha256 for item in record.delta.items} == {written.book.prose(FIRST).sha256}


def test_a_changed_word_in_a_waiting_chapter_makes_those_that_use_it_stale(written, endpoint):
    draft(endpoint, CHILD)
    written.write_ahead(2)
    written.number = 1
    replace_in(written.book, written.chapter.text_path, "was male", "was female")
    written.run()
    assert [item.value for item in written.progress.current.delta.items if item.key == "child"] == ["female"]
    written.number = 2
    assert "relies on what has changed in chapter 1" in outdated(written.chapter)[0].en


@pytest.mark.parametrize("approved", [False, True])
def test_restore_takes_back_an_edit_and_a_second_restore_brings_it_again(written, approved):
    written.approve()
    book, text, facts = written.book, written.book.text(FIRST), canon(written.book)
    edit(written, 1, "was male", "was female")
    if approved:
        written.approve()
    written.decide("restore")
    assert (book.text(FIRST), canon(book), diagnose(book), book_status(book).open) == (text, facts, [], [])
    written.decide("restore")
    assert "was female" in book.text(FIRST) and values(book).get("child") == ("female" if approved else None)
    assert book_status(book).edited == ([] if approved else [1])


def test_an_edit_whose_changes_are_turned_down_is_reported_until_they_are_approved(written):
    written.approve()
    edit(written, 1, "was male", "was female")
    written.decide("reject")
    assert [problem.path for problem in diagnose(written.book)] == [FIRST]
    assert book_status(written.book).next == "inkgate sync"
    sync(written)
    written.approve()
    assert values(written.book)["child"] == "female" and diagnose(written.book) == []


@pytest.mark.parametrize("again", ["edit", "review", "retry"])
def test_a_skip_an_edited_value_and_the_authors_summary_outlast_any_new_reading(written, again):
    written.approve(skip=["f3"], edits=["f2.value=crimson", "summary=My own words."])
    for old, new in (("was male", "was female"), ("It had a", "It lacked a")):
        if again == "edit":
            edit(written, 1, old, new)
        else:
            written.decide(again, stage="S4" if again == "retry" else None)
        written.approve()
        assert values(written.book) == {"child": "female" if again == "edit" else "male", "cloak": "crimson"}
        assert written.book.settlement(1).delta.summary == "My own words."


def test_a_change_that_was_confirmed_later_stays_until_its_sentence_goes(written):
    written.approve(skip=["f3"])
    decide_proposals(written.book, ["1.f3"])
    edit(written, 1, "was male", "was female")
    written.approve()
    assert values(written.book)["boat"] == "old"
    edit(written, 1, "was old", "was new")
    assert "boat" not in values(written.book)
    written.approve()
    assert values(written.book)["boat"] == "new"


def test_an_edit_of_an_imported_chapter_has_all_of_it_read(stages, endpoint):
    read_traits(endpoint)
    bring(stages.book, f"{CHILD}\n\n{BOAT}")
    edit(stages, 1, "was male", "was female")
    stages.approve()
    assert values(stages.book) == {"child": "female", "boat": "old"}


def test_a_revision_of_an_adopted_edit_passes_the_gates(written, endpoint):
    written.approve()
    edit(written, 1, "was male", "was female")
    written.decide("revision", "Slower, please.")
    written.approve()
    assert "Slower, please." in endpoint.prompts("editor")[0] and len(written.book.settlement(1).reviews) == 2


def test_a_fix_that_is_asked_for_in_an_adopted_edit_is_made(stages, endpoint):
    settled(stages.book, *OPENING[:-1])
    settled(stages.book, ("The tide turned.",), ("Bram rowed.", use("Bram")))
    endpoint.script("archivist", answer_for([("Corin rowed.", use("Corin"))], first=2))
    edit(stages, 2, "Bram rowed.", "Corin rowed.")
    stages.decide("resolve", "Corin is dead.", finding="F1", resolution="fix")
    assert "Corin is dead." in endpoint.prompts("editor")[0]


def recap(book, size):
    with story(book, recheck=True) as state:
        return summary_of(state, size, size)


def test_the_recaps_of_ten_and_a_hundred_chapters_follow_a_rewrite_and_its_restore(written, endpoint):
    written.approve()
    book = written.book
    for closing in (10, 100):
        bring(book, *(f"Day {number} passed." for number in range(book.next_chapter(), closing)))
        draft(endpoint, "Night fell.")
        written.settle()
    before = [recap(book, size) for size in (10, 100)]
    edit(written, 1, "was male", "was female")
    assert not any("was male" in recap(book, size) for size in (10, 100))
    written.approve()
    assert all("was female" in recap(book, size) and "was male" not in recap(book, size) for size in (10, 100))
    assert "Day 9 passed." in recap(book, 10)
    written.decide("restore")
    assert [recap(book, size) for size in (10, 100)] == before and all("was male" in told for told in before)


def test_a_recap_that_was_written_ahead_does_not_outlast_the_summary_that_it_retells(stages, endpoint):
    read_traits(endpoint)
    bring(stages.book, *(f"Day {number} passed." for number in range(1, 9)))
    draft(endpoint, CHILD)
    draft(endpoint, BOAT)
    stages.write_ahead(9, 10)
    stages.number = 9
    stages.approve(edits=["summary=Orla has a daughter."])
    stages.number = 10
    stages.approve()
    assert "Orla has a daughter." in recap(stages.book, 10) and "male" not in recap(stages.book, 10)


ROWS = "Wenna rowed the ferry over."


@pytest.fixture
def broken(stages, endpoint):
    """Chapter 3 waits, with Wenna rowing, and a rewrite of chapter 2 has drowned her."""
    settled(stages.book, *OPENING[:-1])
    script_chapter(endpoint, ("Wenna came to the quay.", entity("Wenna")))
    stages.settle()
    script_chapter(endpoint, (ROWS, use("Wenna")))
    stages.write_ahead(3)
    script_chapter(endpoint, ("Wenna drowned.", entity("Wenna"), fact("Wenna", "life", "dead")))
    stages.number = 2
    stages.decide("retry", stage="S0")
    stages.approve()
    stages.number = 3
    assert [finding.quote for finding in open_findings(stages.book)] == [ROWS]
    return stages


@pytest.mark.parametrize("reviewed", [False, True])
def test_a_waiting_chapter_settles_with_a_broken_passage_that_the_author_accepts(broken, endpoint, reviewed):
    resolve_finding(broken.book, 3, "I1", "accept", "author", "She is a ghost.")
    if reviewed:
        endpoint.script("archivist", answer_for([(ROWS, use("Wenna"))], first=2))
        broken.decide("review")
    assert broken.approve().outcome == "settled"
    assert ROWS in broken.book.text("manuscript/chapter-003.md")


def test_a_broken_passage_in_a_waiting_chapter_is_unlisted_once_the_author_mends_it(broken):
    replace_in(broken.book, broken.chapter.text_path, ROWS, "Bram rowed the ferry over.")
    assert open_findings(broken.book) == []
    broken.run()
    broken.approve()
    assert open_findings(broken.book) == []


def test_a_broken_passage_stays_listed_until_it_is_mended_and_comes_back_with_its_text(written, endpoint):
    written.approve()
    draft(endpoint, f"{CHILD} He had a lantren.", "Rain fell.")
    written.settle()
    edit(written, 1, "was male", "was female")
    written.approve()
    for old, new in (("lantren", "lantern"), ("Rain fell.", "Snow fell.")):
        edit(written, 2, old, new)
        assert [finding.chapter for finding in open_findings(written.book)] == [2]
    written.approve()
    edit(written, 2, "was male", "was female")
    assert open_findings(written.book) == []
    written.decide("restore")
    assert [finding.chapter for finding in open_findings(written.book)] == [2]
    written.number = 1
    for listed in ([], [2], []):
        written.decide("restore")
        assert [finding.chapter for finding in open_findings(written.book)] == listed


def test_restore_takes_back_an_edit_that_was_never_synced_and_keeps_it(inkgate, written):
    written.approve()
    text = written.book.text(FIRST)
    replace_in(written.book, FIRST, "was male", "was female")
    inkgate("restore", 1)
    assert (written.book.text(FIRST), values(written.book)["child"]) == (text, "male")
    assert inkgate("restore", 1, "--json").json["next"] == "inkgate sync" and "was female" in written.book.text(FIRST)
