import asyncio
import shutil
import socket
import urllib.request
from pathlib import Path

import psutil

from tests.support.command import Command
from workers.connection import connect
from workers.home import Home
from workers.processes import live_server, live_workers, server_file


def test_the_engine_starts_on_loopback_serves_its_ui_and_stops(alone, isolated):
    assert alone("engine", "status", "--json").json["pids"] == []
    started = alone("engine", "start", "--json").json
    assert alone("engine", "start", "--json").json["pids"] == started["pids"]
    server, _ = map(psutil.Process, started["pids"])
    assert {link.laddr.ip for link in server.net_connections() if link.status == "LISTEN"} == {"127.0.0.1"}
    assert server.environ()["TEMPORAL_VERSION_CHECK_DISABLED"] == "1"
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(started["ui"]) as page:
        assert page.status == 200
    running = [live_server(isolated), *live_workers(isolated)]
    said = alone("engine", "stop").out
    assert not any(process.find() for process in running)
    assert "Stopped the engine (2 process" in said and "not running" not in said and said.endswith(" work\n")
    assert "nothing to stop" in alone("engine", "stop").out
    assert alone("engine", "stop", "--json").json.items() >= {"pids": [], "stopped": []}.items()


def test_a_damaged_database_is_set_aside(alone, isolated):
    alone("work")
    database = Path(live_server(isolated).database)
    alone("engine", "stop")
    for file in isolated.state.glob(f"{database.name}*"):
        file.write_bytes(b"not a database" * 1000)
    assert alone("select", 1, "a", "--json").json["open"][0]["waiting_for"] == "approval"


def test_a_terminal_with_no_model_leaves_the_worker_its_own(inkgate, monkeypatch):
    inkgate("work")
    pids = inkgate("engine", "status", "--json").json["pids"]
    monkeypatch.delenv("INKGATE_MODEL")
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert inkgate("select", 1, "a", "--json").json["open"][0]["waiting_for"] == "approval"
    assert inkgate("engine", "status", "--json").json["pids"] == pids


def test_a_worker_with_old_code_is_replaced(inkgate, monkeypatch):
    _, old = inkgate("engine", "start", "--json").json["pids"]
    monkeypatch.setattr("workers.engine.code_fingerprint", lambda: "newer")
    _, new = inkgate("engine", "start", "--json").json["pids"]
    assert new != old


def test_two_copies_of_a_book_are_two_books(inkgate, book, capsys, tmp_path):
    inkgate("work", "--auto")
    copy = Command(capsys, shutil.copytree(book.root, tmp_path / "elsewhere" / "book"))
    assert copy("approve", 1, "--json").json["settled"] == 1
    assert inkgate.open()["waiting_for"] == "approval"


def test_a_server_whose_record_was_never_written_is_not_left_running(capsys, isolated):
    engine = Command(capsys, None)
    for command in ("start", "stop"):
        engine("engine", "start")
        stray = live_server(isolated)
        server_file(isolated).unlink()
        engine("engine", command)
        assert not stray.find()


def test_the_first_work_waits_for_a_server_that_caches_its_search_attributes(alone, monkeypatch):
    """As the production server does."""
    cached = ("system.forceSearchAttributesCacheRefreshOnRead=false", 'system.namespaceCacheRefreshInterval="4s"')
    tuning = (word for setting in cached for word in ("--dynamic-config-value", setting))
    monkeypatch.setattr("workers.server._TUNING", tuple(tuning))
    alone("engine", "start")
    address = live_server(Home.current()).address

    async def counted():
        return (await (await connect({"target_host": address})).count_workflows("Chapter = 1")).count

    assert asyncio.run(counted()) == 0


def test_a_temporal_that_does_not_answer_is_named(alone, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("TEMPORAL_ADDRESS", address := f"127.0.0.1:{unused.getsockname()[1]}")
        assert address in alone("work", code=1).err


def test_a_temporal_program_that_is_not_there_is_named(alone, monkeypatch):
    monkeypatch.setenv("INKGATE_TEMPORAL", "no-such-program")
    assert "engine.temporal" in alone("work", code=1).err
