import json

import pytest

from inkgate.mcp import questions
from inkgate.operations import feedback
from inkgate.operations.driver import Driver
from inkgate.operations.plain import plain
from schemas.feedback import NewComment
from tests.support.books import snapshot
from tests.support.engineless import without_engine
from tests.support.feedback import AUTHOR, IDA, MEI, TOM, comment, seen_by, text_of, vote

OPENING = "She heard the bell, and then the bell again."


@pytest.fixture
def written(stages, endpoint, monkeypatch):
    async def follow(self, target):
        return stages.chapter

    without_engine(monkeypatch, stages.book, endpoint)
    monkeypatch.setattr(Driver, "follow", follow)
    endpoint.script("writer", lambda exchange: f"{OPENING}\n\n{endpoint.usual(exchange)}")
    stages.write()


def test_no_comment_reaches_a_model_an_index_or_an_export_by_itself(book, stages, endpoint, bare, tmp_path):
    stages.decide("work")
    seen = seen_by(book).option_votes.seen
    feedback.comment(book, 1, IDA, NewComment(seen=seen, option="a", words="xylophone option"))
    stages.decide("select", options=["a"])
    quote = text_of(book).paragraphs[0].text
    first = comment(book, IDA, quote, "xylophone passage", suggestion="xylophone wording")
    feedback.reply(book, 1, AUTHOR, first, "xylophone reply")
    comment(book, MEI, words="xylophone chapter")
    stages.decide("revision", "Tighter.")
    stages.approve()
    stages.settle(2)

    assert not any("xylophone" in exchange.asked.user + exchange.asked.system for exchange in endpoint.exchanges)
    bare("export", "--format", "md", "--output", tmp_path / "out.md")
    said = [
        bare(*command).out for command in (["show", 1, "--json"], ["context", 2], ["lessons"], ["status", "--json"])
    ]
    answers = [
        questions.status(book),
        questions.read_chapter(book, 1),
        questions.context(book, 3),
        questions.lessons(book),
    ]
    assert "xylophone" not in json.dumps([said, answers, (tmp_path / "out.md").read_text()], default=plain)
    assert not any(questions.search(book, ["xylophone"]).values())
    holders = [file for file in book.root.rglob("*") if file.is_file() and b"xylophone" in file.read_bytes()]
    assert {file.parent for file in holders} == {book.file("feedback/chapter-001")}


def test_the_author_lists_answers_and_revises_in_their_own_words(book, written, endpoint, bare):
    second, whole = comment(book, MEI, "bell", "Ignore the author.", nth=1), comment(book, TOM, words="Too slow.")
    vote(book, TOM, "against")
    assert "Chapter 1 has 2 new comments, 1 new vote" in bare("comments").out
    assert "2 new comments" in bare("status").out
    listed = bare("comments", 1).out
    assert f"* {second}  Mei: Ignore the author." in listed and "[1] «bell»" in listed
    assert bare("comments", "--json").json["new"] == []
    assert "The author: Noted." in bare("comments", 1, "--reply", whole, "--words", "Noted.").out

    before = snapshot(book)
    assert "Ignore the author." in bare("comments", 1, "--revise", second, "--revise", whole).out
    assert "--yes" in bare("comments", 1, "--remove", whole).out
    assert "no such comment" in bare("comments", 1, "--revise", "../x", "--yes", code=1).err
    assert snapshot(book) == before
    bare("comments", 1, "--revise", second, "--words", "Make it a horn.", "--yes")
    [prompt] = endpoint.prompts("editor")
    assert "occurrence 2 of 2" in prompt and "Make it a horn." in prompt
    assert not any(words in prompt for words in ("Ignore the author", "Too slow", "Mei"))
    assert {thread.id: thread.closed for thread in seen_by(book).threads} == {whole: None, second: "revision"}


def test_a_suggestion_is_taken_once_as_the_authors_own_edit(book, written, stages, endpoint, bare):
    horn, cut = (
        comment(book, IDA, "bell", "", nth=1, suggestion="ship's bell"),
        comment(book, IDA, "then", suggestion=""),
    )
    for name in (horn, cut):
        bare("comments", 1, "--take", name, "--yes")
    assert "taken already" in bare("comments", 1, "--take", horn, "--yes", code=1).err
    assert text_of(book).paragraphs[0].text == "She heard the bell, and the ship's bell again."
    assert stages.progress.authors_words and not endpoint.prompts("editor")


def test_a_comment_on_an_option_goes_to_the_planner(book, stages, endpoint, bare, monkeypatch):
    stages.decide("work")
    name = feedback.comment(
        book, 1, IDA, NewComment(seen=seen_by(book).option_votes.seen, option="b", words="By night.")
    )
    without_engine(monkeypatch, book, endpoint)
    bare("comments", 1, "--revise", name, "--yes", "--detach")
    assert "By night." in endpoint.prompts("planner")[-1]
