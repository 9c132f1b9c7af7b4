"""A shelf on Temporal's production server, PostgreSQL and two workers, while each of them fails. It needs Go."""

import argparse
import os
import shutil
import signal
import statistics
import sys
import time
from pathlib import Path

import psutil

from evals.benchmarks.storm import report_breaches
from evals.cluster.postgres import postgres
from evals.cluster.run import ClusterRun, Outcome, ShelfRecorder
from evals.cluster.temporal import temporal
from evals.rig import report, rig
from evals.sim.model import SimulatedModel
from novel_store.book.served_shelf import TAKEOVER_SECONDS

CALL_SECONDS, MEGABYTES_A_BOOK, FAULTS = 2, 10, 4
_PARTS = ("workers", "server", "database", "simulated model", "checks")


def _tell(line: str) -> None:
    print(time.strftime("%X"), line, file=sys.stderr, flush=True)


def tell_speed(outcome: Outcome, chapters: int) -> None:
    seconds, used = outcome.used["seconds"], outcome.used
    print(f"{chapters:,} chapters in {seconds:,} s: {3600 * chapters / seconds:,.0f} an hour, with the faults.")
    print(f"CPU seconds, of {seconds * (os.cpu_count() or 1):,} on this machine (in all, for a chapter):")
    for part in _PARTS:
        print(f"  {part:<16} {used[part]:6,} {used[part] / chapters:6.2f}")
    counts = (f"{count / chapters:,.1f} {name}" for name, count in used.items() if name not in (*_PARTS, "seconds"))
    print(f"For a chapter: {', '.join(counts)}.\nLoad average in the last five minutes: {psutil.getloadavg()[1]:.1f}.")
    print("Calls in flight, calls made again, and a book's seconds between calls (median, worst):")
    for fault in outcome.faults:
        waits = f"{statistics.median(fault.waits):5.0f} {max(fault.waits):5.0f}"
        print(f"  {fault.name:<22} {fault.in_flight:4} {fault.lost:4} {waits}")


def judge(outcome: Outcome) -> list[bool]:
    struck = sum(fault.in_flight > 0 for fault in outcome.faults)
    met = [report("faults struck with calls in flight", struck, FAULTS, at_least=True)]
    for worker in (worker for worker in outcome.workers if worker.most_books > 1):
        each = (worker.peak_megabytes - outcome.one_book_megabytes) / (worker.most_books - 1)
        detail = f"{worker.peak_megabytes:.0f} MB with {worker.most_books}, {outcome.one_book_megabytes:.0f} with one"
        met.append(report(f"MB for each further book, {worker.name} worker", each, MEGABYTES_A_BOOK, detail))
    met.append(report("most books open in one worker", max(w.most_books for w in outcome.workers), 2, at_least=True))
    return met + report_breaches(outcome.breaches)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--books", type=int, default=100)
    parser.add_argument("--chapters", type=int, default=5, help="in each book")
    parser.add_argument("--takeover", type=float, default=TAKEOVER_SECONDS, help="a worker is frozen for twice this")
    parser.add_argument("--keep", type=Path, help="a new folder, to which the shelf and the logs are copied")
    given = parser.parse_args()
    if given.books < 2 or given.chapters < 1 or not 0 < given.takeover <= 60:
        parser.error("give at least 2 books and 1 chapter, and a takeover of up to 60 seconds")
    if missing := [program for program in ("go", "pg_config") if not shutil.which(program)]:
        sys.exit(f"This benchmark needs Go and PostgreSQL's server. Not found: {', '.join(missing)}.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # The servers are then stopped on the way out.
    recorder = ShelfRecorder(SimulatedModel(), latency=CALL_SECONDS)
    with rig(sim=recorder) as bench:
        try:
            with (
                postgres(bench.folder / "postgres.log") as database,
                temporal(database, bench.folder / "temporal.log") as server,
            ):
                size = {"books": given.books, "chapters": given.chapters, "takeover": given.takeover}
                outcome = ClusterRun(bench, recorder, database, server, **size, tell=_tell).run()
        finally:
            if given.keep:
                shutil.copytree(bench.folder, given.keep, ignore=shutil.ignore_patterns("indexes"))
    if outcome.used:
        tell_speed(outcome, given.books * given.chapters)
    return all(judge(outcome))


if __name__ == "__main__":
    sys.exit(not main())
