"""A crash storm: kill -9 at random moments in batches, with provider faults, full disks and lost databases."""

import argparse
import os
import signal
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import active_children
from pathlib import Path

from evals.rig import report
from evals.storm.checks import Breach, Kind
from evals.storm.faults import draw
from evals.storm.run import Tally, run_storm

RESUME_SECONDS = 6
_CHECKS: dict[Kind, str] = {
    "chapters": "chapters lost or doubled",
    "torn": "torn files",
    "unapproved": "unapproved writes",
    "repeated": "recorded model calls repeated",
    "charges": "charges lost or doubled",
    "wasted": "replies dropped with no kill to blame",
    "stuck": "stalls, tracebacks and stray processes",
}


def _tell(seed: int, line: str) -> None:
    print(time.strftime("%X"), f"seed {seed}, {line}", file=sys.stderr, flush=True)


def _clear_up_when_terminated() -> None:
    """Each book has processes and a mount of its own, which would otherwise stay behind."""

    def leave(*_: object) -> None:
        for process in active_children():
            process.terminate()
        raise SystemExit(1)

    signal.signal(signal.SIGTERM, leave)


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common()) or "none"


def tell(tally: Tally, kills: int) -> list[bool]:
    print(f"In all: {_listed(tally.counts)}. The full disk was {tally.disk}.")
    print(f"Killed: {_listed(tally.kills)}.\nThe kills fell in: {_listed(tally.moments)}.")
    print(f"Calls lost in flight: {tally.lost.total()} ({_listed(tally.lost)}).")
    print("Seconds from the kill, or from room on the disk, to the next step (median, 95th percentile, worst):")
    everything = [seconds for taken in tally.resumed.values() for seconds in taken]
    for name, taken in [*sorted(tally.resumed.items()), *([("any", everything)] if everything else [])]:
        high = sorted(taken)[len(taken) * 95 // 100]
        print(f"  {name:<24} {statistics.median(taken):5.1f} {high:5.1f} {max(taken):5.1f}   of {len(taken)}")
    met = [report("kills", tally.kills.total(), kills, at_least=True)]
    if everything:
        met.append(report("median seconds to the next step", statistics.median(everything), RESUME_SECONDS))
    return met + report_breaches(tally.breaches)


def report_breaches(breaches: set[Breach]) -> list[bool]:
    met = []
    for kind, name in _CHECKS.items():
        found = sorted(what for each, what in breaches if each == kind)
        met.append(report(name, len(found), 0, "".join(f"\n         {what}" for what in found[:10])))
    return met


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kills", type=int, nargs="?", default=500)
    parser.add_argument("--seed", type=int, default=1, help="the first book's; each further book has the next")
    parser.add_argument("--books", type=int, default=4, help="how many share the kills, side by side")
    parser.add_argument("--minutes", type=float, help="strike no more after this long, and check what there is")
    parser.add_argument("--no-mount", action="store_true", help="limit the size of files, even if a tmpfs may be had")
    parser.add_argument("--keep", type=Path, help="where a book that fails is copied; by default, a temporary folder")
    given = parser.parse_args()
    if min(given.kills, given.books) < 1:
        parser.error("kills and --books must be at least 1")
    until, total = given.minutes and time.time() + 60 * given.minutes, Tally()
    shares = {given.seed + n: len(range(n, given.kills, given.books)) for n in range(min(given.books, given.kills))}
    keep = given.keep or Path(tempfile.gettempdir(), f"inkgate-failed-storm-{os.getpid()}")
    each = partial(run_storm, until=until, mount=not given.no_mount, keep=keep)
    _clear_up_when_terminated()
    with ProcessPoolExecutor(len(shares), initializer=_clear_up_when_terminated) as pool:
        for future in [pool.submit(each, draw(n, seed), seed, tell=partial(_tell, seed)) for seed, n in shares.items()]:
            total.add(future.result())
    if total.breaches:
        print(f"Each book that failed is in {keep}, with its logs.")
    return all(tell(total, given.kills))


if __name__ == "__main__":
    sys.exit(not main())
