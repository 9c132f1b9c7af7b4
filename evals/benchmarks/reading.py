"""Extracting and auditing 100 imported chapters, with default settings and a model that takes 2 s a call."""

import json
import sys
import time

from evals.benchmarks.long_book import simulated_chapter
from evals.rig import Rig, report, rig
from evals.sim.server import Exchange

CHAPTERS, LENGTH, LATENCY = 100, 3000, 2


def most_in_flight(exchanges: list[Exchange]) -> int:
    return max(sum(other.began <= each.began < (other.ended or 0) for other in exchanges) for each in exchanges)


def timed(bench: Rig, command: str) -> bool:
    """The serial time is the model's alone, for the calls that a reading in order makes. Ours is the command's."""
    bench.sim.exchanges = exchanges = list[Exchange]()
    began = time.monotonic()
    assert json.loads(bench.inkgate(command, "--json"))["reading"] is None, f"{command} did not finish"
    taken, serial = time.monotonic() - began, LATENCY * sum(each.asked.role != "reconciler" for each in exchanges)
    detail = f"{taken:.0f} s against {serial} s; {len(exchanges)} calls, at most {most_in_flight(exchanges)} at once"
    return report(f"{command} ÷ serial", taken / serial, 0.2, detail)


def main() -> bool:
    with rig() as bench:
        bench.new_book("--language", "zh-CN")
        (novel := bench.folder / "novel").mkdir()
        for number in range(1, CHAPTERS + 1):
            body = simulated_chapter(bench.sim.model, "zh", number, LENGTH)[0].body
            (novel / f"{number}.md").write_text(f"# 第{number}章\n\n{body}", encoding="utf-8")
        bench.inkgate("import", novel, "--yes", "--no-extract")
        bench.sim.latency = LATENCY
        return all([timed(bench, "extract"), timed(bench, "audit")])


if __name__ == "__main__":
    sys.exit(not main())
