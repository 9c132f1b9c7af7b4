"""What the engine adds to a clean chapter, with an instant simulated model, at chapter 50 and at chapter 2,000."""

import asyncio
import json
import statistics
import sys
import time

from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from evals.benchmarks.bare import Bare, nothing
from evals.benchmarks.long_book import EARLY, LATE, short_and_long
from evals.rig import Rig, report, rig
from evals.sim.server import Exchange
from novel_store.book.folder import Book
from novel_store.book.paths import SETUP, chapter_paths
from novel_store.chapters.proofs import issue_proof
from novel_store.settlement.open_chapters import load_chapter
from schemas.base import Json
from schemas.decision import Decision
from schemas.workflow import CHAPTER_WORKFLOW, DECIDE_SIGNAL, DecisionSignal, WorkInput
from workers.connection import connect
from workers.identity import task_queue, workflow_id

ROUNDS = 20
LIMIT = 1.7
_LOCAL_ACTIVITY = "core_local_activity"


async def time_bare(client: Client, number: int, activities: int) -> float:
    began = time.perf_counter()
    handle = await client.start_workflow(Bare.run, activities, id=f"bare-{number}", task_queue="bare")
    await handle.signal(Bare.go)
    await handle.result()
    return time.perf_counter() - began


def proven(book: Book, number: int, **fields: object) -> Json:
    decision = Decision.model_validate({"by": "benchmark", **fields})
    with book.lock():
        return DecisionSignal(kind=decision.kind, proof=issue_proof(load_chapter(book, number), decision)).payload()


async def time_chapter(client: Client, book: Book, number: int) -> float:
    """By the public signals, since the start-up of a command is no part of the workflow."""
    began = time.perf_counter()
    handle = await client.start_workflow(
        CHAPTER_WORKFLOW,
        WorkInput(book="benchmark", target=number),
        id=workflow_id(book, number),
        task_queue=task_queue(book),
        start_signal=DECIDE_SIGNAL,
        start_signal_args=[proven(book, number, kind="work", delegated=True)],
    )
    async with asyncio.timeout(60):
        while not book.has(chapter_paths(number).trace("S5b")):
            await asyncio.sleep(0.005)
        at = load_chapter(book, number).position()
        await handle.signal(DECIDE_SIGNAL, proven(book, number, kind="approve", seen=at.seen, seen_delta=at.seen_delta))
        await handle.result()
    return time.perf_counter() - began


async def count_activities(client: Client, book: Book, number: int) -> int:
    """In a chapter's history, where a local activity is a marker."""
    history = await client.get_workflow_handle(workflow_id(book, number)).fetch_history()
    return sum(
        event.HasField("activity_task_scheduled_event_attributes")
        or event.marker_recorded_event_attributes.marker_name == _LOCAL_ACTIVITY
        for event in history.events
    )


async def time_both(client: Client, book: Book, number: int) -> tuple[float, float, int]:
    chapter = await time_chapter(client, book, number)
    activities = await count_activities(client, book, number)
    return chapter, await time_bare(client, number, activities), activities


async def against_bare(bench: Rig, book: Book, around: int) -> bool:
    """The two take turns, so that a busy moment falls on both alike."""
    address = json.loads(bench.inkgate("engine", "start", "--json", book=book.root.name))["address"]
    client, first = await connect({"target_host": address}), book.next_chapter()
    numbers = range(first, first + ROUNDS + 1)
    unsandboxed = UnsandboxedWorkflowRunner()  # As a book's worker is.
    async with Worker(client, task_queue="bare", workflows=[Bare], activities=[nothing], workflow_runner=unsandboxed):
        rounds = [await time_both(client, book, number) for number in numbers]
    assert book.settled()[-ROUNDS - 1 :] == list(numbers) and around in numbers
    # The first of each warms its worker up.
    chapter, bare, activities = map(statistics.median, zip(*rounds[1:], strict=True))
    taken = f"{1000 * chapter:.0f} ms against {1000 * bare:.0f} ms, with {activities:.0f} activities each"
    return report(f"chapter {around:,} ÷ bare workflow", chapter / bare, LIMIT, taken)


def in_a_row(exchanges: list[Exchange]) -> int:
    """The longest chain of calls in which each began after the one before it had ended."""
    count, free_at = 0, 0.0
    for began, ended in sorted(((e.began, e.ended or e.began) for e in exchanges), key=lambda pair: pair[1]):
        if began >= free_at:
            count, free_at = count + 1, ended
    return count


def main() -> bool:
    with rig() as bench:
        short, long = short_and_long(bench)
        results = [asyncio.run(against_bare(bench, short, EARLY)), asyncio.run(against_bare(bench, long, LATE))]
        bench.sim.latency, bench.sim.exchanges = 0.3, []
        bench.inkgate("work", "--auto", book="short")
        status = ["-m", "inkgate", "--root", short.root, "status"]
        pydantic: list[object] = ["-c", "from pydantic import BaseModel"]
        times = bench.medians({"status": [*status], "pydantic": pydantic})
        taken = f"{times['status'] * 1000:.0f} ms against {times['pydantic'] * 1000:.0f} ms, with a chapter open"
        results += [
            report("model calls", len(bench.sim.exchanges), 6),
            report("model calls in a row", in_a_row(bench.sim.exchanges), 5),
            report("status ÷ importing pydantic", times["status"] / times["pydantic"], 1.5, taken),
        ]
        edit = ["-c", "import os, sys; os.utime(sys.argv[1])", short.file(SETUP)]
        afresh = bench.medians({"edit": [*edit], "status": [*status], "pydantic": pydantic})
        results.append(report("the same, just after an edit", afresh["status"] / afresh["pydantic"], 1.5))
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
