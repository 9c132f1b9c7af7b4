"""The graph in a real Neo4j: an update near chapters 50 and 2,000, a rebuild against SQLite's, and rewrites."""

import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median

from evals.benchmarks.long_book import LATE, SIZE, short_and_long, simulated_chapter, write_record
from evals.benchmarks.neo4j_server import neo4j_server
from evals.rig import Rig, report, rig
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.live_graph.graph import update_graph
from novel_store.story.index import discard_index, story
from schemas.user_config import Neo4j


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def index(book: Book) -> None:
    with story(book):
        pass


def one_more_chapter(bench: Rig, book: Book, neo4j: Neo4j) -> float:
    """What the graph's activity takes, from connecting to the commit."""
    number = book.next_chapter()
    write_record(book, number, *simulated_chapter(bench.sim.model, book.language(), number, SIZE))
    index(book)
    return seconds(partial(update_graph, book, neo4j))


def rewritten(bench: Rig, book: Book, neo4j: Neo4j, number: int) -> float:
    book.file(chapter_paths(number).settlement).unlink()
    write_record(book, number, *simulated_chapter(bench.sim.model, book.language(), number, SIZE))
    index(book)
    return seconds(partial(update_graph, book, neo4j))


def main() -> bool:
    with rig() as bench, neo4j_server() as neo4j:
        short, long = short_and_long(bench)
        update_graph(short, neo4j)
        discard_index(long)
        sqlite = seconds(partial(index, long))
        first, again = (seconds(partial(update_graph, long, neo4j, anew=True)) for __ in range(2))
        turns = [[one_more_chapter(bench, book, neo4j) for book in (short, long)] for __ in range(10)]
        near, far = (rewritten(bench, long, neo4j, number) for number in (LATE - 5, 3))
    early, late = map(median, zip(*turns, strict=True))
    return all(
        [
            report("a chapter near 2,000 ÷ near 50", late / early, 1.5, f"{late * 1e3:.0f} ms, {early * 1e3:.0f} ms"),
            report("the first build ÷ SQLite's", first / sqlite, 3, f"{first:.1f} s against {sqlite:.1f} s"),
            report("a rebuild ÷ SQLite's", again / sqlite, 3, f"{again:.1f} s, with the old graph's removal"),
            report("a rewrite of a recent chapter ÷ a rebuild", near / again, 0.5, f"{near:.1f} s"),
            report("a rewrite of chapter 3 ÷ a rebuild", far / again, 1.2, f"{far:.1f} s"),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
