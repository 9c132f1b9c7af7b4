"""Ten books at once against one alone, with a model that takes 2 s a call."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

from evals.rig import Rig, report, rig
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.plans.batch_file import batch_path, latest_batch

BOOKS, CHAPTERS = 10, 4


def run(bench: Rig, names: list[str]) -> list[float]:
    """Each book's seconds from the start of its batch to its last settlement. Its worker is already up."""
    for name in names:
        bench.new_book("--language", "zh-CN", "--chapter-min", 2500, "--chapter-max", 3500, book=name)
        bench.inkgate("engine", "start", book=name)

    def one(name: str) -> float:
        bench.inkgate("batch", "--chapters", CHAPTERS, "--approve-clean", "--detach", book=name)
        book = Book(bench.folder / name)
        batch = latest_batch(book)
        assert batch
        began, deadline = (book.root / batch_path(batch.id)).parent.stat().st_mtime, time.monotonic() + 600
        while not book.has(chapter_paths(CHAPTERS).settlement):
            assert time.monotonic() < deadline, f"{name} did not finish"
            time.sleep(0.1)
        return time.time() - began

    with ThreadPoolExecutor(len(names)) as threads:
        return list(threads.map(one, names))


def main() -> bool:
    with rig() as bench:
        bench.sim.latency = 2
        [alone], together = run(bench, ["alone"]), run(bench, [f"book-{n}" for n in range(BOOKS)])
    return report(
        "slowest of ten ÷ one alone", max(together) / alone, 1.5, f"{max(together):.0f} s against {alone:.0f} s"
    )


if __name__ == "__main__":
    sys.exit(not main())
