"""Story memory at chapter 50 and at chapter 2,000 of a generated book: time, recall, cost and questions."""

import statistics
import sys
import time

from activities.checks.whole_book import check_continuity
from activities.context.compiler import about_the_text, budget_used, compile_context
from evals.benchmarks import chapter_cost
from evals.benchmarks.long_book import LATE, short_and_long
from evals.rig import Rig, report, rig
from evals.sim.world import Episode, Slot, Truth
from novel_store.book.folder import Book
from novel_store.book.paths import SETUP
from novel_store.decisions.checks import record_decision
from novel_store.settlement.open_chapters import load_chapter
from novel_store.settlement.settle import settle
from novel_store.story.index import story
from novel_store.story.rows import Row, start_of
from schemas.context import Audience
from schemas.contract import Contract
from schemas.decision import Decision
from schemas.pipeline import pipeline_of

TIMED, RECALLED = 9, 500


def time_next_chapter(bench: Rig, book: Book) -> float:
    """The engine writes a chapter up to its approval. Its three uses of story state are then timed here."""
    bench.inkgate("work", "--auto", book=book.root.name)
    number = book.next_chapter()
    chapter = load_chapter(book, number)
    frozen, version = chapter.progress.frozen, chapter.progress.current
    assert frozen and version.delta
    prose = chapter.stored(version.text)
    with book.lock():
        record_decision(
            chapter, Decision(kind="approve", by="benchmark", seen=version.text, seen_delta=version.delta.sha256)
        )
        began = time.perf_counter()
        compile_context(book, number, None, frozen.pipeline)
        package = compile_context(book, number, frozen.contract, frozen.pipeline)
        about_the_text(book, number, frozen.contract, package, prose)
        with story(book, start_of(number)) as state:
            check_continuity(version.delta, state, prose, "zh", strict=False)
        settle(chapter)
        return time.perf_counter() - began


def flatness(bench: Rig, short: Book, long: Book) -> bool:
    pairs = [(time_next_chapter(bench, short), time_next_chapter(bench, long)) for _ in range(TIMED + 1)]
    early, late = (1000 * statistics.median(times) for times in zip(*pairs[1:], strict=True))
    detail = f"{late:.0f} ms against {early:.0f} ms, or {late / early:.2f}×"
    return report("context, rules and settlement: ms more", late - early, max(100, round(early / 4)), detail)


def in_package(book: Book, episode: Episode) -> dict[Slot, bool]:
    """Whether each fact that a chapter depends on is shown, with its true value, to both writer and reviewers.

    It may be shown as state, or by its sentence in the window or in a passage. What S4 looks up is not counted.
    """
    lead, beats = episode.cast[0], episode.beats or ["-"]
    fields = {"viewpoint": lead, "time": "-", "location": episode.place, "cast": episode.cast, "beats": beats}
    contract = Contract.model_validate(
        {"id": "-", "objective": "-", "exit_state": "-", "required_changes": []} | fields
    )
    package = compile_context(book, episode.number, contract, pipeline_of("standard"))
    audiences: list[Audience] = ["writer", "others"]
    assert all(budget_used(book, package.window, package.shown_to(name)) <= package.budgets[name] for name in audiences)
    with story(book, start_of(episode.number)) as state:
        rows = {slot: state.get(*slot) for slot in episode.depends_on}

    def is_shown(row: Row | None, truth: Truth, audience: Audience) -> bool:
        if package.window.holds(truth.touched):
            return True
        if not row or row.value != truth.value:
            return False
        return any(source.label == row.ref or row.quote in source.text for source in package.shown_to(audience))

    return {
        slot: all(is_shown(rows[slot], truth, name) for name in audiences) for slot, truth in episode.depends_on.items()
    }


def recall(bench: Rig, book: Book) -> list[bool]:
    needs: list[tuple[int, Truth, bool]] = []
    for number in range(LATE - RECALLED + 1, LATE + 1):
        episode = bench.sim.model.worlds["zh"].chapter(number)
        needs += [(number, episode.depends_on[slot], held) for slot, held in in_package(book, episode).items()]
    near = statistics.mean(number - truth.touched <= 3 for number, truth, _ in needs)
    old = [held for number, truth, held in needs if number - truth.touched >= 1000]
    detail = f"of {len(needs):,}; the last three chapters hold {near:.1%}"
    return [
        report("% of needed facts held", 100 * statistics.mean(held for *_, held in needs), 99, detail, at_least=True),
        report("% of those 1,000 chapters old", 100 * statistics.mean(old), 99, f"of {len(old):,}", at_least=True),
    ]


def questions(bench: Rig) -> list[bool]:
    bench.new_book(book="empty")
    asked = [
        "status",
        "ledger",
        "who-knows",
        "state",
        "state 沈砚 --at 1000",
        "why 1000.f2",
        "search 沈砚",
        "graph 沈砚",
    ]
    asked += ["graph 沈砚 陆青", f"context {LATE}"]
    commands: dict[str, list[object]] = {
        words: ["-m", "inkgate", "--root", bench.folder / "long", *words.split()] for words in asked
    }
    commands[""] = ["-m", "inkgate", "--root", bench.folder / "empty", "status"]
    # A status that is only remembered opens no book, so it is no yardstick for opening one.
    setups = [bench.folder / name / SETUP for name in ("long", "empty")]
    edit: list[object] = ["-c", "import os, sys; [os.utime(path) for path in sys.argv[1:]]", *setups]
    times = bench.medians({"edit": edit} | commands, rounds=7)
    return [report(f"{words} ÷ empty status", times[words] / times[""], 2, f"{times[words]:.2f} s") for words in asked]


def main() -> bool:
    with rig() as bench:
        short, long = short_and_long(bench)
        results = [flatness(bench, short, long)]
        with story(long, start_of(LATE + 1)) as state:
            entities = len(state.rows("r.kind = 'entity'"))
            facts = len(state.ever("r.kind NOT IN ('entity', 'event')"))
        print(f"At chapter {LATE:,} the book has {entities} entities and has recorded {facts:,} facts.")
        results += recall(bench, long)
        results += questions(bench)
    return all([*results, chapter_cost.main()])


if __name__ == "__main__":
    sys.exit(not main())
