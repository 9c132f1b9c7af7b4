"""`audit` on stories with planted contradictions, with whatever model you have set. It is your model that is measured.

    python -m evals.benchmarks.continuity WORK [STORY...]

A story is a folder with `chapters/` and `cases.json`; by default, those in `../shared/samples/continuity`. Its book is
made in the folder WORK and kept. With the `agent` backend, answer the books' tasks and run this again.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from activities.checks.quotes import locate
from evals.command_line import inkgate_command
from evals.rig import report
from manuscripts.prose import HAN
from novel_store.book import paths
from novel_store.book.folder import Book
from schemas.base import Json

SAMPLES = Path(__file__).parents[3] / "shared/samples/continuity"
BUDGET = 1500


def inkgate(root: Path, *arguments: object) -> str:
    command = inkgate_command(root, *arguments)
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def audited(story: Path, root: Path) -> Json:
    if not root.exists():
        chinese = HAN.search(min((story / "chapters").iterdir()).read_text(encoding="utf-8"))
        inkgate(root, "init", root, "--language", "zh-CN" if chinese else "en")
        settings = Book(root).text(paths.SETTINGS).replace("others = 5000", f"others = {BUDGET}")
        (root / paths.SETTINGS).write_text(settings, encoding="utf-8")
    assert Book(root).settings().context.others == BUDGET
    inkgate(root, "import", story / "chapters", "--yes", "--no-extract")
    result: Json = json.loads(inkgate(root, "audit", "--json"))
    return result


def overlap(book: Book, case: Json, finding: Json) -> bool:
    prose = book.prose(paths.chapter_paths(case["chapter"]).manuscript)
    planted, found = locate(prose, 0, case["quote"]), locate(prose, finding["paragraph"], finding["quote"])
    assert planted, f"the quote of {case['id']} is not in its chapter"
    return finding["chapter"] == case["chapter"] and bool(found and found.overlaps(planted))


def tally(book: Book, cases: list[Json], findings: list[Json]) -> Counter[str]:
    counts, explained = Counter(case["verdict"] for case in cases), set()
    for case in cases:
        flags = [finding for finding in findings if overlap(book, case, finding)]
        explained |= {finding["id"] for finding in flags}
        if flags:
            counts[f"{case['verdict']} by {'rules' if any(flag['rule'] for flag in flags) else 'auditor'}"] += 1
        if bool(flags) != (case["verdict"] == "contradiction"):
            print(f"  {'false alarm' if flags else 'missed'}: {case['id']} ({case['kind']})")
    for finding in (finding for finding in findings if finding["id"] not in explained):
        counts["other"] += 1
        print(f"  other: {book.root.name} {finding['id']} {finding['severity']} {finding['issue']}")
    return counts


def main(work: Path, stories: list[Path]) -> bool:
    results = {story: audited(story, work / story.name) for story in stories}
    if waiting := [story.name for story, result in results.items() if not result["complete"]]:
        print(f"Not finished: see `inkgate status` in {', '.join(waiting)}, then run this again.")
        return False
    counts = Counter[str]()
    for story, result in results.items():
        labels = json.loads((story / "cases.json").read_text(encoding="utf-8"))
        counts += tally(
            Book(work / story.name), labels["cases"] if isinstance(labels, dict) else labels, result["findings"]
        )
    met = []
    for verdict, name, share in (("contradiction", "contradictions", 11 / 12), ("harmless", "look-alikes", 1 / 12)):
        rules, auditor, total = counts[f"{verdict} by rules"], counts[f"{verdict} by auditor"], counts[verdict]
        detail = f"of {total}: {rules} by the rules in code, {auditor} more by the auditor"
        met.append(report(f"{name} flagged", rules + auditor, round(share * total), detail, at_least=share > 0.5))
    cleared = sum(len(result["cleared"]) for result in results.values())
    print(f"Other findings: {counts['other']}. Raised by a rule, and cleared by the auditor: {cleared}.")
    return all(met)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    given = [Path(name) for name in sys.argv[2:]] or [file.parent for file in sorted(SAMPLES.glob("*/cases.json"))]
    sys.exit(not main(Path(sys.argv[1]), given))
