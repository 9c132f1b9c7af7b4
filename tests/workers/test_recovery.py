"""On one machine, nothing waits for a missed heartbeat: the worker tells Temporal what has been abandoned."""

import asyncio
import os
import sys
from contextlib import suppress
from functools import partial

import psutil
import pytest
from temporalio import workflow
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import PollActivityTaskQueueRequest
from temporalio.service import RPCError
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from activities.running import BookThread
from inkgate.operations import choices
from schemas.user_config import Neo4j
from schemas.workflow import GRAPH
from tests.support.command import eventually
from workers.engine import start_engine
from workers.home import Home
from workers.identity import task_queue, workflow_id, workflows_fingerprint
from workers.processes import live_server, live_workers, worker_log
from workers.recovery import Recovery
from workflows import policies

LOOK = 0.05


@workflow.defn(name="Chapter")
class OneCall:
    def __init__(self):
        self.woken = False

    @workflow.signal
    def wake(self):
        self.woken = True

    @workflow.run
    async def run(self) -> None:
        await workflow.wait_condition(lambda: self.woken)
        await workflow.execute_activity("S1", **policies.MODEL_CALL)


class Scene:
    """An open chapter that has come to rest, a worker's watch over it, and the test in the place of its activities."""

    def __init__(self, client, book):
        self.client, self.queue, self.thread = client, task_queue(book), BookThread()
        self.handle = client.get_workflow_handle(workflow_id(book, 1))

    async def take_task(self, identity):
        request = PollActivityTaskQueueRequest(
            namespace=self.client.namespace, task_queue=TaskQueue(name=self.queue), identity=identity
        )
        return await asyncio.wait_for(self.client.workflow_service.poll_activity_task_queue(request), 30)

    async def wake_and_take_task(self, identity):
        with self.thread.running.holding(self.attempt("locate")):
            await self.handle.signal("wake")
        return await self.take_task(identity)

    def attempt(self, activity_id, run_id=""):
        fields = {"workflow_id": self.handle.id, "workflow_run_id": run_id, "activity_id": activity_id}
        return type("Info", (), fields)

    async def attempt_after_a_while(self):
        await asyncio.sleep(10 * LOOK)
        return (await self.handle.describe()).raw_description.pending_activities[0].attempt


@pytest.fixture
async def scene(inkgate, book, stages, monkeypatch):
    monkeypatch.setattr("workers.recovery._LOOK_SECONDS", LOOK)
    stages.record(choices.decision(stages.chapter, "work"))
    scene = Scene((await start_engine(Home.current(), None, print)).client, book)
    options = {"workflow_runner": UnsandboxedWorkflowRunner(), "build_id": workflows_fingerprint()}
    async with Worker(scene.client, task_queue=scene.queue, workflows=[OneCall], **options):
        await scene.client.start_workflow(OneCall.run, id=scene.handle.id, task_queue=scene.queue)
        scene.recovery = partial(Recovery, scene.client, book, Home.current(), scene.thread.running)
        watch = asyncio.create_task(scene.recovery(None).keep_watch())
        await asyncio.sleep(10 * LOOK)
        yield scene
        assert not watch.done()
        watch.cancel()
        await scene.handle.terminate()
    await scene.thread.stop(asyncio.sleep(0))


async def test_a_graph_that_is_behind_gets_another_workflow_when_its_own_is_lost(scene, book, monkeypatch):
    monkeypatch.setattr("workers.recovery._GRAPH_SECONDS", LOOK)
    graph, runs = scene.client.get_workflow_handle(workflow_id(book, GRAPH)), set()
    watch = asyncio.create_task(scene.recovery(Neo4j(uri="never reached")).keep_watch())
    async with asyncio.timeout(30):
        while len(runs) < 2:
            await asyncio.sleep(4 * LOOK)
            with suppress(RPCError):
                runs.add((await graph.describe()).run_id)
                await graph.terminate()
    watch.cancel()


async def test_a_task_that_is_lost_on_its_way_is_given_out_again_though_the_files_have_not_changed(scene):
    await scene.wake_and_take_task(scene.client.identity)
    assert (await scene.take_task("next")).attempt == 2


async def test_an_activity_is_left_alone_while_it_runs_and_given_out_again_if_its_result_is_lost(scene):
    run = (await scene.handle.describe()).run_id
    with scene.thread.running.holding(scene.attempt("1", run)):
        await scene.wake_and_take_task(scene.client.identity)
        assert await scene.attempt_after_a_while() == 1
    assert (await scene.take_task("next")).attempt == 2


async def test_another_workers_activity_is_left_alone_until_that_worker_dies(scene):
    other = await asyncio.create_subprocess_exec(sys.executable, "-c", "input()", stdin=asyncio.subprocess.PIPE)
    await scene.wake_and_take_task(f"{other.pid}@a name that this machine once had")
    assert await scene.attempt_after_a_while() == 1
    await other.communicate(b"\n")
    assert (await scene.take_task("next")).attempt == 2


async def test_a_process_that_has_since_been_given_a_dead_workers_id_is_not_taken_for_it(scene, monkeypatch):
    created = psutil.Process.create_time
    monkeypatch.setattr(psutil.Process, "create_time", lambda process: created(process) + 10**6)
    await scene.wake_and_take_task(f"{os.getppid()}@here")
    assert (await scene.take_task("next")).attempt == 2


def test_a_worker_asks_for_work_as_soon_as_the_server_is_back(alone, isolated, book):
    alone("work", "--auto")
    [worker], server = live_workers(isolated), live_server(isolated)
    server.find().kill()
    eventually(lambda: not server.find())
    alone("approve", 1)
    assert book.settled() == [1] and live_workers(isolated) == [worker]
    eventually(lambda: "the server is back" in worker_log(isolated, book.root).read_text(encoding="utf-8"))
