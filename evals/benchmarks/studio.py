"""Every page of the studio, loaded in Chromium, on a book of 2,000 chapters against one of 50."""

import json
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from playwright.sync_api import Page

from evals.benchmarks.browser import chromium, chromium_program
from evals.benchmarks.long_book import EARLY, LATE, one_story_twice, write_calls
from evals.command_line import inkgate_command
from evals.rig import Rig, report, rig
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.disk.files import to_json

LENGTHS, ROUNDS = {"short": EARLY, "long": LATE}, 9

# Each page's address, and something that is on it only when it has been drawn with the book's content.
PAGES = {
    "inbox": ("inbox", ".entry"),
    "extracted state": ("proposals", ".change"),
    "set-up": ("setup", "form"),
    "choose": ("choose/{choosing}", ".option .actions"),
    "contents": ("chapters", ".entry"),
    "review: text": ("review/{waiting}", ".prose"),
    "review: repairs": ("review/{waiting}/repairs", ".diff .prose"),
    "review: reports": ("review/{waiting}/reports", ".reports"),
    "review: state changes": ("review/{waiting}/changes", ".change"),
    "review: edit": ("review/{waiting}/editor", "textarea"),
    "a settled chapter": ("review/{middle}", ".prose"),
    "timeline": ("timeline?show=all", ".strand"),
    "who knows": ("secrets?show=all", ".knowers"),
    "who knows, halfway": ("secrets?show=all&at={middle}", ".knowers"),
    "relationships": ("graph", ".node"),
    "relationships, the hero halfway": ("graph?name=沈砚&at={middle}", ".node"),
    "cards": ("cards", ".card"),
    "the hero's card": ("cards?name=沈砚", ".tie"),
    "search": ("search?q=沈砚", ".hit"),
    "impact of chapter 1, the nearest chapters": ("impact?chapter=1", ".impact"),
    "spend": ("spend", ".sums tr:nth-child(50)"),
}
WHOLE_IMPACT = ("impact?chapter=1", ".verdict-line:not(.running)")

_WATCH = """new MutationObserver((_, watch) => {
    if (!document.querySelector(%s)) return;
    watch.disconnect();
    document.body.getBoundingClientRect();
    window.drawnAfter = performance.now();
}).observe(document, {childList: true, subtree: true})"""


def propose_again(book: Book) -> None:
    """As if the whole book had been imported, and every chapter's extraction were waiting."""
    for record in map(book.settlement, book.settled()):
        extracted = record.delta.data() | {"chapter": record.chapter, "text_sha256": record.text_sha256}
        (book.root / chapter_paths(record.chapter).extracted).write_text(to_json(extracted), encoding="utf-8")


def make_books(bench: Rig) -> None:
    """Each has one repaired chapter that waits for approval, and the next waits for a choice."""
    one_story_twice(bench, LENGTHS["short"], LENGTHS["long"])
    for name, last in LENGTHS.items():
        for number in range(1, last + 1):
            write_calls(Book(bench.folder / name), number)
        bench.inkgate("work", "--auto", book=name)
        bench.inkgate("revision", last + 1, "--why", "Tighten the opening.", book=name)
        bench.inkgate("work", last + 2, book=name)
        propose_again(Book(bench.folder / name))
    bench.inkgate("engine", "stop", book="short")


@contextmanager
def studio(bench: Rig, book: str) -> Iterator[str]:
    command = inkgate_command(bench.folder / book, "studio", "--no-open", "--port", 0, "--json")
    with subprocess.Popen(
        command, env=bench.environment, cwd=bench.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as served:
        try:
            assert served.stdout
            yield json.loads(b"".join(iter(served.stdout.readline, b"}\n")) + b"}")["url"]
        finally:
            served.terminate()


def load(tab: Page, address: str) -> float:
    """Milliseconds from the start of navigation until the content is laid out, by the page's own clock."""
    tab.goto(address, wait_until="commit")
    taken = float(tab.wait_for_function("() => window.drawnAfter").json_value())
    tab.wait_for_function("() => !document.querySelector('.verdict-line.running')")
    tab.goto("about:blank")
    return taken


def medians(tab: Page, links: dict[str, str], path: str, drawn: str) -> tuple[float, float]:
    """The books take turns. The first load of each, which fills the caches, is left out."""
    tab.add_init_script(_WATCH % json.dumps(drawn))
    addresses = [
        f"{links[name]}#/{path.format(waiting=last + 1, choosing=last + 2, middle=last // 2)}"
        for name, last in LENGTHS.items()
    ]
    rounds = [[load(tab, address) for address in addresses] for _ in range(ROUNDS + 1)]
    tab.close()
    short, long = map(statistics.median, zip(*rounds[1:], strict=True))
    return short, long


def measure(bench: Rig, program: str) -> bool:
    results = []
    with ExitStack() as stack:
        links = {name: stack.enter_context(studio(bench, name)) for name in LENGTHS}
        window = stack.enter_context(chromium(program)).new_context()
        for name, page in PAGES.items():
            short, long = medians(window.new_page(), links, *page)
            results.append(report(f"{name}, 2,000 ÷ 50", long / short, 2, f"{long:.0f} ms against {short:.0f} ms"))
        short, long = medians(window.new_page(), links, *WHOLE_IMPACT)
        print(f"The impact page has searched every later chapter after {long:.0f} ms, against {short:.0f} ms.")
    return all(results)


def main() -> bool:
    if not (program := chromium_program()):
        sys.exit("This benchmark needs chromium on PATH.")
    with rig() as bench:
        make_books(bench)
        return measure(bench, program)


if __name__ == "__main__":
    sys.exit(not main())
