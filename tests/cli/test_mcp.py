"""What a coding agent gets: the MCP server, and the files that tell it how to work."""

import asyncio
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from typer.main import get_command

from evals.sim.asked import Asked
from inkgate.cli.program import program
from inkgate.mcp.server import make_server
from inkgate.operations.shown import last_shown
from novel_store.settlement.open_chapters import load_chapter
from novel_store.upkeep.health import diagnose
from tests.support.books import make_book, snapshot
from tests.support.story import OPENING, settled

TASK = "chapter-001.S1-1-writer-1-0123456789ab"


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


@pytest.fixture
def waiting(inkgate, monkeypatch):
    monkeypatch.setenv("INKGATE_MODEL", "agent")
    inkgate("work", "--auto")


async def test_a_client_takes_a_chapter_as_far_as_the_authors_approval(waiting, book, endpoint):
    environment = dict(os.environ) | {"PYTHONPATH": str(Path(__file__).parents[2])}
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "inkgate", "mcp"], cwd=book.root, env=environment
    )
    strays = []

    async def on_message(message):
        strays.extend([message] if isinstance(message, Exception) else [])

    async with Client(server, message_handler=on_message) as client:
        [first] = (await call(client, "open_tasks"))["tasks"]
        now = await call(client, "submit_answer", task=first["task"], answer="Not\0 JSON.")
        [again] = now["tasks"]
        assert (again["job"], again["number"]) == ("planner", 2)
        assert "holds no JSON object" in (await call(client, "read_task", task=again["task"]))["text"]
        assert "No task called" in await refusal(client, "submit_answer", task=first["task"], answer="{}")
        jobs = []
        while now["tasks"]:
            task = now["tasks"][0]
            answer = endpoint.model.answer(Asked("", (await call(client, "read_task", task=task["task"]))["text"]))
            answer = json.loads(answer) if task["job"] == "auditor" else answer
            now = await call(client, "submit_answer", task=task["task"], answer=answer)
            jobs.append(task["job"])
        assert jobs == ["planner", "writer", "archivist", "auditor", "reviewer"]
        assert (now["running"], now["next"]) == (False, "inkgate approve 1")
        assert (await call(client, "read_chapter", chapter=1))["prose"] == book.text("drafts/chapter-001.revised.md")
    assert not strays, "standard output held something other than the protocol"
    assert not book.settled() and not endpoint.exchanges and not last_shown(load_chapter(book, 1))


async def test_every_tool_but_one_only_reads(book):
    settled(book, *OPENING)
    before = snapshot(book)
    asked = {
        "status": ({}, '"settled": 1'),
        "read_chapter": ({"chapter": 1}, "kept the ferry"),
        "ledger": ({"which": "cost"}, "ten crowns"),
        "who_knows": ({"about": "Bram"}, "Idris cut the rope"),
        "state": ({"name": "Orla"}, "grey"),
        "why": ({"words": ["Orla", "eyes"]}, "Her eyes were grey."),
        "search": ({"words": ["drowned"]}, "Old Corin"),
        "graph": ({"name": "Orla", "to": "brass key"}, "holder"),
        "context": ({"chapter": 2}, "ten crowns"),
        "impact": ({"chapter": 1}, "retry S0 1"),
        "outline": ({}, '"stretches": []'),
        "voice": ({}, '"state": "none"'),
        "lessons": ({}, '"in_force": []'),
        "preview_rename": ({"old": "Bram", "new": "Osk"}, '"done": false'),
        "preview_move": ({"kind": "insert", "chapter": 1}, '"ten crowns": [2, 3]'),
        "preview_notes": ({}, '"changes": []'),
        "open_tasks": ({}, '"tasks": []'),
    }
    async with Client(make_server(book.root)) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert set(tools) == {*asked, "read_task", "submit_answer", "ask"}
        assert [name for name, tool in tools.items() if not tool.annotations.read_only_hint] == ["submit_answer", "ask"]
        assert all(tool.description and "book" not in tool.input_schema["properties"] for tool in tools.values())
        for name, (arguments, expected) in asked.items():
            assert expected in json.dumps(await call(client, name, **arguments)), name
        whole, page = await call(client, "state"), await call(client, "state", limit=2, skip=1)
        assert (page["facts"], page["more"], whole["more"]) == (whole["facts"][1:3], True, False)
        assert (await call(client, "state", at=0))["facts"] == []
    assert snapshot(book) == before


async def test_errors_name_the_cause_in_the_books_language(tmp_path):
    async with Client(make_server(None)) as client:
        assert "There is no book" in await refusal(client, "status")
    book = make_book(tmp_path / "书", "zh-CN")
    (book.root / "tasks/agent").mkdir()
    (book.root / f"tasks/agent/{TASK}.md").write_text("写。", encoding="utf-8")
    before = snapshot(book)
    async with Client(make_server(book.root)) as client:
        assert await refusal(client, "state", name="青禾") == "故事里没有叫 青禾 的人或物。\n下一步：inkgate state"
        assert "chapter" in await refusal(client, "read_chapter", chapter=0)
        assert "approve" in await refusal(client, "approve", chapter=1)
        for name in ("../../inkgate.toml", "tasks/current.md"):
            assert "没有名为" in await refusal(client, "read_task", task=name)
            assert "没有名为" in await refusal(client, "submit_answer", task=name, answer="x")
        assert "答案是空的" in await refusal(client, "submit_answer", task=TASK, answer=" ")
    assert snapshot(book) == before


async def test_a_fault_of_the_disk_is_worded_as_the_command_line_words_it(tmp_path):
    book = make_book(tmp_path / "b", "zh-CN")
    shutil.rmtree(book.root / ".inkgate")
    (book.root / ".inkgate").touch()
    async with Client(make_server(book.root)) as client:
        said = await refusal(client, "status")
    assert ".inkgate" in said and "请处理后重试" in said and "Errno" not in said


async def test_an_answer_is_kept_when_the_work_cannot_go_on(stages, book):
    stages.config.models = {"default": "agent"}
    await asyncio.to_thread(stages.write)
    async with Client(make_server(book.root)) as client:
        [task] = (await call(client, "open_tasks"))["tasks"]
        message = await refusal(client, "submit_answer", task=task["task"], answer="mine")
    assert "The answer is stored" in message and "No model is set" in message
    assert b"mine" in snapshot(book).values()


@pytest.mark.parametrize(("language", "phrase"), [("en", "fresh context"), ("zh-CN", "全新的上下文")])
def test_a_new_book_tells_agents_how_to_work_and_keeps_the_authors_own_file(tmp_path, language, phrase):
    (tmp_path / "new").mkdir()
    (tmp_path / "new/CLAUDE.md").write_text("mine")
    book = make_book(tmp_path / "new", language)
    assert phrase in book.text("AGENTS.md") and book.text("CLAUDE.md") == "mine"
    named = set(re.findall(r"`(?:inkgate )?([a-z][a-z-]+)[` ]", book.text("AGENTS.md"))) - {"agent", "default"}
    assert {"submit", "approve", "mcp"} <= named <= set(get_command(program()).commands)
    (book.root / "AGENTS.md").unlink()
    assert diagnose(book) == []
