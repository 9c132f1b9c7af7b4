"""The cluster benchmark's verdicts. The benchmark itself needs Go and PostgreSQL, and takes minutes."""

import time

from evals.cluster.run import Fault, ShelfRecorder, blame
from evals.sim.model import SimulatedModel
from tests.support.books import make_book
from tests.support.stages import Stages


def test_a_call_is_held_against_its_own_book_and_may_be_lost_only_by_a_worker_that_was_struck(tmp_path):
    recorder = ShelfRecorder(SimulatedModel())
    recorder.book = tmp_path
    books = [make_book(tmp_path / name, project_title=name) for name in ("book-001", "book-002")]
    with recorder.in_background():
        for book in books:
            Stages(book, recorder).write(until="S0")
    assert [call.book for call in recorder.received] == [book.root for book in books]
    assert list(blame(recorder, [])) == []

    [record] = books[1].root.glob("runs/*/*/calls/*.json")
    record.unlink()
    sender, now = recorder.received[1].sender, time.monotonic()
    others = [Fault("server", now, 1, None), Fault("another", now, 1, "other"), Fault("earlier", now - 60, 1, sender)]
    [(kind, what)] = blame(recorder, others)
    assert kind == "wasted" and what.startswith("book-002")
    assert list(blame(recorder, [*others, own := Fault("killed", now, 1, sender)])) == [] and own.lost == 1
