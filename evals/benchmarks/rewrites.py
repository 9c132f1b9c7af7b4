"""Planted rewrites of a generated book: does `impact` find every chapter that the story's ground truth says depends?"""

import json
import sys
from collections.abc import Callable
from random import Random

from evals.benchmarks.long_book import extend
from evals.rig import Rig, report, rig
from evals.sim.lines import Line
from evals.sim.world import Slot, World
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths

LENGTH, REWRITES = 300, 60
_SLOTS: dict[str, Callable[[dict[str, str]], Slot]] = {
    "trait": lambda said: Slot("trait", said["who"], said["key"]),
    "rule": lambda said: Slot("rule", said["thing"], said["key"]),
    "gives": lambda said: Slot("holder", said["thing"]),
    "dies": lambda said: Slot("life", said["who"]),
    "hides": lambda said: Slot("ledger", said["matter"], "secret"),
    "borrows": lambda said: Slot("ledger", said["matter"], "cost"),
    "wants": lambda said: Slot("ledger", said["matter"], "desire"),
    "plants": lambda said: Slot("ledger", said["matter"], "thread"),
}


def dependents(world: World, number: int, line: Line) -> set[int]:
    """The chapters that need the fact as this line left it."""
    slot, found = _SLOTS[line.kind](line.slots), set()
    for later in range(number + 1, LENGTH + 1):
        episode = world.chapter(later)
        if slot in episode.depends_on:
            found.add(later)
        if line.kind == "gives" and any(o.kind == "gives" and o.slots["thing"] == slot.subject for o in episode.lines):
            break
    return found


def flagged(bench: Rig, book: Book, number: int, line: Line) -> set[int]:
    """Take the line out of the manuscript, as an author would, ask, and put it back."""
    file = book.root / chapter_paths(number).manuscript
    text = file.read_text(encoding="utf-8")
    file.write_text(text.replace(line.text("zh") + "\n\n", ""), encoding="utf-8")
    findings = json.loads(bench.inkgate("impact", number, "--json"))["findings"]
    file.write_text(text, encoding="utf-8")
    return {finding["chapter"] for finding in findings}


def main() -> bool:
    with rig() as bench:
        bench.new_book("--language", "zh-CN")
        book, world = Book(bench.folder / "book"), bench.sim.model.worlds["zh"]
        extend(book, bench.sim.model, up_to=LENGTH, size=1000)
        by_kind: dict[str, list[tuple[int, Line]]] = {kind: [] for kind in _SLOTS}
        for number in range(1, LENGTH // 2):
            episode = world.chapter(number)
            for line in (line for line in episode.lines if line.kind in _SLOTS):
                restated = (
                    line.kind == "trait" and line is next(o for o in episode.lines if o.kind == "trait") and number > 1
                )
                by_kind[line.kind] += [] if restated else [(number, line)]
        random, each = Random(0), REWRITES // len(_SLOTS) + 1
        planted = [case for cases in by_kind.values() for case in random.sample(cases, min(each, len(cases)))]
        pairs = [(dependents(world, *case), flagged(bench, book, *case), case[1].kind) for case in planted]
    total, missed = sum(len(true) for true, *_ in pairs), [kind for true, found, kind in pairs for _ in true - found]
    false = sum(len(found - true) for true, found, _ in pairs)
    return report(
        "dependent chapters missed",
        len(missed),
        0,
        f"of {total} in {len(pairs)} rewrites {missed or ''}; {false} false alarms",
    )


if __name__ == "__main__":
    sys.exit(not main())
