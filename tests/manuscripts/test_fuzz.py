"""Seeded fuzzing of the splitter and the archive readers. FUZZ_ROUNDS makes it longer."""

import os
import textwrap
from collections import Counter
from contextlib import suppress
from random import Random

from manuscripts.emphasis import as_markdown, as_runs
from manuscripts.lines import Document, lines_of
from manuscripts.readers.file import read_file
from manuscripts.splitting.splitter import split
from schemas.errors import InkgateError
from tests.support.manuscripts import epub, prose

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "80"))
PIECES = (
    "第|章|回|卷|节|一|二|三|十|百|零|万|１|1|2|3|007|IV|I|Ⅻ|Chapter |CHAPTER |Part |Letter |Book |One|two|Prologue|"
    "楔子|番外|目录|"
    "Contents|# |## |＃|【|】|(|)|。|.|，|:|—|*|_| |　|\t|雪|was|The Ferry|[Page 3]|_分节阅读_2|\x0c|\x00|\u2028|ſ|²|"
    "第一章 |第二章 |Chapter 1|Chapter 2|第一卷 |---|===|\n|\n|\n|\n\n|\n\n|\n雪停了。\n|\nShe left.\n"
).split("|")
WORDINGS = {
    "zh": [
        "第{}章 雪{}",
        "第{}回　雪{}",
        "【第{}章】雪{}",
        "第 {} 章：雪{}",
        "{}、雪{}",
        "## 第{}章 雪{}",
        "第{}章雪{}",
    ],
    "en": ["Chapter {}: Ice {}", "CHAPTER {}. ICE {}", "{}. Ice {}", "## Chapter {} - Ice {}", "{}\n\nIce {}"],
}
LOOKALIKES = {
    "zh": [
        "第{}封信到了。",
        "第{}回合，他输了。",
        "第{}章写完，天亮了。",
        "{}年后",
        "第{}节课",
        "“第{}章”",
        "序号是{}",
    ],
    "en": ["Chapter {} was the worst.", "{} men came.", "Part {} of the plan failed.", "“Chapter {},” he read."],
}


def test_no_input_breaks_the_splitter_or_loses_a_word():
    for seed in (*range(5 * ROUNDS), 3666):  # That one lost the words before a heading.
        random = Random(seed)
        text = "".join(random.choices(PIECES, k=random.randint(1, 150)))
        result = split(Document(list(lines_of(text)), "txt"))
        kept = [text for section in result.sections for text in (section.heading, *section.paragraphs)]
        kept += [line for aside in result.asides for line in aside.lines]
        if result.sections:
            assert not Counter(char for char in text if char in "雪停了Sflyw") - Counter("".join(kept)), seed
            assert all(section.heading and all(section.paragraphs) for section in result.sections), seed
            assert all(section.paragraphs for section in result.sections if section.kind != "volume"), seed


def generated(random):
    """A book in some layout, with look-alikes in its prose; and the line and the paragraphs of each chapter."""
    language = random.choice(["zh", "en"])
    wording, wrapped = random.choice(WORDINGS[language]), random.random() < 0.4
    indent, gap = random.choice([("", [""]), ("　　" if language == "zh" else "   ", [])])
    sizes, restart = [random.randint(3, 6) for _ in range(random.randint(1, 3))], random.random() < 0.5
    plan = [(v, n, n if restart else sum(sizes[:v]) + n) for v, size in enumerate(sizes) for n in range(1, size + 1)]
    volume = "第{}卷 风" if language == "zh" else "BOOK {}"
    lines, truth = [], []
    for listing in (True, False)[random.random() < 0.6 :]:
        for place, (v, n, number) in enumerate(plan):
            lines += ["", volume.format(v + 1), ""] if n == 1 and sizes[1:] else []
            heading = wording.format(number, "ABCDEFGHJKLMNOPQRS"[place])
            if listing:
                lines.append(heading.replace("\n\n", ". ").removeprefix("## "))
                continue
            paragraphs = [prose(language, random.random(), random.randint(3, 9)) for _ in range(random.randint(2, 4))]
            paragraphs.insert(random.randint(1, 2), random.choice(LOOKALIKES[language]).format(random.randint(1, 9)))
            lines += [""] * random.randint(len(gap), 2)
            truth.append((len(lines) + 1, paragraphs))
            lines += [*heading.split("\n"), *gap]
            for text in paragraphs:
                margin = 10**6 if not wrapped else 70 if language == "en" else 36
                lines += textwrap.wrap(text, margin, initial_indent=indent) + gap
    return "\n".join(lines), truth


def test_a_generated_book_splits_at_its_true_lines_into_its_true_paragraphs():
    for seed in range(ROUNDS):
        text, truth = generated(Random(seed))
        sections = split(Document(list(lines_of(text)), "txt")).sections
        assert [(s.line, s.paragraphs) for s in sections if s.kind != "volume"] == truth, seed


def test_emphasis_comes_back_as_it_was_written():
    for seed in range(5 * ROUNDS):
        text = "".join(Random(seed).choices(["*", "**", "_", " ", "ice", "雪", "."], k=12))
        assert as_markdown(as_runs(text)) == text


def test_a_damaged_archive_is_read_or_refused_and_never_crashes():
    whole = epub({"1.xhtml": "<h1>Chapter 1</h1><p>Rope.</p>"}, ncx=[("One", "1.xhtml")]).read_bytes()
    assert read_file(whole, "novel.epub", None).lines
    for seed in range(2 * ROUNDS):
        random, raw = Random(seed), bytearray(whole)
        for _ in range(random.randint(1, 4)):
            raw[random.randrange(len(raw))] = random.randrange(256)
        with suppress(InkgateError):
            read_file(bytes(raw), "novel.epub", None)
