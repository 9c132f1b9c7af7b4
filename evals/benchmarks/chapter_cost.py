"""What a clean chapter costs, as providers count it: fresh input, a tenth of cached input, and four times output.

The figures are the usage that the simulated model reports, with its prefix cache. A call is not cached until it has
been answered, so calls that run side by side gain nothing from each other.
"""

import sys
from dataclasses import dataclass

from evals.benchmarks.long_book import EARLY, LATE, short_and_long
from evals.rig import Rig, report, rig
from evals.sim.server import Exchange
from manuscripts.prose import estimate_tokens
from novel_store.book.folder import Book

RELEASED = {"standard": {EARLY: 37_422, LATE: 43_470}, "economy": {EARLY: 28_842, LATE: 30_373}}
"""At commit 0be4727. To repeat it, copy this file, `evals/sim/server.py` and `evals/sim/prefix_cache.py` into a
checkout of that commit, change three imports to `novel_store.prose`, `novel_store.book` and `evals.benchmarks.rig`, and
run this module there."""

_LEAST_CHAPTERS = 8
_LEAST_GROWTH = 500
"""In tokens, and well under a chapter."""
_LATENCY = 0.25


@dataclass(frozen=True)
class Cost:
    """A mean over chapters."""

    chapters: int
    calls: float
    fresh: float
    cached: float
    output: float

    @classmethod
    def of(cls, chapters: list[list[Exchange]]) -> "Cost":
        calls = [call for chapter in chapters for call in chapter]
        sent, cached = sum(estimate_tokens(call.prompt) for call in calls), sum(call.cached for call in calls)
        sums = len(calls), sent - cached, cached, sum(estimate_tokens(call.reply) for call in calls)
        return cls(len(chapters), *(total / len(chapters) for total in sums))

    @property
    def total(self) -> int:
        return round(self.fresh + self.cached / 10 + 4 * self.output)

    def __str__(self) -> str:
        tokens = f"{self.fresh:,.0f} fresh, {self.cached:,.0f} cached and {self.output:,.0f} output"
        return f"{tokens} in {self.calls:.1f} calls, over {self.chapters} chapters"


def whole_cycles(bench: Rig, book: Book) -> list[list[Exchange]]:
    """Each chapter's calls, from one jump of the window up to a later one.

    Between jumps, each chapter's first call finds one more chapter in the cache. With no window, none ever does.
    """
    chapters: list[list[Exchange]] = []
    jumps: list[int] = []
    while not jumps or jumps[-1] - jumps[0] < _LEAST_CHAPTERS:
        bench.sim.exchanges = calls = list[Exchange]()
        bench.inkgate("work", "--auto", book=book.root.name)
        bench.inkgate("approve", book.next_chapter(), book=book.root.name)
        if len(chapters) > 1 and calls[0].cached < chapters[-1][0].cached + _LEAST_GROWTH:
            jumps.append(len(chapters))
        chapters.append(calls)
    bench.sim.exchanges = None
    return chapters[jumps[0] : jumps[-1]]


def costs(bench: Rig, short: Book, long: Book) -> list[bool]:
    results, bench.sim.latency = [], _LATENCY
    for mode, released in RELEASED.items():
        found = {}
        for near, book in ((EARLY, short), (LATE, long)):
            bench.inkgate("setup", "--mode", mode, book=book.root.name)
            found[near] = cost = Cost.of(whole_cycles(bench, book))
            results.append(report(f"cost, {mode}, near chapter {near:,}", cost.total, released[near], str(cost)))
        results.append(report(f"cost, {mode}, late ÷ early", found[LATE].total / found[EARLY].total, 1.1))
    bench.sim.latency = 0
    return results


def main() -> bool:
    with rig() as bench:
        return all(costs(bench, *short_and_long(bench)))


if __name__ == "__main__":
    sys.exit(not main())
