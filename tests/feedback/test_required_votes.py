import shutil

import pytest

from inkgate.operations import choices, feedback, invitations, voting
from inkgate.operations.vote_warnings import vote_warning
from novel_store.rewrites.adoption import adopt_text
from novel_store.settlement.settle import settle
from schemas.errors import InkgateError
from tests.support.books import append_to, bring, replace_in
from tests.support.command import eventually
from tests.support.feedback import IDA, MEI, TOM, vote
from tests.support.temporal import history_of, labels, with_handle
from workers.engine import stop_engine
from workers.home import Home
from workers.processes import engine_is_up


def test_only_standing_votes_on_this_text_count_up_to_the_moment_of_settlement(book, stages):
    voting.require_votes(book, 2)
    assert "# How often a chapter" in book.text("inkgate.toml")
    assert stages.write().waiting_for == "votes"
    for person, choice in ((MEI, "for"), (MEI, "for"), (TOM, "against"), (IDA, "for")):
        vote(book, person, choice)
    feedback.revoke_guest(book, "Ida")
    for original in list(book.file("feedback/chapter-001").iterdir()):
        shutil.copy(original, original.with_name(f"vote-text-{original.stem[-12:][::-1]}.json"))
    with pytest.raises(InkgateError, match="has 1 of the 2 votes"):
        stages.approve()

    vote(book, TOM)
    assert stages.chapter.position().waiting_for == "approval"
    append_to(book, stages.chapter.text_path, "\nA gull cried.\n")
    assert (stages.run().waiting_for, stages.chapter.position().verdict.votes) == ("votes", 0)
    vote(book, MEI)
    vote(book, TOM)
    stages.record(choices.approve(stages.chapter, skip=[], edits=[], text_hash=None, why=""))
    vote(book, TOM, None)
    assert stages.run().waiting_for == "votes"
    with pytest.raises(InkgateError, match="has 1 of the 2 votes"):
        settle(stages.chapter)
    replace_in(book, "inkgate.toml", "votes = 2", "votes = two")
    assert stages.run().failed
    replace_in(book, "inkgate.toml", "votes = two", "votes = 1")
    assert stages.decide("resume").outcome == "settled"


def test_the_authors_own_text_is_not_held_and_a_models_rewrite_of_it_is(book, stages):
    voting.require_votes(book, 1)
    bring(book, "Orla cast off at dawn. " * 40)
    append_to(book, "manuscript/chapter-001.md", "\nA bell rang.\n")
    adopt_text(book, 1, "author", "")
    assert stages.decide("adopt").waiting_for == "approval"
    assert stages.approve().outcome == stages.decide("restore").outcome == "settled"
    assert stages.decide("retry", stage="options").waiting_for == "selection"
    assert stages.decide("select", options=["a"]).waiting_for == "votes"


def test_the_author_is_warned_of_votes_that_cannot_come(book, stages, bare):
    stages.write()
    home = Home.current()
    invitations.invite(home, book, "Mei", chapters="1")
    invitations.invite(home, book, "Tom")
    assert "than it has guests who can see it (1)" in bare("votes", "--require", 2).out
    vote(book, MEI)
    for command in (["show", 1], ["status"], ["comments", 1]):
        said = bare(*command).out
        assert "In favour: 1 (Mei); Against: 0" in said and "guests who can see it (1)" in said
    invitations.share(home, book, ["Tom"], "1")
    assert vote_warning(home, book) is None and "who can see" not in bare("status").out
    assert bare.open()["votes"]["counts"] == {"for": 1, "against": 0}


def test_a_batch_writes_ahead_and_settles_as_the_votes_come_in(alone, book):
    def cast(number):
        vote(book, MEI, number=number)
        voting.tell_workflows(book, number)

    async def forge(_, handle):
        for payload in ([], [{"votes": 9, "by": "Mei"}], ["for", 3]):
            await handle.signal("vote", args=payload)
        await handle.signal("decide", {"kind": "approve", "standing": "batch"})

    alone("votes", "--require", 1)
    assert "Waiting for votes in favour: 0 of 1." in alone("batch", "--chapters", 3, "--approve-clean").out
    status = alone("status", "--json").json
    assert [each["waiting_for"] for each in (status["batch"], *status["open"])] == ["votes"] * 4
    assert "0 of the 1 votes" in alone("approve", "1-3", code=1).err
    with_handle(book, forge)
    eventually(lambda: "record decision" in labels(history_of(book))[-4:])
    assert not book.settled()

    cast(1)
    eventually(lambda: book.is_settled(1))
    history = history_of(book)
    assert any(label.startswith("0 of 1 → Waiting for votes in favour") for label in labels(history))
    assert [e.workflow_execution_signaled_event_attributes.signal_name for e in history.events].count("vote") == 4

    stop_engine(home := Home.current())
    shutil.rmtree(home.state)
    cast(2)
    assert not engine_is_up(home, book.root)
    alone("continue")
    assert book.settled() == [1, 2]
    alone("votes", "--require", 0)
    eventually(lambda: book.is_settled(3))
