"""`inkgate worker`, run as a service manager would run it."""

import asyncio
import os
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace
from unittest.mock import AsyncMock

import psutil
import pytest

from evals.storm.checks import Grants, Inspector
from inkgate.operations.choices import decision
from inkgate.operations.sequences import take_up
from novel_store.decisions.checks import record_decision
from novel_store.decisions.open_work import load_reading
from schemas.extraction import Assignment
from tests.support.books import bring
from tests.support.command import eventually
from tests.support.endpoint import Held
from workers.connection import connect
from workers.identity import workflow_id
from workers.processes import live_server, live_workers


@pytest.fixture
def service(book):
    started = []

    def start(**environment):
        command = [sys.executable, "-m", "inkgate", "--root", book.root, "worker"]
        started.append(psutil.Popen(command, env=os.environ | environment, stderr=subprocess.DEVNULL))
        return started[-1]

    yield start
    for worker in started:
        if worker.poll() is None:
            worker.kill()
        worker.wait()


def test_two_workers_share_a_book_while_one_is_held_up_and_one_is_killed(
    alone, cluster, service, isolated, book, endpoint, monkeypatch
):
    workers = {key: service(OPENAI_API_KEY=key) for key in ("first", "second")}
    eventually(lambda: len(live_workers(isolated)) == 2, 90)
    endpoint.script("writer", draft := Held())
    endpoint.script("reviewer", None, review := Held())
    alone("batch", "--chapters", 3, "--approve-clean", "--detach")
    assert set(alone("engine", "status", "--json").json["pids"]) == {worker.pid for worker in workers.values()}

    # Temporal gives the stage to the other worker, which must wait for the call that is being paid for.
    slow = workers[draft.key()]
    slow.suspend()
    eventually(lambda: attempt_at_first_chapter(cluster, book) > 1)
    slow.resume()
    assert not draft.released.wait(2.5)  # long enough for a heartbeat to tell it that it was given up on
    draft.released.set()

    workers.pop(review.key()).kill()
    review.released.set()
    assert alone("continue", "--json").json["settled"] == 3
    assert list(Inspector(book.root, Grants(standing={1, 2, 3})).at_the_end(3)) == []
    asked = Counter(exchange.asked for exchange in endpoint.exchanges)
    assert {prompt: times for prompt, times in asked.items() if times > 1} == {review.exchange.asked: 2}
    assert len(list(book.root.glob("runs/*/*/calls/*.json"))) == len(asked)
    assert alone("engine", "status", "--json").json["pids"] == [worker.pid for worker in workers.values()]

    monkeypatch.delenv("TEMPORAL_ADDRESS")
    assert cluster in alone("work", code=1).err
    assert not live_server(isolated)


def attempt_at_first_chapter(address, book):
    async def describe():
        client = await connect({"target_host": address})
        return await client.get_workflow_handle(workflow_id(book, 1)).describe()

    pending = asyncio.run(describe()).raw_description.pending_activities
    return max((activity.attempt for activity in pending if activity.HasField("last_started_time")), default=0)


def test_a_service_takes_over_and_finishes_a_batch_with_no_command_though_the_database_is_lost(
    alone, service, isolated, book, endpoint
):
    endpoint.script("writer", first := Held(), None, second := Held())
    alone("batch", "--chapters", 2, "--approve-clean", "--detach")
    first.key()
    worker = service()
    eventually(lambda: [each.pid for each in live_workers(isolated)] == [worker.pid], 90)
    first.released.set()

    second.key()
    server = live_server(isolated)
    for file in isolated.state.glob("temporal-*"):
        file.unlink()
    server.find().kill()
    eventually(lambda: (now := live_server(isolated)) and now.ready and now.pid != server.pid)
    second.released.set()
    eventually(lambda: book.settled() == [1, 2], 90)
    assert endpoint.roles().count("writer") == 3
    worker.terminate()
    assert worker.wait(30) == 0


async def test_a_service_takes_up_an_extraction_unless_it_was_cancelled(book):
    bring(book, "Orla rowed across at dawn.")
    driver = SimpleNamespace(wake=AsyncMock(), tell_batch=AsyncMock())
    for kind, fields in (("work", {"assignment": Assignment(task="extract", last=1)}), ("cancel", {})):
        with book.lock():
            record_decision(reading := load_reading(book), decision(reading, kind, **fields))
        await take_up(book, driver)
        driver.wake.assert_awaited_once_with("reading")
