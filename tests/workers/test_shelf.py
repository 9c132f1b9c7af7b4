"""`inkgate worker --shelf`: real workers that share a folder and a server, each with a home and a path of its own."""

import asyncio
import os
import shutil
import socket
import sys
from collections import Counter
from urllib.request import urlopen

import psutil
import pytest
from temporalio.client import WorkflowFailureError

from evals.storm.checks import Grants, Inspector
from inkgate.operations.choices import decision
from novel_store.book.served_shelf import LEASES, MARK, mark_shelf
from schemas.workflow import CHAPTER_WORKFLOW, WAKE_SIGNAL, WorkInput
from tests.support.books import make_book
from tests.support.command import Command, eventually
from tests.support.endpoint import Held
from tests.support.stages import Stages
from workers.connection import connect
from workers.engine import join_shelf
from workers.identity import shelved_workflow_id
from workers.processes import live_server, live_workers
from workers.shelf_roll import shelf_workers
from workers.starting import signal_or_start


@pytest.fixture
def shelf(tmp_path):
    (tmp_path / "shelf").mkdir()
    return mark_shelf(tmp_path / "shelf", takeover_seconds=3)


@pytest.fixture
def machine(shelf, endpoint, tmp_path):
    """Starts a worker. The endpoint knows it by its key."""
    started = []

    def start(name, *options):
        (tmp_path / f"{name}-mount").symlink_to(shelf.root)
        own = {"INKGATE_HOME": str(tmp_path / name), "OPENAI_API_KEY": name}
        models = {"OPENAI_BASE_URL": endpoint.url, "INKGATE_MODEL": "sim"}
        command = [sys.executable, "-m", "inkgate", "worker", "--shelf", f"{name}-mount", *options]
        with (tmp_path / f"{name}.log").open("w") as log:
            started.append(psutil.Popen(command, env=os.environ | own | models, stderr=log))
        return started[-1]

    yield start
    for worker in started:
        if worker.poll() is None:
            worker.kill()
        worker.wait()


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def test_workers_share_a_shelf_while_one_is_frozen_and_thawed_and_one_is_killed(
    cluster, shelf, machine, endpoint, isolated, capsys, tmp_path
):
    older = Stages(make_book(shelf.root / "older"), endpoint)
    older.record(decision(older.chapter, "work"))

    async def begin_with_other_code():
        client = await connect({"target_host": cluster})
        await signal_or_start(client, older.book, 1, WAKE_SIGNAL, searchable=False, queue="of workers that are gone")

    asyncio.run(begin_with_other_code())
    addresses = {name: free_address() for name in ("first", "second")}
    workers = {name: machine(name, "--metrics", address) for name, address in addresses.items()}
    broken = make_book(shelf.root / "broken")
    broken.file("workspace/open/chapter-001.json").write_text("{")
    broken.file("inkgate.toml").write_text("[[[")
    eventually(lambda: len(shelf_workers(shelf)) == 2, 90)
    eventually(lambda: older.chapter.position().waiting_for == "selection", 90)

    # This terminal has no model, and its books are new to the workers.
    ferry, other = make_book(shelf.root / "ferry"), make_book(shelf.root / "渡口 it's")
    endpoint.script("writer", draft := Held())
    Command(capsys, ferry.root)("batch", "--chapters", 1, "--approve-clean", "--detach")
    frozen = workers[draft.key()]
    frozen.suspend()
    eventually(lambda: ferry.settled() == [1], 120)
    draft.released.set()
    frozen.resume()
    eventually(lambda: len(shelf_workers(shelf)) == 2)

    endpoint.script("reviewer", review := Held())
    (inkgate := Command(capsys, other.root))("batch", "--chapters", 1, "--detach")
    workers.pop(review.key()).kill()
    review.released.set()
    assert inkgate("continue", "--json").json["open"][0]["waiting_for"] == "approval"
    inkgate("approve", 1)

    assert list(Inspector(ferry.root, Grants(standing={1})).at_the_end(1)) == [] and other.settled() == [1]
    asked = Counter(exchange.asked for exchange in endpoint.exchanges)
    assert len(list(shelf.root.glob("*/runs/*/*/calls/*.json"))) == asked.total() - 2
    assert not (live_workers(isolated) or live_server(isolated) or list(shelf.root.rglob("*.sqlite")))
    eventually(lambda: not list((ferry.root / LEASES).glob("*/*")))

    [(name, survivor)] = workers.items()
    with urlopen(f"http://{addresses[name]}/metrics") as answer:
        metrics = answer.read().decode()
    assert all(each in metrics for each in ("inkgate_model_calls{", "inkgate_tokens{", "inkgate_chapters_settled{"))
    assert "temporal_request{" in metrics and "ferry" not in metrics.lower() and f'"{name}"' not in metrics

    shutil.copytree(shelf.root / MARK, tmp_path / "copy" / MARK, ignore=shutil.ignore_patterns(".*"))
    assert machine("copier", "--shelf", "copy").wait(90) == 1 and "a copy" in (tmp_path / "copier.log").read_text()

    outside = make_book(tmp_path / "outside")
    (shelf.root / "link").symlink_to(outside.root)
    inkgate("work", "--detach")
    shutil.move(other.root, tmp_path / "moved")

    async def see_temporal():
        engine = await join_shelf(isolated, shelf)
        for book in ("../outside", str(outside.root), "link"):
            options = {"id": shelved_workflow_id(shelf, book, 1), "task_queue": engine.queue}
            with pytest.raises(WorkflowFailureError):
                await engine.client.execute_workflow(CHAPTER_WORKFLOW, WorkInput(book="", target=1), **options)
        with pytest.raises(WorkflowFailureError):
            await engine.client.get_workflow_handle(shelved_workflow_id(shelf, other.root.name, 2)).result()

    asyncio.run(asyncio.wait_for(see_temporal(), 60))
    shelf.root.rename(tmp_path / "unmounted")
    assert survivor.wait(90) == 1 and "cannot be read and written" in (tmp_path / f"{name}.log").read_text()
    assert not shelf.root.exists() and not (tmp_path / "unmounted" / other.root.name).exists()


def test_a_shelfs_book_is_never_given_a_worker_of_its_own(shelf, alone, isolated):
    alone.root = make_book(shelf.root / "ferry").root
    for command in ("work", "worker"):
        assert f"worker --shelf {shelf.root}" in alone(command, code=1).err
    assert "not a folder of books" in alone("worker", "--shelf", alone.root, code=1).err
    assert "free port" in alone("worker", "--shelf", shelf.root, "--metrics", "9464", code=1).err
    assert not (live_workers(isolated) or live_server(isolated))
