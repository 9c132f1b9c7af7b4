import pytest

from tests.support.command import Command
from workers.engine import stop_engine
from workers.home import Home


@pytest.fixture
def cluster(isolated, monkeypatch, tmp_path, capsys):
    """A server that is started apart, and known to the test's home only by its address."""
    with monkeypatch.context() as patch:
        patch.setenv("INKGATE_HOME", str(tmp_path / "cluster"))
        home, address = Home.current(), Command(capsys, None)("engine", "start", "--json").json["address"]
    monkeypatch.setenv("TEMPORAL_ADDRESS", address)
    yield address
    stop_engine(home)
