"""The book's folder is reset, moved or deleted under a running engine."""

import asyncio
import shutil
import threading

import pytest

from novel_store.book.folder import Book
from novel_store.calls.spending import spent
from novel_store.upkeep.health import diagnose
from tests.support.command import eventually
from tests.support.git import commit, git
from workers.connection import connect
from workers.home import Home
from workers.identity import task_queue
from workers.processes import live_server, live_workers


def running_workflows(book):
    async def ask():
        client = await connect({"target_host": live_server(Home.current()).address})
        query = f"TaskQueue = '{task_queue(book)}' AND ExecutionStatus = 'Running'"
        return [workflow.id async for workflow in client.list_workflows(query)]

    return asyncio.run(ask())


def test_after_a_reset_a_batch_keeps_to_its_limit_and_what_was_open_ends(inkgate, book, endpoint):
    start = commit(book)
    inkgate("batch", "--chapters", 2, "--approve-clean")
    inkgate("work", "--auto")
    whole, _ = inkgate("cost", "--json").json["total"]["counted_tokens"], commit(book)
    eventually(lambda: len(running_workflows(book)) == 1)
    git(book, "reset", "--hard", start)
    eventually(lambda: not running_workflows(book))
    endpoint.exchanges.clear()
    batch = inkgate("batch", "--chapters", 4, "--approve-clean", "--max-tokens", whole * 2 // 3, "--json").json["batch"]
    assert batch["waiting_for"] == "budget" and 0 < batch["spent"]["calls"] == len(endpoint.exchanges)
    assert spent(Book(book.root)).counted_tokens <= whole * 2 // 3


@pytest.mark.parametrize("replaced", [False, True])
def test_a_reply_follows_a_folder_that_is_moved_and_continue_goes_on_there(inkgate, book, endpoint, tmp_path, replaced):
    backup, moved, released = shutil.copytree(book.root, tmp_path / "backup"), tmp_path / "移走", threading.Event()

    def move(_):
        book.root.rename(moved)
        if replaced:
            backup.rename(book.root)
        released.wait(60)

    endpoint.script("writer", move)
    inkgate("batch", "--chapters", 2, "--approve-clean", "--detach")
    eventually(moved.exists)
    inkgate.root = moved
    inkgate("continue", "--detach")
    released.set()
    assert inkgate("continue", "--json").json["settled"] == 2
    assert endpoint.roles().count("writer") == 2 and spent(Book(moved)).calls == len(endpoint.exchanges)
    assert diagnose(Book(moved)) == []
    if not replaced:
        eventually(lambda: not (live_workers(Home.current(), book.root) or running_workflows(book)))
        assert not book.root.exists()


def test_a_folder_that_is_deleted_stays_deleted_and_the_command_says_so(inkgate, book, endpoint):
    endpoint.script("reviewer", lambda _: shutil.rmtree(book.root))
    assert "The book is no longer at" in inkgate("batch", "--chapters", 2, code=1).err
    eventually(lambda: not live_workers(Home.current(), book.root))
    assert not book.root.exists() and endpoint.roles()[-1] == "reviewer"


def test_a_batch_whose_runs_are_deleted_gives_way_to_another(inkgate, book, endpoint):
    inkgate("batch", "--chapters", 4, "--ahead", 2)
    texts = [book.text(f"drafts/chapter-00{number}.revised.md") for number in (1, 2)]
    shutil.rmtree(book.root / "runs")
    assert inkgate("batch", "--chapters", 3, "--approve-clean", "--json").json["settled"] == 3
    assert [book.text(f"manuscript/chapter-00{number}.md") for number in (1, 2)] == texts
    assert endpoint.roles().count("writer") == 3 and spent(Book(book.root)).calls == len(endpoint.exchanges)
