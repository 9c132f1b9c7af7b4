"""Import and export: real manuscripts, the round trip in each format, and how time and memory grow with the text."""

import json
import re
import statistics
import sys
import textwrap
import time
from pathlib import Path
from random import Random
from typing import NamedTuple

from evals.rig import Rig, report, rig
from evals.sim.sentences import Sentences
from schemas.words import Language

SAMPLES = Path(__file__).parents[3] / "shared/samples/manuscripts"
FORMATS = ("txt", "md", "epub", "docx")
_NUMBER = "[一二三四五六七八九十百零]+"
# The peak of the process itself, which the system keeps, and no sampling could miss.
_MEASURED = """
import resource, sys
from inkgate.cli.main import main
try:
    main(sys.argv[1:])
finally:
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


class Truth(NamedTuple):
    chapters: int
    extras: int
    encoding: str = ""
    heading: str = ""
    """Written for this one file, and sharing nothing with the splitter."""
    story_from: int = 1
    copies: tuple[int, ...] = ()


TRUTH = {
    "zh_sanguo_gbk.txt": Truth(120, 0, "gb18030", rf"第{_NUMBER}回\s.+", copies=(6106,)),
    "zh_shuihu_utf8_site_dump.txt": Truth(120, 1, "utf-8", rf"\s*[上下]卷 第{_NUMBER}回\s.+"),
    "zh_xiyouji_big5_traditional.txt": Truth(100, 1, "big5", rf"\s*第{_NUMBER}回\s.+"),
    "en_frankenstein_pg84.txt": Truth(24, 4, "utf-8", r"Chapter \d+\s*", story_from=716),
    "en_treasure_island_pg120.txt": Truth(34, 0, "utf-8", r"\d+\s*", story_from=146),
    "en_alice_pg11.epub": Truth(12, 0),
}


def true_lines(path: Path) -> list[int]:
    truth = TRUTH[path.name]
    lines = enumerate(path.read_bytes().decode(truth.encoding, "replace").split("\n"), 1)
    found = (number for number, line in lines if re.fullmatch(truth.heading, line))
    return [number for number in found if number >= truth.story_from and number not in truth.copies]


def splits_truly(bench: Rig, path: Path) -> bool:
    entries = json.loads(bench.python("-m", "inkgate", "import", path, "--dry-run", "--json"))["chapters"]
    chapters, truth = [entry for entry in entries if entry["kind"] == "chapter"], TRUTH[path.name]
    counted = [entry["number"] for entry in chapters] == list(range(1, truth.chapters + 1))
    placed = not truth.heading or [entry["line"] for entry in chapters] == true_lines(path)
    return counted and placed and len(entries) - len(chapters) == truth.extras


def imported(bench: Rig, path: Path, book: str, language: str) -> dict[Path, bytes]:
    bench.inkgate("init", bench.folder / book, "--language", language, book=book)
    bench.inkgate("import", path, "--yes", "--no-extract", book=book)
    folder = bench.folder / book / "manuscript"
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.md")}


def round_trips(bench: Rig, path: Path) -> int:
    """The formats in which every chapter, extra and volume comes back byte for byte."""
    language, same = path.name[:2], 0
    first = imported(bench, path, path.stem, language)
    for format in FORMATS:
        bench.inkgate("export", "-o", exported := bench.folder / f"{path.stem}.{format}", book=path.stem)
        same += imported(bench, exported, f"{path.stem}-{format}", language) == first
    return same


def generate(path: Path, language: Language, megabytes: int) -> Path:
    """Simulated prose in short paragraphs, as serials have: GBK for Chinese, and hard-wrapped English."""
    random = Random(0)
    pool = Sentences(random, language, []).paragraphs(60_000, "words", 0.3)
    pool = [f"　　{text}" if language == "zh" else textwrap.fill(text, 72) + "\n" for text in pool]
    with path.open("wb") as file:
        number = 0
        while file.tell() < megabytes * 2**20:
            number, lines = number + 1, list[str]()
            while sum(map(len, lines)) < (3_000 if language == "zh" else 12_000):
                lines.append(random.choice(pool))
            heading = f"第{number}章 渡口" if language == "zh" else f"Chapter {number}"
            file.write("\n".join([heading, "", *lines, "", ""]).encode("gb18030" if language == "zh" else "utf-8"))
    return path


def measured(bench: Rig, path: Path, book: str, language: Language) -> tuple[float, float, int]:
    """An import's seconds, its peak memory in MB, and its chapters."""
    bench.inkgate("init", root := bench.folder / book, "--language", language, book=book)
    began = time.perf_counter()
    printed = bench.python("-c", _MEASURED, "--root", root, "import", path, "--yes", "--no-extract")
    return time.perf_counter() - began, int(printed.split()[-1]) / 1e6, len(list(root.glob("manuscript/*.md")))


def scales(bench: Rig, language: Language) -> bool:
    small, large = (generate(bench.folder / f"{language}-{size}.txt", language, size) for size in (3, 30))
    runs = [[measured(bench, path, f"{path.stem}-{n}", language) for path in (small, large)] for n in range(3)]
    short, long = (statistics.median(run[place][0] for run in runs) for place in (0, 1))
    detail = f"{long:.1f} s against {short:.1f} s"
    timely = report(f"{language}: 30 MB ÷ 3 MB, in time", long / short, 12, detail)
    peak, chapters = max(run[1][1] for run in runs), runs[0][1][2]
    return report(f"{language}: MB of memory for 30 MB", round(peak), 500, f"{chapters:,} chapters") and timely


def main() -> bool:
    with rig() as bench:
        met = [scales(bench, "zh"), scales(bench, "en")]
        if not SAMPLES.is_dir():
            print("skipped: the sample manuscripts are not in ../shared beside the checkout")
            return all(met)
        paths = [SAMPLES / name for name in TRUTH]
        true, same = sum(splits_truly(bench, path) for path in paths), sum(round_trips(bench, path) for path in paths)
        met.append(report("manuscripts split at their true lines", true, len(paths), at_least=True))
        met.append(report("round trips that change nothing", same, len(paths) * len(FORMATS), at_least=True))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
