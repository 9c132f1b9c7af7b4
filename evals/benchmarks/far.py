"""Contradictions of small details far back in a novel, put through the gates. It is your model that is measured.

    python -m evals.benchmarks.far WORK CARRIERS [--cases FOLDER] [--manuscripts FOLDER] [--partial]

A case file, `NAME.json`, holds `manuscript`, the name of a novel's file, and `cases`. A case has an `id`; `evidence`,
some words of the novel's `chapter`; a sentence that contradicts them, `contradiction`; its twin that does not,
`harmless`; and `wording`, a name for how near the sentence is to the evidence's words.

A carrier, `CARRIERS/NAME/ANYTHING.md`, is a chapter that could follow the novel: a `# heading`, then paragraphs with
blank lines between them. It has no labels, and just holds some of those sentences word for word. Each sentence must be
used once (at most once with `--partial`), never in a carrier with its twin, nor in a paragraph with another.

The novel is imported with no story state. Each carrier is handed in as the next chapter of a copy of its own, in
standard mode and with no repairs, and goes as far as the gates take it: one that S4 blocks does not reach S5. A
contradiction is caught when a verified, blocking finding quotes both it and the evidence's paragraph.

The books are made in WORK and kept. With the `agent` backend, answer the tasks that are listed, and run this again.
"""

import argparse
import math
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from activities.checks.quotes import locate
from evals.benchmarks.carriers import Carrier, Case, Misplaced, Novel, read_novels
from evals.command_line import inkgate_command
from evals.harness.author import stop_workers
from evals.harness.trial import change_settings
from evals.rig import report
from manuscripts.prose import Prose, length
from novel_store.book import paths
from novel_store.book.folder import Book, runs_of
from novel_store.book.setup import change_setup
from novel_store.book.tasks import open_tasks, task_path
from novel_store.calls.log import CallLog, calls_of, totals
from novel_store.chapters.chapter import Chapter
from novel_store.disk.files import to_json
from novel_store.settlement.open_chapters import load_chapter
from schemas.contract import Contract
from schemas.findings import Finding, Span
from schemas.words import Words

SAMPLES = Path(__file__).parents[3] / "shared/samples"
CAUGHT_SHARE, FALSE_ALARM_SHARE = 36 / 48, 2 / 48

_TITLE = Words("Untitled", "无题")
_OBJECTIVE = Words("Tell one more episode, from any time in the story.", "再讲一段故事，可以发生在书中任何时候。")
_FREE = Words("As the author chooses.", "由作者自定。")


@dataclass(frozen=True)
class Result:
    """What the gates made of a carrier."""

    findings: list[Finding]
    prompts: list[str]
    """Those of S4's auditor."""


def inkgate(root: Path, *arguments: object) -> None:
    subprocess.run(inkgate_command(root, *arguments), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)


def imported(novel: Novel, work: Path) -> Book:
    book = Book(work / "novels" / novel.name)
    if not book.root.exists():
        inkgate(book.root, "init", book.root, "--language", "zh-CN" if novel.language == "zh" else "en")
        inkgate(book.root, "setup", "--name", _TITLE.say(novel.language), "--mode", "standard", "--confirm")
        change_settings(book, review={"repairs": 0})
    inkgate(book.root, "import", novel.manuscript, "--yes", "--no-extract")
    for case in novel.cases:
        evidence_of(book, case)
    return book


def evidence_of(book: Book, case: Case) -> tuple[Prose, Span]:
    if book.is_settled(case.chapter):
        prose = book.prose(paths.chapter_paths(case.chapter).manuscript)
        if span := locate(prose, 0, case.evidence):
            return prose, span
    raise Misplaced(f"The evidence of {case.id} is not in chapter {case.chapter}.")


