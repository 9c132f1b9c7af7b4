"""One batch of 2,000 chapters, with 5% of calls failing. It takes some 30 minutes; an argument sets another length."""

import json
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import psutil

from evals.rig import Rig, report, rig
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.calls.spending import spent_by

FAULTS = 0.05
KB_A_CHAPTER = 300


def peak_memory(pid: int, until: threading.Event, peaks: list[int]) -> None:
    worker = psutil.Process(pid)
    while not until.wait(1):
        peaks.append(worker.memory_info().rss)


def seconds(book: Book, chapters: range) -> float:
    """From the settlement before the first to that of the last, by the files' own times."""
    first, last = (book.root / chapter_paths(number).settlement for number in (chapters.start - 1, chapters[-1]))
    return last.stat().st_mtime - first.stat().st_mtime


def tokens(book: Book, chapters: range) -> int:
    return sum(spend.tokens for spend in spent_by(book, "chapter", chapters=chapters).values())


def size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def sizes(book: Book) -> Counter[str]:
    return Counter({name: size(book.root / name) for name in ("", "runs", ".inkgate")})


def report_disk(span: str, taken: Counter[str], chapters: int) -> bool:
    whole, runs, index = (taken[name] / chapters / 1000 for name in ("", "runs", ".inkgate"))
    parts = f"of which runs/ {runs:,.0f} and the index {index:,.0f}"
    return report(f"KB of disk for each of {span}", round(whole), KB_A_CHAPTER, parts)


def retry_quickly(bench: Rig) -> None:
    """Short pauses, so that a figure is the engine's time and not the back-off's."""
    (bench.folder / "home").mkdir(exist_ok=True)
    (bench.folder / "home/config.toml").write_text("[retry]\nfirst_seconds = 0.05\n")


def write_batch(bench: Rig, book: Book, length: int) -> list[int]:
    """Return the chapters at which it stopped. The author says `continue` once at each."""
    stops: list[int] = []
    bench.inkgate("batch", "--chapters", length, "--approve-clean")
    while (number := book.next_chapter()) <= length and number not in stops:
        stops.append(number)
        print(bench.inkgate("status"), flush=True)
        bench.inkgate("continue")
    return stops


def night(bench: Rig, length: int) -> list[bool]:
    bench.new_book("--language", "zh-CN", "--chapter-min", 2500, "--chapter-max", 3500)
    retry_quickly(bench)
    [worker] = json.loads(bench.inkgate("engine", "start", "--json"))["workers"]
    book = Book(bench.folder / "book")
    done, peaks, began = threading.Event(), list[int](), time.monotonic()
    threading.Thread(target=peak_memory, args=(worker["pid"], done, peaks)).start()
    try:
        stops = write_batch(bench, book, length)
    finally:
        done.set()

    settled = len(book.settled())
    if not report("chapters settled", settled, length, f"in {time.monotonic() - began:,.0f} s", at_least=True):
        print(bench.inkgate("status"))
        return [False]
    early, late = range(length // 20 + 1, length // 10 + 1), range(length - length // 20 + 1, length + 1)
    each = f"{seconds(book, late) / len(late):.2f} s a chapter against {seconds(book, early) / len(early):.2f} s"
    return [
        report("stops for the author", len(stops), 0, " ".join(f"at chapter {number:,}" for number in stops)),
        report("time, late ÷ early", seconds(book, late) / seconds(book, early), 1.25, each),
        report(
            "tokens, late ÷ early",
            tokens(book, late) / tokens(book, early),
            1.1,
            f"{tokens(book, late) // len(late):,} a chapter",
        ),
        report("the worker's peak MB", max(peaks) / 1e6, 300),
        report_disk(f"{settled:,} chapters", sizes(book), settled),
    ]


if __name__ == "__main__":
    with rig(faults=FAULTS) as made:
        sys.exit(not all(night(made, int(sys.argv[1]) if sys.argv[1:] else 2000)))
