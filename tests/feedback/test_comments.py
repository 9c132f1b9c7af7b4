from unittest.mock import Mock

import pytest

from inkgate.operations import feedback, threads
from schemas.errors import InkgateError
from schemas.feedback import LONGEST_COMMENT, MOST_A_MINUTE, NewComment, NewVote, Person
from schemas.selection import Extent
from tests.support.books import bring, replace_in, snapshot
from tests.support.feedback import AUTHOR, IDA, MEI, TOM, comment, seen_by, text_of, vote

TEXT = """The bell rang twice over the water, and Orla cast off from the quay.

She counted the fares in the dark. The bell rang again, far behind her now.

On the far bank a lantern swung, and nobody came down to take the rope."""
PATH = "manuscript/chapter-001.md"


@pytest.fixture
def book(book):
    bring(book, TEXT)
    return book


def said(book, person):
    return [[remark.words for remark in thread.remarks] for thread in seen_by(book, person).threads]


def test_a_comment_is_a_readable_file_under_a_name_that_is_only_text(book):
    before = snapshot(book)
    name = comment(book, Person(name="../../艾米/x", role="reader"), "bell", "Which \x1b[2Jbell?", nth=1)
    assert set(snapshot(book)) - set(before) == {
        f"feedback/chapter-001/comment-{name}.json",
        "feedback/unread/chapter-001.json",
    }
    stored = book.data(f"feedback/chapter-001/comment-{name}.json")
    assert stored["by"] == {"name": "../../艾米/x", "role": "reader"}
    assert (stored["words"], stored["text_sha256"]) == ("Which [2Jbell?", text_of(book).sha256)
    assert seen_by(book).threads[0].passage.first == 2


def test_a_comment_follows_hand_edits_and_says_when_its_words_are_gone(book):
    replace_in(book, PATH, "The bell rang twice", "Fog.\n\nThe bell rang twice")  # Not taken in, so not in the archive.
    comment(book, MEI, "bell", nth=1)
    comment(book, TOM, "a lantern swung")
    replace_in(book, PATH, "a lantern swung", "one lantern swung")
    replace_in(book, PATH, "The bell rang again, far behind her now.", "")
    gone, edited = seen_by(book).threads
    assert (gone.fate, gone.passage, gone.quote) == ("gone", None, "bell")
    assert (edited.fate, edited.passage.quote, edited.quote) == ("edited", "one lantern swung", "a lantern swung")
    assert len(seen_by(book, MEI).threads) == 2
    assert [thread.quote for thread in seen_by(book, Person(name="New", role="reader")).threads] == [
        "one lantern swung"
    ]


def test_a_reply_does_not_show_a_reader_words_that_they_never_saw(book):
    name = comment(book, TOM, "a lantern swung")
    replace_in(book, PATH, "a lantern swung", "one lantern swung")
    feedback.reply(book, 1, MEI, name, "Agreed.")
    assert [seen_by(book, each).threads[0].quote for each in (MEI, TOM)] == ["one lantern swung", "a lantern swung"]


def test_acting_on_one_comment_follows_no_other(book, monkeypatch):
    first, *__ = (comment(book, TOM, quote) for quote in ("bell", "fares", "rope"))
    monkeypatch.setattr(threads, "follow", follow := Mock(wraps=threads.follow))
    feedback.reply(book, 1, MEI, first, "Agreed.")
    assert follow.call_count == 1


def test_a_comment_sent_from_a_page_that_is_out_of_date_lands_on_what_was_selected(book):
    old = text_of(book)
    replace_in(book, PATH, "The bell rang twice", "Fog lay on the river.\n\nThe bell rang twice")
    passage = Extent(start=(at := old.text.index("fares")), end=at + 5)
    feedback.comment(book, 1, MEI, NewComment(seen=old.sha256, words="Why?", passage=passage))
    assert seen_by(book).threads[0].passage.quote == "fares"
    with pytest.raises(InkgateError, match="has changed"):
        feedback.comment(book, 1, MEI, NewComment(seen="0" * 64, words="Why?", passage=passage))