def handed_in(carrier: Carrier, novel: Book, work: Path) -> Chapter:
    """The book is named by a hash, so that a task's path tells nothing, and a changed carrier starts afresh."""
    root, number, language = work / "books" / carrier.prose.sha256[:8], novel.next_chapter(), carrier.language
    if not root.exists():
        book = Book(shutil.copytree(novel.root, root.with_suffix(".new"), dirs_exist_ok=True))
        size = length(carrier.prose.body, "words" if language == "en" else "characters")
        change_setup(book, {"chapter_length": {"min_cjk": size * 3 // 4, "max_cjk": size * 5 // 4}}, confirm=True)
        free, own = _FREE.say(language), paths.chapter_paths(number)
        contract = Contract(
            id=own.work_id,
            objective=_OBJECTIVE.say(language),
            viewpoint=free,
            time=free,
            location=free,
            required_changes=[],
            exit_state=free,
            dialogue_ratio_min=0,
            dialogue_ratio_max=1,
        )
        (book.root / own.contract).write_text(to_json(contract.data()), encoding="utf-8")
        (book.root / own.draft).write_text(carrier.prose.text, encoding="utf-8")
        book.root.rename(root)
    return load_chapter(Book(root), number)


def is_finished(chapter: Chapter) -> bool:
    return chapter.position().waiting_for in ("finding", "split", "approval")


def advanced(chapter: Chapter) -> Chapter:
    book = chapter.book
    if not (is_finished(chapter) or open_tasks(book)):
        command = inkgate_command(book.root, "work", chapter.number)
        subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=False)
    if is_finished(chapter := load_chapter(book, chapter.number)):
        stop_workers(book)
    return chapter


def result_of(chapter: Chapter) -> Result:
    logs = [CallLog(chapter.book, chapter.number, run) for run in runs_of(chapter.book, chapter.number)]
    audits = [(log, call) for log in logs for call in log.calls() if (call.stage, call.role) == ("S4", "auditor")]
    return Result(chapter.progress.findings(), [log.prompt(call.key) or "" for log, call in audits])


def outcomes(book: Book, case: Case, flags: list[Finding], prompts: list[str]) -> dict[str, bool]:
    """For a contradiction, and the verified findings that quote it."""
    prose, evidence = evidence_of(book, case)
    quoting = [(flag, flag.against) for flag in flags if flag.against and flag.against.paragraph]
    right = [flag for flag, it in quoting if (it.chapter, it.paragraph) == (case.chapter, evidence.paragraph)]
    quoted = [locate(prose, evidence.paragraph, it.quote) for flag, it in quoting if flag in right and flag.blocking]
    return {
        "caught": any(flag.blocking for flag in right),
        "caught with the evidence's very words": any(span and span.overlaps(evidence) for span in quoted),
        "caught at any severity": bool(right),
        "flagged with another passage of the novel": not right
        and any(book.is_settled(it.chapter) for _, it in quoting),
        "flagged in any way": bool(flags),
        "evidence reached the auditor": any(evidence.quote in prompt for prompt in prompts),
        "evidence lay in the window": any(all(each.text in prompt for each in prose.paragraphs) for prompt in prompts),
    }


def tally(book: Book, carrier: Carrier, result: Result) -> Counter[str]:
    counts, verified = Counter[str](), [finding for finding in result.findings if finding.verified]
    others = [finding for finding in verified if finding.blocking]
    for plant in carrier.plants:
        flags = [finding for finding in verified if finding.span and finding.span.overlaps(plant.span)]
        others, case = [finding for finding in others if finding not in flags], plant.case
        if plant.harmless:
            blocked = any(flag.blocking for flag in flags)
            met = {"twins": True, "twins flagged": blocked, "twins flagged at any severity": bool(flags)}
            for flag in flags:
                print(f"  false alarm: {case.id} {flag.severity} {flag.issue}")
        else:
            met = outcomes(book, case, flags, result.prompts)
            if not met["caught"]:
                print(f"  missed: {case.id} ({'; '.join([case.wording, *filter(met.get, met)])})")
            met |= {"contradictions": True, f"worded {case.wording}": True, f"caught {case.wording}": met["caught"]}
        counts.update(filter(met.get, met))
    for finding in others:
        print(f"  other: {carrier.name} {finding.id} {finding.severity} {finding.issue}")
    return counts + Counter({"other blocking findings": len(others)})


def summary(counts: Counter[str], chapters: list[Chapter]) -> bool:
    planted, twins = counts["contradictions"], counts["twins"]
    met = [
        report(
            "contradictions caught", counts["caught"], math.ceil(planted * CAUGHT_SHARE), f"of {planted}", at_least=True
        ),
        report("twins flagged", counts["twins flagged"], int(twins * FALSE_ALARM_SHARE), f"of {twins}"),
    ]
    for wording in sorted(name.removeprefix("worded ") for name in counts if name.startswith("worded ")):
        print(f"caught, with wording {wording}: {counts[f'caught {wording}']} of {counts[f'worded {wording}']}")
    for name in (
        "caught with the evidence's very words",
        "caught at any severity",
        "flagged with another passage of the novel",
        "flagged in any way",
        "evidence reached the auditor",
        "evidence lay in the window",
        "twins flagged at any severity",
        "other blocking findings",
    ):
        print(f"{name}: {counts[name]}")
    reviewed = sum(bool(chapter.progress.current.independent) for chapter in chapters)
    spent = totals([call for chapter in chapters for call in calls_of(chapter.book, chapter.number)])
    print(f"carriers that reached S5: {reviewed} of {len(chapters)}")
    print(
        "{calls} calls; tokens: {input_tokens:,} in ({cached_tokens:,} cached), {output_tokens:,} out".format(**spent)
    )
    return all(met)


def main(work: Path, novels: list[Novel], jobs: int) -> bool:
    carriers = [(novel.name, carrier) for novel in novels for carrier in novel.carriers]
    books = {novel.name: imported(novel, work) for novel in novels}
    with ThreadPoolExecutor(jobs) as pool:
        chapters = list(pool.map(advanced, [handed_in(carrier, books[name], work) for name, carrier in carriers]))
    if waiting := [chapter.book for chapter in chapters if not is_finished(chapter)]:
        for book in waiting:
            tasks = [f"task: {book.root / task_path(task)}" for task in open_tasks(book)]
            print("\n".join(tasks) or f"see: inkgate --root {book.root} status")
        print(f"Not finished: {len(waiting)} of {len(chapters)} carriers. Attend to the above, then run this again.")
        return False
    counts = Counter[str]()
    for (name, carrier), chapter in zip(carriers, chapters, strict=True):
        counts += tally(books[name], carrier, result_of(chapter))
    return summary(counts, chapters)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("carriers", type=Path)
    parser.add_argument("--cases", type=Path, default=SAMPLES / "far")
    parser.add_argument("--manuscripts", type=Path, default=SAMPLES / "manuscripts")
    parser.add_argument("--partial", action="store_true", help="let the carriers leave some sentences out")
    parser.add_argument("--jobs", type=int, default=6, help="how many carriers are sent to the model at once")
    given = parser.parse_args()
    try:
        novels = read_novels(given.carriers, given.cases, given.manuscripts, partial=given.partial)
        sys.exit(not main(given.work.resolve(), novels, given.jobs))
    except (Misplaced, FileNotFoundError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
