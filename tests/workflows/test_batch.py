import json
import threading
from collections import Counter
from unittest.mock import AsyncMock

import psutil
import pytest

from evals.sim.asked import Asked
from evals.sim.model import FLAWS
from evals.sim.server import error
from inkgate.operations.choices import decision
from inkgate.operations.sequences import go_on_with_everything
from novel_store.decisions.checks import record_decision
from novel_store.decisions.open_work import load_reading
from novel_store.settlement.open_chapters import load_chapter
from schemas.extraction import Assignment
from tests.support.books import append_to, bring, replace_in, snapshot
from tests.support.command import eventually
from tests.support.endpoint import claim
from workers.processes import live_server, live_workers


def flawed(endpoint, flaw):
    return lambda exchange: endpoint.usual(exchange).replace("\n\n", f"\n\n{FLAWS[flaw].en}\n\n", 1)


def hold(endpoint, role, calls_before=0):
    """Keep one call from being answered. Return the events of its arrival and its release."""
    arrived, released = threading.Event(), threading.Event()

    def wait(_):
        arrived.set()
        released.wait(60)

    endpoint.script(role, *[None] * calls_before, wait)
    return arrived, released


def waits(status):
    return {chapter["chapter"]: chapter["waiting_for"] for chapter in status["open"]}


def test_without_approval_a_batch_leaves_manuscript_and_canon_untouched(inkgate, book, endpoint):
    def canon():
        parts = ("manuscript/", "canon/", "memory/deltas", "memory/ledgers", "memory/narrative-state")
        return {path: data for path, data in snapshot(book).items() if path.startswith(parts)}

    before = canon()
    status = inkgate("batch", "--chapters", 4, "--ahead", 3, "--json").json
    assert waits(status) == dict.fromkeys([1, 2, 3], "approval") and status["batch"]["waiting_for"] == "window"
    assert canon() == before and inkgate("state", "--json").json["facts"] == []
    assert "[1.n1] Orla (character)" in endpoint.prompts("writer")[2]
    assert "already has a batch" in inkgate("batch", "--chapters", 1, code=1).err
    assert "before chapter 1" in inkgate("approve", 2, code=1).err

    inkgate("approve", "1-3")
    status = inkgate("continue", "--json").json
    assert (status["settled"], waits(status), status["batch"]["state"]) == (3, {4: "approval"}, "finished")
    assert status["batch"]["spent"]["calls"] == len(endpoint.exchanges) == 4 + 5 + 3 * 6


def test_a_split_holds_up_settlement_and_not_writing(inkgate, book, endpoint):
    endpoint.script("writer", None, flawed(endpoint, "split"))
    status = inkgate("batch", "--chapters", 3, "--approve-clean", "--json").json
    assert (status["settled"], waits(status)) == (1, {2: "split", 3: "approval"})
    approval = book.settlement(1).approval
    assert approval.delegated and "standing approval" in approval.why
    inkgate(*status["next"].split()[1:-1], "--dismiss")
    assert inkgate("continue", "--json").json["settled"] == 1
    inkgate("approve", 2)
    eventually(lambda: book.settled() == [1, 2, 3])


def test_an_unverified_blocker_is_not_settled_by_the_standing_approval(inkgate, endpoint):
    endpoint.script("reviewer", *[claim(quote="Words that are nowhere in this chapter.")] * 2)
    status = inkgate("batch", "--chapters", 2, "--approve-clean", "--json").json
    assert (status["settled"], waits(status)) == (0, {1: "finding", 2: "approval"})


def test_a_chapter_that_fails_in_the_night_stops_the_batch_and_notifies(inkgate, endpoint, inbox, monkeypatch):
    monkeypatch.setenv("INKGATE_NOTIFY", f"not-an-address {inbox.url}/refuses {inbox.url}/secret-path")
    endpoint.script("auditor", None, claim(2), claim(2), claim(2))
    status = inkgate("batch", "--chapters", 3, "--approve-clean", "--json").json
    assert (status["settled"], waits(status)) == (1, {2: "finding"})
    [told] = eventually(lambda: inbox.messages)
    assert "1/3 written" in told and "Chapter 2" in told and status["next"] in told

    inkgate(*status["next"].split()[1:-1], "--accept")
    inkgate("approve", 2)
    eventually(lambda: "Every chapter is written." in inbox.messages[-1])
    assert "secret-path" not in inkgate("engine", "logs").out


def test_steer_pause_and_resume(inkgate, book, endpoint):
    arrived, released = hold(endpoint, "writer")
    inkgate("batch", "--chapters", 4, "--approve-clean", "--detach")
    assert arrived.wait(60)
    inkgate("steer", "Bring the sister back.", "--chapters", 2)
    inkgate("pause")
    released.set()
    status = inkgate("continue", "--json").json
    assert (status["settled"], waits(status), status["next"]) == (0, {1: "approval"}, "inkgate resume")
    assert inkgate("resume", "--json").json["settled"] == 4
    for role in ("planner", "writer"):
        assert ["sister" in prompt for prompt in endpoint.prompts(role)] == [False, True, True, False]


