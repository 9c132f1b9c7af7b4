"""What a chapter adds to the book's folder, and what it writes again, at chapter 50 and at chapter 2,000."""

import os
import sys
from collections import Counter
from pathlib import Path

from evals.benchmarks.long_book import short_and_long
from evals.benchmarks.night import FAULTS, report_disk, retry_quickly, sizes
from evals.rig import Rig, rig
from novel_store.book.folder import Book

CHAPTERS, WATCHED = 20, 5


def write(bench: Rig, book: Book, chapters: int) -> None:
    last = book.next_chapter() + chapters - 1
    bench.inkgate("batch", "--chapters", chapters, "--approve-clean", book=book.root.name)
    assert book.is_settled(last)


def files(book: Book) -> dict[Path, os.stat_result]:
    return {file.relative_to(book.root): file.stat() for file in book.root.rglob("*") if file.is_file()}


def replaced(bench: Rig, book: Book) -> str:
    """A file that is written whole takes the place of the old one, so its inode changes."""
    found, after = Counter[str](), files(book)
    for _ in range(WATCHED):
        write(bench, book, 1)
        before, after = after, files(book)
        for path in (path for path in before.keys() & after.keys() if before[path].st_ino != after[path].st_ino):
            found[(path.parent if path.suffix == ".md" else path).as_posix()] += after[path].st_size
    largest = ", ".join(f"{name} {size / WATCHED / 1000:,.0f}" for name, size in found.most_common(3))
    return f"{found.total() / WATCHED / 1000:,.0f} KB of older files written again ({largest})"


def measure(bench: Rig, book: Book) -> bool:
    write(bench, book, 1)  # The first also makes the plans.
    before, first = sizes(book), book.next_chapter()
    write(bench, book, CHAPTERS)
    met = report_disk(f"chapters {first:,}–{first + CHAPTERS - 1:,}", sizes(book) - before, CHAPTERS)
    print(f"       and, for each chapter, {replaced(bench, book)}", flush=True)
    return met


if __name__ == "__main__":
    with rig(faults=FAULTS) as made:
        retry_quickly(made)
        met = [measure(made, book) for book in short_and_long(made)]
    sys.exit(not all(met))
