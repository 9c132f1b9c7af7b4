import pytest

from inkgate.operations import bookwide, feedback, new_feedback
from schemas.bookwide import Renaming
from schemas.feedback import NewComment, Person
from tests.support.books import append_to, bring, snapshot
from tests.support.bookwide import assert_sound
from tests.support.feedback import IDA, MEI, comment, seen_by, vote

ORLA = Person(name="Orla", role="reader")


@pytest.fixture
def book(book):
    bring(book, "Orla cast off at dawn.", "Bram slept under a coat.", "Orla rang the bell. Then Orla rang it again.")
    comment(book, ORLA, "Orla", "Orla is me!", number=3, nth=1)
    comment(book, IDA, "rang the bell", "See chapter-003.", number=3, suggestion="rang Orla's bell")
    comment(book, MEI, "coat", number=2)
    vote(book, ORLA, number=3)
    book.file("feedback/chapter-003/comment-0123456789ab.json").write_bytes(b"\xff{")
    return book


def standing(book, number):
    said = seen_by(book, number=number)
    threads = [(t.fate, t.passage.before[-5:], t.quote, t.suggestion, t.remarks[0].words) for t in said.threads]
    return threads, said.votes.voters["for"], len(said.damaged)


def own_files(book):
    return {path: raw for path, raw in snapshot(book).items() if path.startswith("feedback/") and "/texts/" not in path}


@pytest.mark.parametrize("meanwhile", [False, True])
def test_a_rename_moves_the_passage_and_the_suggestion_and_not_the_guests_words(book, meanwhile):
    append_to(book, "manuscript/chapter-002.md", "\nOrla let him sleep.\n")
    comment(book, MEI, "Orla", number=2)  # On a text that is not in the archive.
    before = standing(book, 2), standing(book, 3)
    bookwide.rename(book, Renaming(old="Orla", new="Wilhelmina"), apply=True)
    assert standing(book, 3) == (
        [
            ("same", "mina ", "rang the bell", "rang Wilhelmina's bell", "See chapter-003."),
            ("same", "Then ", "Wilhelmina", None, "Orla is me!"),
        ],
        ["Orla"],
        1,
    )
    assert [thread[2] for thread in standing(book, 2)[0]] == ["coat", "Wilhelmina"]
    if meanwhile:
        comment(book, MEI, "Wilhelmina")
    assert bookwide.undo(book, apply=True).exact != meanwhile
    assert (standing(book, 2), standing(book, 3)) == before
    assert [(t.fate, t.quote) for t in seen_by(book).threads] == [("same", "Orla")] * meanwhile


def test_a_comment_does_not_keep_the_author_from_undoing_a_merge(book):
    before = standing(book, 3)
    bookwide.rename(book, Renaming(old="Orla", new="Bram", merge=True), apply=True)
    comment(book, MEI, "cast off at dawn")
    feedback.close(book, 3, IDA, seen_by(book, number=3).threads[0].id)
    assert bookwide.undo(book, apply=True).exact
    assert [(t.fate, t.passage.before) for t in seen_by(book).threads] == [("same", "Orla ")]
    after = seen_by(book, number=3)
    assert [(t.closed, t.passage.quote) for t in after.threads] == [("closed", "rang the bell"), (None, "Orla")]
    assert after.votes.voters["for"] == before[1]


@pytest.mark.parametrize("meanwhile", [False, True])
def test_they_move_with_their_chapter_and_come_back_with_it(book, meanwhile):
    second, third, files = standing(book, 2), standing(book, 3), own_files(book)
    bookwide.insert(book, 2, apply=True)
    assert [standing(book, number) for number in (2, 3, 4)] == [([], [], 0), second, third]
    bookwide.remove(book, 3, apply=True)
    assert (standing(book, 3), seen_by(book, number=4).threads) == (third, [])
    assert [(new.chapter, new.comments, new.votes) for new in new_feedback.news(book, 9)[0]] == [(3, 2, 1)]
    added = comment(book, MEI, "dawn") if meanwhile else "none"
    for __ in range(2):
        bookwide.undo(book, apply=True)
    assert (standing(book, 2), standing(book, 3)) == (second, third)
    assert {path: raw for path, raw in own_files(book).items() if added.encode() not in raw} == files
    book.file("feedback/chapter-003/comment-0123456789ab.json").unlink()
    assert_sound(book)


def test_votes_between_options_outlast_a_new_number(book, stages):
    stages.number = 4
    stages.decide("work")
    vote(book, IDA, "b", number=4, on="options")
    feedback.comment(
        book, 4, IDA, NewComment(seen=seen_by(book, number=4).option_votes.seen, option="a", words="Flat.")
    )
    bookwide.remove(book, 1, apply=True)
    said = seen_by(book, number=3)
    assert (said.option_votes.voters["b"], said.threads[0].fate) == (["Ida"], "same")
    assert (seen_by(book, MEI, 3).threads, seen_by(book, MEI, 3).option_votes) == ([], None)