def test_each_role_sees_and_does_only_its_own(book):
    readers, editors = comment(book, MEI, "bell", "Loud."), comment(book, IDA, "rope", "He dies.", suggestion="line")
    feedback.reply(book, 1, AUTHOR, readers, "Meant to be.")
    assert said(book, TOM) == [["Loud.", "Meant to be."]]
    assert said(book, IDA) == said(book, AUTHOR) == [["Loud.", "Meant to be."], ["He dies."]]
    for refused in (
        lambda: feedback.reply(book, 1, TOM, editors, "Who?"),
        lambda: feedback.withdraw(book, 1, TOM, readers),
        lambda: feedback.withdraw(book, 1, IDA, readers),
        lambda: feedback.close(book, 1, TOM, readers),
        lambda: comment(book, TOM, "rope", suggestion="line"),
        lambda: comment(book, TOM, option="a"),
        lambda: vote(book, AUTHOR),
        lambda: vote(book, TOM, "maybe"),
    ):
        before = snapshot(book)
        with pytest.raises(InkgateError):
            refused()
        assert snapshot(book) == before


def test_withdrawing_erases_the_words_and_keeps_the_replies(book):
    first = comment(book, MEI, "bell", "Loud.")
    answer = feedback.reply(book, 1, TOM, first, "Agreed.")
    feedback.close(book, 1, MEI, first)
    assert seen_by(book).threads[0].closed == "closed"
    nested = feedback.reply(book, 1, TOM, answer, "Very.")
    feedback.withdraw(book, 1, MEI, first)
    assert (said(book, TOM), seen_by(book).threads[0].closed) == ([["", "Agreed.", "Very."]], None)
    assert not any(b"Loud." in content for content in snapshot(book).values())
    feedback.withdraw(book, 1, AUTHOR, answer)
    feedback.withdraw(book, 1, TOM, nested)
    assert not [path for path in snapshot(book) if path.startswith("feedback/")]


def test_a_person_has_one_vote_which_counts_for_the_text_that_they_saw(book):
    old = text_of(book)
    for person, choice in ((MEI, "against"), (Person(name="MEI ", role="editor"), "for"), (TOM, "for"), (IDA, "for")):
        vote(book, person, choice)
    vote(book, IDA, None)
    assert seen_by(book).votes.counts == {"for": 2, "against": 0}
    assert (seen_by(book, TOM).votes.mine, seen_by(book, TOM).votes.voters) == ("for", {})
    feedback.revoke_guest(book, "Tom")
    with pytest.raises(InkgateError, match="withdrawn"):
        vote(book, TOM)
    feedback.readmit_guest(book, "Tom")
    assert seen_by(book).votes.counts["for"] == 1
    replace_in(book, PATH, "twice", "once")
    assert (seen_by(book).votes.counts["for"], seen_by(book).votes.earlier) == (0, 1)
    with pytest.raises(InkgateError, match="has changed"):
        feedback.vote(book, 1, TOM, NewVote(seen=old.sha256, choice="for"))


def test_limits_of_size_count_and_rate(book, monkeypatch):
    for words, why in ((" \x00", "empty"), ("x" * (LONGEST_COMMENT + 1), "limit is 2,000")):
        with pytest.raises(InkgateError, match=why):
            comment(book, IDA, words=words)
    for __ in range(MOST_A_MINUTE):
        first = comment(book, MEI)
    with pytest.raises(InkgateError, match="in a minute"):
        vote(book, MEI)
    for name, most in (("MOST_REPLIES", 0), ("MOST_OF_ONE_GUEST", 0), ("MOST_OF_A_CHAPTER", MOST_A_MINUTE)):
        with monkeypatch.context() as patch, pytest.raises(InkgateError, match=f" {most} "):
            patch.setattr(f"novel_store.feedback.comments.{name}", most)
            feedback.reply(book, 1, TOM, first, "Yes.")


@pytest.mark.parametrize("damage", [b"", b"{", b"[]", b"\xff\xfe\x00", b'{"id": 3}', b"[" * 100_000], ids=len)
def test_a_damaged_file_holds_up_nothing_else(book, damage):
    first = comment(book, IDA, "bell")
    feedback.reply(book, 1, AUTHOR, first, "Kept.")
    vote(book, MEI)
    for file in book.file("feedback").rglob("*.json"):
        if b"Kept." not in file.read_bytes():
            file.write_bytes(damage)
    comment(book, TOM, "rope", "Good.")
    vote(book, TOM)
    assert said(book, AUTHOR) == [["Kept."], ["Good."]]
    assert (said(book, TOM), seen_by(book, TOM).damaged) == ([["Good."]], [])
    assert (len(seen_by(book).damaged), seen_by(book).votes.counts["for"]) == (2, 1)
