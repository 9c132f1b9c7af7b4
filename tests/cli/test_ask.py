"""Asking a question through the engine: from the command line, and over MCP."""

import asyncio

from mcp import Client
from temporalio.client import Client as Temporal

from evals.sim.asked import Asked
from inkgate.mcp.server import make_server
from novel_store.book.questions import readable_questions
from novel_store.calls.spending import spent_by
from novel_store.upkeep.health import diagnose
from tests.support.books import append_to
from tests.support.command import eventually
from tests.support.endpoint import Held
from tests.support.story import OPENING, settled
from workers.identity import workflow_id
from workers.processes import live_server

QUESTION = "Who carried the brass key?"


def test_a_question_is_answered_beside_a_batch_and_is_no_part_of_it(inkgate, endpoint, book, shared_home):
    settled(book, *OPENING)
    endpoint.script("writer", held := Held())
    inkgate("batch", "--chapters", 1, "--detach")
    eventually(lambda: held.exchange, 90)
    before = inkgate("status", "--json").json["open"], spent_by(book, "batch")
    endpoint.script("searcher", "No JSON.")
    answered = inkgate("ask", QUESTION, "--json").json
    assert "Bram carried the brass key." in answered["statements"][0]["quotes"][0]["quote"]
    assert inkgate("status", "--json").json["open"] == before[0]
    assert [name for name, spend in spent_by(book, "batch").items() if spend != before[1].get(name)] == [None]
    assert "Chapter 1, paragraph" in inkgate("ask", QUESTION).out
    assert inkgate("cost", "--json").json["questions"]["calls"] == 3
    assert len(inkgate("calls", answered["id"], "--json").json["calls"]) == 3
    inkgate("cancel")
    held.released.set()
    assert not [problem for problem in diagnose(book) if "question" in str(problem)]

    async def history():
        client = await Temporal.connect(live_server(shared_home).address)
        events = (await client.get_workflow_handle(workflow_id(book, answered["id"])).fetch_history()).events
        return b"".join(event.SerializeToString() for event in events)

    assert answered["id"].encode() in (recorded := asyncio.run(history()))
    assert b"brass key" not in recorded

    settings = book.text("inkgate.toml").partition("[spending]")[0]
    book.file("inkgate.toml").write_text(settings)
    append_to(book, "inkgate.toml", "\n[spending]\nbook_tokens = 1000\n")
    assert "spending.book_tokens" in inkgate("ask", "Who drowned?", code=1).err
    assert endpoint.roles().count("searcher") == 2


def test_an_agent_answers_by_its_two_tasks(inkgate, endpoint, book, monkeypatch, tmp_path):
    def reply(task):
        return endpoint.model.answer(Asked("", task))

    monkeypatch.setenv("INKGATE_MODEL", "agent")
    settled(book, *OPENING)
    at_rest, now = inkgate("status", "--json").json, inkgate("ask", QUESTION, "--json").json
    assert (now["state"], inkgate("status", "--json").json) == ("waiting", at_rest)
    for __ in range(2):
        (tmp_path / "reply").write_text(reply(book.text(now["tasks"][0])))
        now = inkgate("submit", now["tasks"][0], tmp_path / "reply", "--json").json
    assert (now["state"], now["tasks"]) == ("answered", [])

    async def over_mcp():
        async with Client(make_server(book.root)) as client:
            now = (await client.call_tool("ask", {"question": QUESTION, "at": 1})).structured_content
            for __ in range(2):
                [task] = now["tasks"]
                handed = {"task": task["task"], "answer": reply(task["text"])}
                now = (await client.call_tool("submit_answer", handed)).structured_content
            return now

    assert "Bram carried the brass key." in asyncio.run(over_mcp())["statements"][0]["quotes"][0]["quote"]
    inkgate("ask", "--forget", inkgate("ask", "Who drowned?", "--json").json["id"])
    assert len(inkgate("ask", "--json").json["questions"]) == 2
    assert not book.names("tasks/agent") and not endpoint.exchanges


def test_a_question_that_cannot_be_put_is_refused_before_anything_is_kept(bare, book):
    settled(book, *OPENING)
    for arguments, said in [
        (["why " * 251], "the limit is 1,000"),
        ([" ? "], "Type a question"),
        ([QUESTION, "--at", 2], "not settled"),
        ([QUESTION, "--as", "Zed"], "Nothing in the story is called Zed"),
        (["--forget", "../inkgate"], "No such question"),
        ([QUESTION], "model"),
    ]:
        assert said in bare("ask", *arguments, code=1).err
    assert not readable_questions(book)
