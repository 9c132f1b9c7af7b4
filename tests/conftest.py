import gc
import os
import shutil
import sys
import tempfile
import threading
from contextlib import closing

import pytest

from tests.support.books import make_book
from tests.support.command import Command
from tests.support.endpoint import Endpoint
from tests.support.forking import Forker
from tests.support.inbox import Inbox
from tests.support.stages import Stages
from workers.engine import stop_engine
from workers.home import Home
from workers.processes import live_workers

# How to get the Temporal server is the one thing that a machine may need to tell the tests.
_KEPT = ("INKGATE_TEMPORAL", "INKGATE_CONDA_CHANNEL")
_MEMORY = "/dev/shm"


def _memory_can_hold_the_tests():
    if not (sys.platform == "linux" and os.access(_MEMORY, os.W_OK)):
        return False
    return shutil.disk_usage(_MEMORY).free > 2**30 and not os.statvfs(_MEMORY).f_flag & os.ST_NOEXEC


def pytest_configure():
    # The tests write a great many small files, and flush each. No test can tell whether they reached a disk.
    if _memory_can_hold_the_tests():
        os.environ.setdefault("TMPDIR", _MEMORY)
        tempfile.tempdir = None
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"  # never the machine's own
    os.environ.setdefault("GOGC", "400")  # for the Temporal servers
    gc.set_threshold(100_000)


def pytest_collection_modifyitems(items):
    """Tests that kill processes wait out Temporal's timeouts, best while there are other tests to keep a core busy."""
    items.sort(
        key=lambda item: not item.nodeid.startswith(("tests/live_graph/", "tests/evals/test_storm", "tests/workers/"))
    )


def pytest_collection_finish():
    gc.freeze()  # What is loaded by now stays to the end, and need not be walked again.


@pytest.fixture(scope="session", autouse=True)
def forked_workers():
    with pytest.MonkeyPatch.context() as patch, closing(Forker()) as forker:
        if sys.platform == "linux":  # Elsewhere it is unsafe to fork, or impossible.
            patch.setattr("workers.engine.spawn", forker.spawn)
        yield


@pytest.fixture
def tmp_path(tmp_path):
    """pytest uses a name again once it has cleared it away, but Temporal knows a book by where it is."""
    (folder := tmp_path / os.urandom(4).hex()).mkdir()
    return folder


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test sees the user's keys, servers, configuration or engine, and each stops what it started."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "TEMPORAL_", "INKGATE_", "NEO4J_")) and name not in _KEPT:
            monkeypatch.delenv(name)
    (tmp_path / "temporal.toml").touch()
    monkeypatch.setenv("TEMPORAL_CONFIG_FILE", str(tmp_path / "temporal.toml"))
    monkeypatch.setenv("INKGATE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.chdir(tmp_path)
    home = Home.current()
    yield home
    if home.state.exists():
        stop_engine(home)


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    (folder / "config.toml").write_text("[retry]\nfirst_seconds = 0.05\nattempts = 3\nrest_seconds = 2\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INKGATE_HOME", str(folder))
        home = Home.current()
    yield home
    stop_engine(home)


@pytest.fixture
def endpoint():
    server = Endpoint()
    with server.in_background():
        yield server


@pytest.fixture
def book(tmp_path):
    return make_book(tmp_path / "book")


@pytest.fixture
def stages(book, endpoint):
    return Stages(book, endpoint)


@pytest.fixture
def bare(capsys, book):
    """The command line, with no model configured."""
    return Command(capsys, book.root)


@pytest.fixture
def alone(bare, endpoint, monkeypatch):
    """The command line with the simulated model, and an engine that the test may kill."""
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    monkeypatch.setenv("INKGATE_MODEL", "sim")
    return bare


@pytest.fixture
def inkgate(alone, shared_home, monkeypatch):
    """The command line with the simulated model, on a server that tests share."""
    monkeypatch.setenv("INKGATE_HOME", str(shared_home.config.parent))
    yield alone
    for worker in live_workers(shared_home):
        worker.stop()


@pytest.fixture
def inbox():
    with Inbox() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()