def test_cancel_stops_the_chapter_in_hand_and_keeps_those_that_are_written(inkgate, endpoint):
    arrived, released = hold(endpoint, "writer", calls_before=1)
    inkgate("batch", "--chapters", 5, "--detach")
    assert arrived.wait(60)
    status = inkgate("cancel", "--json").json
    released.set()
    assert [(c["waiting_for"], c["cause"]) for c in status["open"]] == [("approval", None), (None, "cancelled")]
    assert status["batch"]["state"] == "cancelled" and "No batch" in inkgate("steer", "x", code=1).err
    assert waits(inkgate("batch", "--chapters", 1, "--json").json) == {1: "approval", 2: "approval"}


def test_a_batch_waits_at_its_limit_rather_than_pass_it(inkgate):
    status = inkgate("batch", "--chapters", 2, "--approve-clean", "--max-tokens", 30_000, "--json").json
    spent = status["batch"]["spent"]
    assert status["batch"]["waiting_for"] == "budget" and 0 < spent["input_tokens"] + spent["output_tokens"] <= 30_000
    assert status["next"].startswith("inkgate resume --max-tokens")
    assert inkgate("resume", "--max-tokens", 500_000, "--json").json["settled"] == 2


def test_a_batch_sits_out_a_providers_outage(inkgate, book, endpoint):
    endpoint.script("writer", None, *[error(503, "Down.")] * 4)
    assert inkgate("batch", "--chapters", 3, "--approve-clean", "--json").json["batch"]["waiting_for"] == "model"
    eventually(lambda: book.settled() == [1, 2, 3])


def test_rejecting_a_chapter_parks_the_later_ones_until_it_is_replaced(inkgate, book, endpoint):
    inkgate("batch", "--chapters", 2)
    text = book.text("drafts/chapter-002.revised.md")
    [parked] = inkgate("reject", 1, "--why", "Begin on the water.", "--json").json["open"]
    assert "parked until chapter 1" in parked["detail"] and parked["next"] == "inkgate work 1"
    status = inkgate("work", 1, "--auto", "--json").json
    assert [chapter["state"] for chapter in status["open"]] == ["waiting", "stale"]
    assert "The ending of chapter 1 has changed. Checking chapter 2 again takes about" in inkgate("continue").out
    assert inkgate("approve", "1-2", "--json").json["settled"] == 2
    assert book.text("manuscript/chapter-002.md") == text


def test_a_typo_costs_the_later_chapters_nothing_and_a_new_ending_does(inkgate, book, endpoint):
    inkgate("batch", "--chapters", 2)
    path = "drafts/chapter-001.revised.md"
    last = book.prose(path).sentences[-1].text
    word = max(filter(str.islower, filter(str.isalpha, last.split())), key=len)  # A name is never taken for a typo.
    replace_in(book, path, last, last.replace(word, word[0] + word[2] + word[1] + word[3:]))
    inkgate("continue")
    assert len(book.names("runs/chapter-002")) == 1
    append_to(book, path, "\nThen the ferry sank.\n")
    inkgate("continue")
    assert "Then the ferry sank." in endpoint.prompts("auditor")[-1].partition("</ending>")[0]
    assert load_chapter(book, 2).position().waiting_for == "approval"


@pytest.mark.parametrize("lost", ["processes", "database"])
def test_a_batch_survives_the_loss_of_everything(alone, isolated, book, endpoint, lost):
    arrived, released = hold(endpoint, "reviewer", calls_before=1)
    alone("batch", "--chapters", 3, "--approve-clean", "--detach")
    assert arrived.wait(60)
    processes = [psutil.Process(each.pid) for each in (live_server(isolated), *live_workers(isolated))]
    for process in processes:
        process.kill()
    eventually(lambda: not live_server(isolated) and not live_workers(isolated))
    released.set()
    for file in isolated.state.glob("temporal-*.db*") if lost == "database" else ():
        file.unlink()
    assert alone("status", "--json").json["batch"]["state"] == "stale"
    assert alone("continue", "--json").json["settled"] == 3
    asked = Counter(json.dumps(exchange.body) for exchange in endpoint.exchanges)
    assert sorted(asked.values())[-2:] == [1, 2]  # Only the call that was in flight.


def test_a_batch_runs_through_the_agent_backend(inkgate, book, endpoint, monkeypatch, tmp_path):
    monkeypatch.setenv("INKGATE_MODEL", "agent")
    status = inkgate("batch", "--chapters", 1, "--approve-clean", "--json").json
    while status["batch"]["state"] != "finished":
        task = status["next"].split()[2]
        assert task in book.text("tasks/current.md")
        (tmp_path / "answer").write_text(endpoint.model.answer(Asked("", book.text(f"tasks/agent/{task}.md"))))
        status = inkgate("submit", task, tmp_path / "answer", "--json").json
    assert status["settled"] == 1


async def test_resuming_a_batch_takes_up_no_reading(book):
    bring(book, "Orla rowed across at dawn.")
    with book.lock():
        reading = load_reading(book)
        record_decision(reading, decision(reading, "work", assignment=Assignment(task="extract", last=1)))
    await go_on_with_everything(driver := AsyncMock(), book, follow=False, of_the_batch=True)
    driver.go_on.assert_not_awaited()
    await go_on_with_everything(driver, book, follow=False)
    driver.go_on.assert_awaited_once_with("reading")
