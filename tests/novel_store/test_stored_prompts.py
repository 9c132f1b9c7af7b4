"""Each prompt can be had again just as it was sent, though what prompts share is kept once."""

import shutil
from collections import Counter
from random import Random

import pytest

from manuscripts.prose import Prose
from novel_store.book.paths import chapter_paths
from novel_store.calls.log import CallLog, calls_of
from novel_store.calls.prompts import read_prompt, store_prompt
from schemas.calls import Prompt, Request

ODD = [
    "",
    " ",
    "@@ ",
    '@@ "quoted"',
    "@@ 0123abcd:1-2",
    "@@ inkgate calls 1 x (runs/shared/0000)",
    "a\r",
    "\ufeff",
    "\0",
]
ODD += [
    "a line that ends as on Windows\r",
    "a line with\u2028other\x0bbreaks in it",
    "雨下了一夜，渡口的灯还亮着，没有人来。",
]


def store(book, chapter, text):
    request = Request(chapter, "S1", 1, "writer", "writer", 1, Prompt("System.", text), 100)
    path = f"{chapter_paths(chapter).run('run')}/calls/{request.key}.prompt.md"
    store_prompt(book, book.writer("call", chapter), path, request)
    return path, request.prompt.text


def archive(book, chapter):
    paragraphs = [f"In chapter {chapter} the ferry made crossing number {n}." if n % 4 else "“No.”" for n in range(60)]
    prose = Prose.of(f"Part {chapter}", paragraphs)
    book.writer("call", chapter).write(chapter_paths(chapter).text(prose.sha256), prose.text)
    return prose


def lines_of(file):
    return [line for line in file.read_text("utf-8").split("\n") if len(line) > 40]


def size(folder):
    return sum(file.stat().st_size for file in folder.rglob("*.md"))


def test_the_prompts_of_written_chapters_are_what_was_sent_and_share_their_long_lines(stages, endpoint):
    stages.settle(2)
    book, sent = stages.book, [Prompt(e.asked.system, e.asked.user).text for e in endpoint.exchanges]
    logs = {number: CallLog(book, number, book.settlement(number).run_id) for number in (1, 2)}
    assert sorted(log.prompt(call.key) for n, log in logs.items() for call in calls_of(book, n)) == sorted(sent)
    kept = Counter({line for text in book.root.glob("memory/archive/*/texts/*") for line in lines_of(text)})
    kept.update(line for file in book.root.glob("runs/**/*.md") for line in lines_of(file))
    assert not [line for line, count in kept.items() if count > 1 and not line.startswith("@@")]
    shutil.rmtree(book.root / "runs/chapter-001")
    assert all(logs[2].prompt(call.key) for call in calls_of(book, 2))


@pytest.mark.parametrize("seed", range(5))
def test_any_text_comes_back_exactly_even_after_a_checkout_on_windows(book, seed):
    random, prose = Random(seed), archive(book, 1)
    pool = [*ODD, *prose.text.split("\n")[:12], *prose.numbered().split("\n")[:6], prose.text, prose.numbered()]
    pool += [f"A line that several prompts have, number {n}." for n in range(8)]
    stored = dict(store(book, random.randint(1, 2), "\n".join(random.choices(pool, k=30))) for _ in range(12))
    assert {path: read_prompt(book.root, path) for path in stored} == stored
    for file in book.root.rglob("*.md"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert {path: read_prompt(book.root, path) for path in stored} == stored


def test_a_long_window_of_earlier_chapters_costs_a_line_for_each(book):
    texts = [archive(book, number) for number in range(1, 42)]
    path, sent = store(book, 41, "\n".join([*(prose.text for prose in texts[:-1]), texts[-1].numbered()]))
    assert read_prompt(book.root, path) == sent and size(book.root / "runs") < 41 * 100 < len(sent) / 20


@pytest.mark.parametrize("harm", [lambda file: file.unlink(), lambda file: file.write_text("Something else.\n")])
def test_a_part_that_is_lost_is_told_and_harms_no_later_prompt(book, harm):
    first, _ = store(book, 1, "A line that both of the prompts have.")
    [shared] = book.root.glob("runs/shared/*/*")
    harm(shared)
    assert read_prompt(book.root, first) is None
    second, sent = store(book, 2, "A line that both of the prompts have.")
    assert read_prompt(book.root, second) == sent


def test_an_author_reads_any_prompt_and_reply_with_one_command(stages, endpoint, bare):
    stages.settle()
    assert len(bare("calls", 1, "--json").json["calls"]) == 5 and "S5-1-reviewer" in bare("calls", 1).out
    [sent] = [exchange for exchange in endpoint.exchanges if exchange.asked.role == "writer"]
    [call] = bare("calls", 1, "S1", "--json").json["calls"]
    assert (call["prompt"], call["reply"]) == (Prompt(sent.asked.system, sent.asked.user).text, sent.reply)
    stored = next(stages.book.root.glob("runs/*/*/calls/S1-*.prompt.md")).read_text("utf-8")
    assert sent.asked.user in bare(*stored.split()[2:5]).out
    assert "No such call" in bare("calls", "reading", code=1).err
    shutil.rmtree(stages.book.root / "runs/shared")
    assert "cannot be shown" in bare("calls", 1, "S1").out
