"""The chapter workflow on the real Temporal server, driven as an author drives it."""

import asyncio
import json
import subprocess
import sys
import threading
from pathlib import Path

from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from evals.sim.asked import Asked
from evals.sim.server import error
from manuscripts.prose import Prose
from novel_store.settlement.open_chapters import load_chapter
from tests.support.books import append_to, replace_in, snapshot
from tests.support.command import eventually
from tests.support.temporal import with_handle
from workers.identity import task_queue, workflow_id
from workers.worker import WORKFLOWS

MANUSCRIPT = "manuscript/chapter-001.md"


def replay(history):
    """In the sandbox, which the worker does without, so that a workflow that reads a clock or a file fails here."""
    sandbox = SandboxedWorkflowRunner(SandboxRestrictions.default.with_passthrough_modules("schemas", "pydantic_core"))
    replayer = Replayer(workflows=WORKFLOWS, data_converter=pydantic_data_converter, workflow_runner=sandbox)
    asyncio.run(replayer.replay_workflow(history))


def test_from_options_to_manuscript_with_no_prose_or_key_in_the_history(inkgate, book, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-never-to-be-seen")
    endpoint.plant("audit", "split")
    endpoint.script("auditor", error(504, "Gateway, key sk-never-to-be-seen"))
    assert inkgate("work", "--json").json["next"] == "inkgate select 1 a"
    assert inkgate("select", 1, "b", "--json").json["open"][0]["waiting_for"] == "split"
    assert endpoint.roles().count("archivist") == 2, "the 504 must repeat only the auditor's call"
    inkgate("resolve", 1, "F2", "--dismiss", "--why", "It is a joke.")
    shown = inkgate("show", 1, "--json").json
    inkgate("approve", 1, "--hash", "0" * 64, code=1)
    inkgate("approve", 1, "--dry-run")
    assert not book.has(MANUSCRIPT)
    assert inkgate("approve", 1, "--hash", shown["hash"][:12], "--json").json["settled"] == 1
    assert book.text(MANUSCRIPT) == shown["prose"]
    assert book.data(book.data("canonloom.json")["run_path"] + "/manifest.json")["metrics"]["retries"] == 1

    async def finished(_, handle):
        await handle.result()
        return await handle.fetch_history()

    history = with_handle(book, finished)
    replay(history)
    raw, log = b"".join(event.SerializeToString() for event in history.events), inkgate("engine", "logs").out
    assert not any(sentence.text.encode() in raw for sentence in Prose(shown["prose"]).sentences)
    assert b"sk-never" not in b"".join([raw, log.encode(), *snapshot(book).values()])
    call = next(line for line in map(json.loads, log.splitlines()) if line["event"] == "model call")
    assert (call["book"], call["chapter"], call["stage"], call["run"][-11:]) == ("book", 1, "options", "chapter-001")


def test_all_five_choices(inkgate, book, endpoint):
    inkgate("work")
    inkgate("defer", 1, "--why", "Tomorrow.")
    assert (inkgate.open()["cause"], len(endpoint.roles())) == ("deferred", 1)
    inkgate("reject", 1, "--why", "Too wet.")
    assert "Too wet." in endpoint.prompts("planner")[1]
    assert inkgate("merge", 1, "a", "3", "--why", "Both boats.", "--json").json["next"] == "inkgate select 1 d"
    assert endpoint.prompts("planner")[2].count("<option>") == 2
    assert inkgate("edit", 1, "--why", "Less rope.", "--json").json["next"] == "inkgate select 1 e"
    assert "a, b, c, d, e" in inkgate("select", 1, "z", code=1).err
    assert "objective" in inkgate("edit", 1, "e", "--set", "objective= ", code=1).err
    inkgate("edit", 1, "e", "--set", "exit_state=Orla is ashore.", "--set", "beats=She rows.|She lands.")
    assert "[beat-2] She lands." in endpoint.prompts("writer")[0]
    assert inkgate.open()["waiting_for"] == "approval"


def test_reworking_a_chapter(inkgate, book, endpoint, tmp_path):
    inkgate("work", "--auto")
    assert book.data("workspace/selections/chapter-001.json")["selection_status"] == "DELEGATED"
    inkgate("revision", 1, "--why", "More rain.")
    assert "More rain." in endpoint.prompts("editor")[0]
    append_to(book, inkgate.open()["text"], "\nIt rained.\n")
    assert "inkgate --root" in inkgate("approve", 1, code=1).err
    inkgate("review", 1)
    (tmp_path / "mine.txt").write_text(book.text(inkgate.open()["text"]) + "\nIt stopped.\n", encoding="utf-16")
    inkgate("edit", 1, "--file", tmp_path / "mine.txt")
    assert "It stopped." in endpoint.prompts("change_reviewer")[-1]
    first_run = snapshot(book)
    inkgate("retry", "S1", 1)
    assert endpoint.roles().count("writer") == 2
    inkgate("reject", 1, "--why", "Dull.")
    assert inkgate("status", "--json").json["open"] == []
    inkgate("work", "--auto")
    assert "Dull." in endpoint.prompts("planner")[-1]
    inkgate("approve", 1)
    records = {path: content for path, content in first_run.items() if path.startswith("runs/")}
    assert records.items() <= snapshot(book).items()


def test_cancel_stops_a_call_and_work_takes_the_chapter_up_again(inkgate, endpoint):
    release = threading.Event()
    endpoint.script("writer", lambda _: release.wait(60) and None)
    inkgate("work", "--auto", "--detach")
    eventually(lambda: "writer" in endpoint.roles())
    assert inkgate.open()["state"] == "running"
    inkgate("cancel")
    assert (inkgate.open()["cause"], inkgate.open()["text"]) == ("cancelled", None)
    inkgate("work")
    assert next(call for call in endpoint.exchanges if call.asked.role == "writer").ended is None
    release.set()
    assert (inkgate.open()["waiting_for"], endpoint.roles().count("planner")) == ("approval", 1)


def test_signals_from_elsewhere_are_checked_like_any_other(inkgate, book):
    inkgate("work", "--auto")
    at = load_chapter(book, 1).position()
    signals = inkgate("show", 1, "--json").json["signals"]
    assert f"approve {signals['approve']['proof']}" in inkgate("show", 1).out
    public = {"kind": "approve", "by": "Eve", "seen": at.seen, "seen_delta": at.seen_delta}
    malformed = [[], ["approve"], [7, 8], [b"\xff"], [{"by": "Ada"}]]
    unproven = [[public], [public | {"proof": "0" * 16}], [{"kind": "cancel", "by": "Eve"}]]

    async def send(client, handle):
        for payload in [*malformed, *unproven, [signals["defer"]], [signals["defer"]]]:
            await handle.signal("decide", args=payload)
        for kind, target in (("Chapter", 1), ("Chapter", 2), ("Plan", "idea"), ("Reading", "reading")):
            first = {"book": "x", "target": target, "decision": {"kind": "work", "by": "Eve", "delegated": True}}
            await client.start_workflow(kind, first, id=f"{book.root}-{target}", task_queue=task_queue(book))

    with_handle(book, send)
    log = eventually(lambda: (text := inkgate("engine", "logs").out).count("ignored: unproven") == 8 and text)
    assert log.count("ignored: malformed") == 5 and signals["defer"]["proof"] not in log
    assert load_chapter(book, 1).position().steps == at.steps + 1 and book.names("runs") == ["chapter-001", "shared"]
    good = public | inkgate("show", 1, "--json").json["signals"]["approve"] | {"by": "Ada", "why": "It reads well."}

    async def find(client, _):
        query = "Book = 'The Ferry' AND Chapter = 1 AND Stage = 'S6' AND StageAttempt = 1 AND WaitingFor = 'approval'"
        return [found.id async for found in client.list_workflows(query)]

    eventually(lambda: workflow_id(book, 1) in with_handle(book, find))
    with_handle(book, lambda _, handle: handle.signal("decide", good))
    eventually(lambda: book.has(MANUSCRIPT))
    assert (book.settlement(1).approval.by, book.settlement(1).approval.why) == ("Ada", "It reads well.")


def test_a_chapter_waits_with_the_cause_and_continue_goes_on(inkgate, endpoint, monkeypatch):
    endpoint.script("planner", error(401, "Bad key"))
    endpoint.script("writer", error(402, "Insufficient Balance"))
    endpoint.script("reviewer", error(400, "No", "content_filter"))
    assert "Bad key" in inkgate("work", "--auto").out
    monkeypatch.setenv("OPENAI_API_KEY", "sk-the-mended-key")
    for cause in ("configuration", "billing", "content_block"):
        assert (inkgate.open()["waiting_for"], inkgate.open()["cause"]) == ("model", cause)
        inkgate("continue")
    assert inkgate.open()["waiting_for"] == "approval"
    assert endpoint.exchanges[-1].headers["authorization"] == "Bearer sk-the-mended-key"
    assert len(endpoint.roles()) == 5 + 3


def test_after_an_outage_a_chapter_goes_on_by_itself(inkgate, endpoint):
    endpoint.script("writer", *[error(503, "Down")] * 3)
    assert inkgate("work", "--auto", "--json").json["open"][0]["cause"] == "transient"
    eventually(lambda: inkgate.open()["waiting_for"] == "approval")


def test_the_agent_backend_asks_through_task_files(inkgate, book, endpoint, monkeypatch, tmp_path):
    monkeypatch.setenv("INKGATE_MODEL", "agent")
    inkgate("work", "--auto")
    answer, answered = tmp_path / "answer.txt", []
    while (chapter := inkgate.open())["waiting_for"] == "agent":
        task = chapter["tasks"][-1]
        assert task in book.text("tasks/current.md")
        asked = Asked("", book.text(task))
        answer.write_text("not JSON" if not answered else endpoint.model.answer(asked), encoding="utf-8-sig")
        inkgate("submit", Path(task).stem, answer)
        assert "is waiting" in inkgate("submit", task, answer, code=1).err
        answered.append(asked.role)
    assert answered == ["planner", "planner", "writer", "auditor", "archivist", "reviewer"]
    assert (chapter["waiting_for"], endpoint.exchanges) == ("approval", [])


def test_two_commands_at_once_both_take_effect_or_one_is_refused(inkgate, book, endpoint):
    def together(*arguments):
        command = [sys.executable, "-m", "inkgate", "--root", book.root, *arguments]
        running = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in "ab"]
        return [(process.communicate()[1], process.returncode) for process in running]

    # The lock's file is left by a process that was killed while holding it.
    hold = "import os, sys, pathlib, novel_store.book.folder as b\n"
    hold += "with b.Book(pathlib.Path(sys.argv[1])).lock(): os._exit(9)"
    assert subprocess.run([sys.executable, "-c", hold, book.root], check=False).returncode == 9
    for results in (together("work", "--auto"), together("approve", "1")):
        assert any(code == 0 for _, code in results)
        assert all(code == 0 or "already" in err for err, code in results), results
    assert (book.settled(), len(endpoint.roles())) == ([1], 5)


def test_a_setting_broken_in_mid_run_fails_the_chapter_and_loses_nothing(inkgate, book, endpoint):
    endpoint.script("writer", lambda _: replace_in(book, "inkgate.toml", "repairs = 2", "repairs = -2"))
    assert "review.repairs" in inkgate("work", "--auto", code=1).out
    replace_in(book, "inkgate.toml", "repairs = -2", "repairs = 2")
    assert inkgate.open()["state"] == "failed"
    inkgate("continue")
    assert (inkgate.open()["waiting_for"], len(endpoint.roles())) == ("approval", 5)
