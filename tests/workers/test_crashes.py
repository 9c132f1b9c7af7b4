"""kill -9 in each call. The storm kills at other moments, and settlement's tests between any two writes."""

import shutil
import threading
from collections import Counter

import psutil
import pytest

from novel_store.upkeep.health import diagnose
from tests.support.command import eventually
from workers.processes import live_server, live_workers


def kill(home, what):
    victims = [*(live_workers(home) if what == "database" else []), live_server(home)]
    for victim in victims:
        psutil.Process(victim.pid).kill()
    eventually(lambda: not any(victim.find() for victim in victims))
    if what == "database":
        for file in home.state.glob("temporal-*"):
            file.unlink()


@pytest.mark.parametrize("what", ["server", "database"])
def test_continue_finishes_a_chapter_that_is_killed_in_every_stage_that_calls_a_model(
    alone, isolated, book, endpoint, what
):
    roles = ["planner", "writer", "auditor", "editor", "reviewer", "arbiter"]
    reached, released = ({role: threading.Event() for role in roles} for _ in "ab")

    def held(exchange):
        reached[exchange.asked.role].set()
        released[exchange.asked.role].wait(60)

    for role in roles:
        endpoint.script(role, held)
    endpoint.plant("audit", "split")

    def recorded():
        return {path.name: path.read_bytes() for path in book.root.glob("runs/*/*/calls/*.json")}

    alone("work", "--auto", "--detach")
    for role in roles:
        assert reached[role].wait(60), role
        if role == "auditor":
            eventually(lambda: any("archivist" in name for name in recorded()))
        kill(isolated, what)
        assert alone.open()["state"] == "stale"
        before = recorded()
        released[role].set()
        alone("continue", "--detach")
    assert alone("continue", "--json").json["open"][0]["waiting_for"] == "split"
    kill(isolated, what)
    shutil.rmtree(book.root / ".inkgate")
    alone("resolve", 1, "F2", "--dismiss")
    alone("approve", 1)

    assert (book.settled(), diagnose(book)) == ([1], [])
    assert before.items() <= recorded().items()
    needed = Counter(["planner", "writer", "editor", "reviewer", "arbiter", *["archivist", "auditor"] * 2])
    lost_in_flight = Counter(endpoint.roles()) - needed
    assert len(recorded()) == needed.total()
    assert lost_in_flight <= Counter(roles)
    assert what != "server" or not lost_in_flight
