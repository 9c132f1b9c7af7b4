"""A wave of a reading, on the real engine."""

import shutil
import threading
from collections import Counter

from novel_store.extraction.extracted import extracted_chapters
from novel_store.upkeep.health import diagnose
from tests.support.books import bring
from tests.support.command import eventually
from tests.support.temporal import history_of, labels
from tests.workers.test_crashes import kill


def test_a_wave_that_is_killed_or_cancelled_repeats_only_its_calls_in_flight(alone, isolated, book, endpoint):
    bring(book, *(f"Orla crossed the river on day {n}." for n in range(1, 7)))
    reached, released = threading.Semaphore(0), threading.Event()

    def held(exchange):
        reached.release()
        released.wait(60)

    for _ in range(2):
        endpoint.script_chapters("archivist", {3: held})
    alone("extract", "--detach")
    assert reached.acquire(timeout=60)
    eventually(lambda: len(list(book.root.glob("runs/reading/*/calls/*.json"))) == 5)
    assert alone("status", "--json").json["reading"]["detail"] == "extracting chapter 2–6 of 6"
    kill(isolated, "database")
    shutil.rmtree(book.root / ".inkgate")
    alone("continue", "--detach")
    assert reached.acquire(timeout=60)
    assert alone("cancel", "--json").json["reading"] is None
    released.set()

    assert "chapter 2–6/6: " in alone("extract").out
    asked = Counter(each.asked.chapter for each in endpoint.exchanges if each.asked.role == "archivist")
    assert asked.pop(3) <= 3 and set(asked.values()) == {1}
    assert (extracted_chapters(book), diagnose(book)) == ([1, 2, 3, 4, 5, 6], [])
    told = " ".join(labels(history_of(book, "reading")))
    assert "extracting chapter 3" in told and "reconciling from chapter 2" in told
