"""What a watcher sees in Temporal, and what the worker goes on doing while the book is busy."""

import asyncio
import json
import threading
import time

from temporalio import workflow
from temporalio.api.enums.v1 import EventType
from temporalio.client import WorkflowExecutionStatus
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from evals.sim.server import error
from inkgate.operations import choices
from tests.support.books import change_json
from tests.support.command import eventually
from tests.support.temporal import history_of, labels, with_handle
from workers.engine import start_engine
from workers.home import Home
from workers.identity import task_queue, workflow_id


def activities(history):
    """By its label, the last attempt of each activity that is not local, and how it ended."""
    events, found = {event.event_id: event for event in history.events}, {}
    for event in history.events:
        if event.event_type in (
            EventType.EVENT_TYPE_ACTIVITY_TASK_COMPLETED,
            EventType.EVENT_TYPE_ACTIVITY_TASK_FAILED,
        ):
            ended = getattr(event, event.WhichOneof("attributes"))
            scheduled = events[ended.scheduled_event_id]
            stage = scheduled.activity_task_scheduled_event_attributes.activity_type.name.split()[0]
            label = f"{stage} {json.loads(scheduled.user_metadata.summary.data)}"
            started = events[ended.started_event_id].activity_task_started_event_attributes
            result = ended.result.payloads[0].data.decode() if hasattr(ended, "result") else None
            found[label] = (started.attempt, started.last_failure.message, result)
    return found


def test_a_repair_a_split_and_the_tokens_can_be_read_off_the_timeline(inkgate, book, endpoint):
    endpoint.plant("audit", "split")
    inkgate("work", "--auto")
    tokens = inkgate("cost", "--json").json["total"]["tokens"]
    told = eventually(lambda: (said := labels(history_of(book)))[-1].startswith("S5b: ") and said)
    assert told == [
        "The Ferry, chapter 1",
        "record decision",
        "options • propose directions",
        "S0 freeze the contract",
        "S1 • draft",
        "S2 quick check",
        "S3 skipped",
        "S4 call • archivist",
        "S4 call • auditor",
        "S4 verdict",
        "S3 • S4: 1 blocking → S3, repair 1 of 2",
        "S4 call • archivist, round 2",
        "S4 call • auditor, round 2",
        "S4 verdict",
        "S5 call • reviewer",
        "S5 verdict",
        "S5b call • fresh auditor 1",
        "S5b verdict",
        f"S5b: 1 split → Waiting for the author to decide a split · {tokens:,} tokens so far",
    ]


def test_each_call_beside_another_has_its_own_retries_and_its_own_cost(inkgate, book, endpoint):
    change_json(book, "intent/author-setup.json", automation_mode="deep")
    endpoint.script("auditor", error(503, "Down"))
    endpoint.script("archivist", "Not JSON.")
    endpoint.script("reviewer", error(402, "Insufficient Balance"))
    assert inkgate("work", "--auto", "--json").json["open"][0]["cause"] == "billing"
    ran = eventually(lambda: len(found := activities(history_of(book))) == 10 and found)
    assert ran["S4 auditor"][:2] == (2, "sim: HTTP 503")
    assert ran["S4 archivist"][:2] == (2, "sim: a reply that cannot be used")
    reviews = [result for label, (_, _, result) in ran.items() if label.startswith("S5 ")]
    assert len(reviews) == 4 and reviews.count(None) == 1 and not any('"tokens":0' in (r or "") for r in reviews)
    assert not any("repair" in label for label in labels(history_of(book)))
    inkgate("continue")
    assert endpoint.roles().count("reviewer") == 5
    # The three reviews that were read again from the record are not counted again.
    tokens = inkgate("cost", "--json").json["total"]["tokens"]
    eventually(lambda: labels(history_of(book))[-1].endswith(f" · {tokens:,} tokens so far"))


def test_the_worker_answers_while_an_activity_waits_for_the_books_lock(inkgate, book, endpoint):
    arrived, locked = threading.Event(), threading.Event()
    endpoint.script("writer", lambda _: (arrived.set(), locked.wait(60), None)[2])
    inkgate("work", "--auto", "--detach")
    assert arrived.wait(60)
    with book.lock():
        locked.set()
        time.sleep(0.5)
        at = with_handle(book, lambda _, handle: asyncio.wait_for(handle.query("position"), 10))
    assert at["stage"] == "S1"
    assert inkgate("continue", "--json").json["open"][0]["waiting_for"] == "approval"


@workflow.defn(name="Chapter")
class OlderChapter:
    @workflow.run
    async def run(self, given: dict) -> None:
        await workflow.sleep(3600)


def test_a_chapter_that_other_workflow_code_left_open_goes_on_from_its_files(inkgate, book, stages, endpoint):
    stages.record(choices.decision(stages.chapter, "work", delegated=True))
    stages.run(until="S4")
    asyncio.run(start_engine(Home.current(), None, print))

    async def leave_open(client, handle):
        queue, runner = task_queue(book), UnsandboxedWorkflowRunner()
        async with Worker(client, task_queue=queue, workflows=[OlderChapter], workflow_runner=runner):
            old = await client.start_workflow(OlderChapter.run, {}, id=workflow_id(book, 1), task_queue=queue)
            while (await handle.describe()).history_length < 5:
                await asyncio.sleep(0.02)
        return old.result_run_id

    run = with_handle(book, leave_open)
    assert inkgate("continue", "--json").json["open"][0]["waiting_for"] == "approval"
    assert len(endpoint.roles()) == 5
    old = with_handle(book, lambda client, handle: client.get_workflow_handle(handle.id, run_id=run).describe())
    assert old.status == WorkflowExecutionStatus.TERMINATED
