"""Every page of the studio, loaded in Chromium, on a book of 2,000 chapters against one of 50."""

import json
import re
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from playwright.sync_api import Page

from evals.benchmarks.browser import chromium, chromium_program
from evals.benchmarks.long_book import EARLY, LATE, SIZE, extend, short_and_long, write_calls
from evals.command_line import inkgate_command
from evals.rig import Rig, report, rig
from novel_store.book.extras import new_slot
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.disk.files import to_json
from novel_store.feedback import comments
from novel_store.feedback.files import new_id
from schemas.base import now
from schemas.feedback import Comment, Person

LENGTHS, ROUNDS, LIMIT = {"short": EARLY, "long": LATE}, 5, 1.5

# Each view's address, and something that is on it only when it has been drawn with the book's content.
# A page of sections.js that has no view here is loaded at its bare name.
PAGES = {
    "inbox": ("inbox", ".entry"),
    "extracted state": ("proposals", ".change"),
    "set-up": ("setup", "form"),
    "choose": ("choose/{choosing}", ".option .actions"),
    "contents": ("chapters", ".entry"),
    "review: text": ("review/{waiting}", ".prose"),
    "review: versions": ("review/{waiting}/versions", ".diff .prose"),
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
    "a prologue": ("extra/{prologue}", ".prose"),
    "outline": ("outline", ".stretch"),
    "audit": ("audit", "h2.rule"),
    "readers": ("readers", ".invited"),
}
ON_THE_SHELF = {"shelf": ("shelf", ".shelved")}
FOR_GUESTS = {
    "guest 1": {"contents": ("contents", ".entry")},
    "guest 2": {"chapter": ("read/{waiting}", ".prose")},
    "guest 3": {"settled chapter": ("read/{middle}", ".thread")},
    "guest 4": {"options": ("read/{choosing}", ".option")},
}
PROLOGUE = PurePosixPath(new_slot(0, 1, "extra").path)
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


def comment_on(book: Book, number: int) -> None:
    guest, seen = Person(name=f"读者{number // 25}", role="reader"), book.settlement(number).text_sha256
    with book.lock():
        comments.add(book, number, Comment(id=new_id(), at=now(), by=guest, words="再慢一点。", text_sha256=seen))


def furnish(bench: Rig, book: Book, last: int) -> None:
    """Each chapter has calls, a line of the author's outline and a comment. One waits, repaired; one has options."""
    run, outline = partial(bench.inkgate, book=book.root.name), bench.folder / "outline.txt"
    extend(book, bench.sim.model, up_to=last, size=SIZE)
    (book.root / PROLOGUE).parent.mkdir(exist_ok=True)
    (book.root / PROLOGUE).write_text(book.text(chapter_paths(1).manuscript), encoding="utf-8")
    for number in range(1, last + 1):
        write_calls(book, number)
        comment_on(book, number)
    outline.write_text("".join(f"第{n}章 渡口\n沈砚赶路。\n\n" for n in range(1, last + 1)), encoding="utf-8")
    run("outline", outline, "--from", 1, "--yes")
    run("audit", "1-10")
    run("ask", "沈砚在哪里？")
    run("work", "--auto")
    run("revision", last + 1, "--why", "Tighten the opening.")
    run("work", last + 2)
    propose_again(book)


def make_books(bench: Rig) -> None:
    for book, last in zip(short_and_long(bench), LENGTHS.values(), strict=True):
        furnish(bench, book, last)
    bench.inkgate("engine", "stop", book="short")


@contextmanager
def studio(bench: Rig, book: str) -> Iterator[dict[str, str]]:
    """Its links: the author's, the shelf's, and a guest's for each view, since a guest may ask only so much a minute.

    It has a home of its own, so that its shelf has one book.
    """
    bench = replace(bench, environment=bench.environment | {"INKGATE_HOME": str(bench.folder / f"home-{book}")})
    command = inkgate_command(bench.folder / book, "studio", "--no-open", "--port", 0, "--json")
    with subprocess.Popen(
        command, env=bench.environment, cwd=bench.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as served:
        try:
            assert served.stdout
            url = json.loads(b"".join(iter(served.stdout.readline, b"}\n")) + b"}")["url"]
            terms = "--role", "editor", "--chapters", "1-", "--json"
            guests = {name: json.loads(bench.inkgate("invite", name, *terms, book=book))["url"] for name in FOR_GUESTS}
            yield {"author": url, "shelf": f"{url}shelf/", **guests}
        finally:
            served.terminate()


def views_of(tab: Page, link: str, named: dict[str, tuple[str, str]]) -> dict[str, tuple[str, str]]:
    tab.goto(link)
    pages = tab.evaluate("import('./sections.js').then((map) => map.sections().flatMap((s) => Object.keys(s.pages)))")
    tab.close()
    covered = {re.split("[/?]", path)[0] for path, _ in named.values()}
    return named | {page: (page, "main > :not(.empty)") for page in pages if page not in covered}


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
        f"{links[name]}#/{path.format(waiting=last + 1, choosing=last + 2, middle=last // 2, prologue=PROLOGUE.stem)}"
        for name, last in LENGTHS.items()
    ]
    rounds = [[load(tab, address) for address in addresses] for _ in range(ROUNDS + 1)]
    tab.close()
    short, long = map(statistics.median, zip(*rounds[1:], strict=True))
    return short, long


def measure(bench: Rig, program: str) -> bool:
    results = []
    with ExitStack() as stack:
        served = {name: stack.enter_context(studio(bench, name)) for name in LENGTHS}
        links = {whose: {name: served[name][whose] for name in LENGTHS} for whose in served["short"]}
        window = stack.enter_context(chromium(program)).new_context()
        views = {
            "author": views_of(window.new_page(), links["author"]["short"], PAGES),
            "shelf": views_of(window.new_page(), links["shelf"]["short"], ON_THE_SHELF),
            **FOR_GUESTS,
        }
        for whose, named in views.items():
            for name, view in named.items():
                short, long = medians(window.new_page(), links[whose], *view)
                times = f"{long:.0f} ms against {short:.0f} ms"
                results.append(report(f"{whose}: {name}, 2,000 ÷ 50", long / short, LIMIT, times))
        short, long = medians(window.new_page(), links["author"], *WHOLE_IMPACT)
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
