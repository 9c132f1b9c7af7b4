"""Records a book that is in the middle of a chapter, a paused batch and a reading: `python record_unfinished.py FILE`.

Run it with release 0.1.0 (commit 0be4727) on PYTHONPATH. The text is the simulated model's.
"""

import sys
import threading
import zipfile
from collections import Counter

from evals.benchmarks.rig import rig

from evals.benchmarks.long_book import simulated_chapter
from evals.sim.model import SimulatedModel
from evals.sim.server import SimServer


class Stalling(SimServer):
    """Leaves a chosen call unanswered until the end."""

    def __init__(self):
        super().__init__(SimulatedModel())
        self.left, self.stalled, self.ended = Counter(), threading.Semaphore(0), threading.Event()

    def respond(self, exchange):
        self.left[role := exchange.asked.role] -= 1
        if self.left[role] == 0:
            self.stalled.release()
            self.ended.wait()
        return super().respond(exchange)


def leave_unfinished(bench):
    """Chapters 1 to 3 are imported, and 4 is settled. 5 is at S5, and the audit has done only part of the book."""
    bench.environment["LOGNAME"] = "author"
    bench.new_book("--name", "The Ferry", "--language", "en", "--chapter-min", 200, "--chapter-max", 400)
    texts = (f"Chapter {n}\n\n{simulated_chapter(bench.sim.model, 'en', n, 250)[0].body}" for n in (1, 2, 3))
    (bench.folder / "novel.txt").write_text("\n\n".join(texts), encoding="utf-8")
    bench.inkgate("import", "novel.txt", "--yes")
    bench.inkgate("confirm", "--all")
    for role, call, command in (("reviewer", 2, "batch --chapters 3 --approve-clean"), ("book_auditor", 3, "audit")):
        bench.sim.left[role] = call
        bench.inkgate(*command.split(), "--detach")
        assert bench.sim.stalled.acquire(timeout=120), command
    bench.inkgate("pause")


if __name__ == "__main__":
    with rig(sim=Stalling()) as bench, zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as archive:
        leave_unfinished(bench)
        bench.inkgate("engine", "stop")
        bench.sim.ended.set()
        for file in sorted((book := bench.folder / "book").rglob("*")):
            if file.is_file() and ".inkgate" not in file.parts:
                archive.writestr(file.relative_to(book).as_posix(), file.read_bytes())
