"""What a full disk may not do. The storm fills a real one; these are the faults that it found."""

import asyncio
import errno
import io
import os
import shutil
import subprocess
import sys

import psutil
import pytest
import structlog

from activities.llm.models import Models
from evals.storm.disk import disk
from novel_store.book.folder import Book
from novel_store.calls.spending import spent
from tests.support.stages import run_stage
from workers.logs import configure_logs


def no_room(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("stage", ["options", "S1", "S4", "S5"])
def test_a_reply_that_the_disk_will_not_take_is_not_bought_again(book, endpoint, stages, monkeypatch, stage):
    stages.write(until=stage)

    async def run():
        models = Models(book, stages.config)
        with monkeypatch.context() as patch:
            patch.setattr("novel_store.book.boundaries.Writer.write", no_room)
            for _ in range(3):
                with pytest.raises(OSError, match="space"):
                    await run_stage(book, models, 1, may_retry=True)
        await run_stage(book, models, 1, may_retry=True)
        await models.close()
        assert not models.unrecorded

    asyncio.run(run())
    assert stage in stages.steps()
    assert len(endpoint.exchanges) == len(set(endpoint.roles())) == len(list(book.root.glob("runs/*/*/calls/*.json")))


def test_a_log_that_cannot_be_written_fails_no_work(monkeypatch):
    class Full(io.StringIO):
        write = no_room

    monkeypatch.setattr("logging.basicConfig", lambda **_: None)
    monkeypatch.setattr(sys, "stderr", Full())
    try:
        configure_logs("book")
        structlog.get_logger().info("dropped")
        monkeypatch.setattr(sys, "stderr", freed := io.StringIO())
        structlog.get_logger().info("kept")
    finally:
        structlog.reset_defaults()
    assert "kept" in freed.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="the disk is made full only on Linux")
@pytest.mark.parametrize("mount", [True, False])
def test_a_database_on_a_full_disk_is_explained_and_not_taken_for_damaged(book, stages, mount):
    stages.settle()
    with disk(8, mount=mount) as made:
        root = shutil.copytree(book.root, made.folder / "book", ignore=shutil.ignore_patterns(".inkgate"))
        for words in ("cost", "state"):
            command = psutil.Popen([sys.executable, "-m", "inkgate", "--root", root, words], stderr=subprocess.PIPE)
            command.suspend()
            made.fill(0, [command])
            command.resume()
            said = command.communicate()[1].decode()
            assert command.returncode == 1 and ".sqlite: " in said and "Traceback" not in said
            made.free([])
        assert spent(Book(root)) == spent(book)
