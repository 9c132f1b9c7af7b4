"""Replies as models really write them, through the stages: what they give, and what they cost."""

import json
import re
import sys
from pathlib import Path

import pytest

from activities.checks.edges import paragraphs_of
from activities.checks.quick import quick_check
from evals.sim.server import completion
from manuscripts.prose import Prose
from schemas.context import Limits
from schemas.intent import Rhythm
from schemas.user_config import Command
from tests.support.books import make_book
from tests.support.stages import Stages

SAMPLES = Path(__file__).parents[3] / "shared/samples"
needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample replies in ../shared are absent")
CRATES = "\n\n".join(f"Orla carried crate number {n} down to the quay." for n in range(16))
CUT = f"{CRATES}\n\nThe tide turned. She looked back at the harb"


def body(stages):
    return Prose(stages.text()).body.strip()


def of_any_length(folder, endpoint, language="en"):
    book = make_book(folder, language, chapter_length={"min_cjk": 100, "max_cjk": 4500})
    return Stages(book, endpoint)


def test_what_is_set_aside_costs_no_call_and_stays_in_the_record(stages, endpoint):
    story = f"{CRATES}\n\n**Unknown number:**\n**bring the lamp**"
    endpoint.script(
        "writer", f"Chapter\u00a01 – Crates\n\n{story}\n\n---\n\n**Word count:** 150\n\n*(Happy to expand!)*"
    )
    assert stages.write().waiting_for == "approval"
    assert body(stages) == story
    assert len(endpoint.roles()) == 5
    assert any("Happy to expand" in path.read_text("utf-8") for path in stages.book.root.glob("runs/*/*/calls/*"))


def test_a_reply_that_the_provider_calls_whole_is_not_continued(stages, endpoint):
    endpoint.script("writer", CUT)
    assert stages.write().waiting_for == "approval"
    assert body(stages) == CUT
    assert len(endpoint.roles()) == 5
    assert ("cut-off", "MINOR") in [(finding.rule, finding.severity) for finding in stages.progress.findings()]


def test_an_ending_that_cannot_be_one_is_repaired_whatever_the_provider_says(stages, endpoint):
    endpoint.script("writer", f"{CRATES}\n\nThen she turned and")
    assert stages.write().waiting_for == "approval"
    assert [endpoint.roles().count(role) for role in ("writer", "editor")] == [1, 1]
    assert not body(stages).endswith("and")


@pytest.mark.parametrize(
    ("first", "ending"), [(CUT, "The tide turned.\n\nShe cast off."), (f"{CRATES}\n\n—Orla", "quay.\n\n—Orla")]
)
def test_a_program_gives_no_finish_reason_so_its_text_is_judged(stages, first, ending):
    reply = f"b'She cast off.' if b'<so_far>' in sys.stdin.buffer.read() else {first.encode()}"
    script = f"import sys; sys.stdout.buffer.write({reply})"
    stages.config.commands["pen"] = Command(run=[sys.executable, "-S", "-c", script])
    stages.config.models["writer"] = "pen"
    assert stages.write().waiting_for == "approval"
    assert body(stages).endswith(ending)


def test_a_loop_that_was_cut_is_redrafted_and_not_continued(stages, endpoint):
    endpoint.script(
        "writer", lambda e: completion(e, "He rowed on. " * 60 + "He", "length"), f"# Again\n\n{CRATES}\n\nEND"
    )
    assert stages.write().waiting_for == "approval"
    assert (stages.progress.repair.method, endpoint.roles().count("writer"), body(stages)) == ("redraft", 2, CRATES)


@needs_samples
def test_each_awkward_reply_gives_its_story_in_one_call(tmp_path, endpoint):
    for number, case in enumerate(json.loads((SAMPLES / "replies/edges.json").read_text("utf-8"))):
        stages = of_any_length(tmp_path / str(number), endpoint)
        endpoint.exchanges.clear()
        endpoint.script("writer", case["reply"])
        stages.write(until="S4")
        if case.get("degenerate"):
            assert stages.progress.repair.method == "redraft"
            continue
        assert body(stages).startswith(case["story_begins"]) and body(stages).endswith(case["story_ends"])
        assert endpoint.roles() == ["planner", "writer"]


@needs_samples
def test_ordinary_chapters_keep_their_story_and_nothing_else():
    """Every line is kept, from the heading to the first label that can only be a model's."""
    limits = Limits(language="en", rule="words", rhythm=Rhythm())
    heading = re.compile(r"\W*chapter \d+(?::| - |$)|\W*final line\W*$|\W*$", re.IGNORECASE)
    closing = re.compile(r"\W*(?:word count|next chapter|(?:the |final )?end(?: of chapter \d+)?\W*$)", re.IGNORECASE)
    for record in (SAMPLES / "replies/chapters.jsonl").read_text("utf-8").split("\n")[:-1]:
        reply = json.loads(record)["reply"]
        lines = [line.strip() for line in reply.splitlines() if not heading.match(line)]
        story = lines[: next((at for at, line in enumerate(lines) if closing.match(line)), None)]
        prose = Prose.of("T", paragraphs_of(reply))
        kept = [paragraph.text for paragraph in prose.paragraphs if re.search(r"\w", paragraph.text)]
        assert kept == story + [line.partition("** ")[2] for line in lines if line.startswith("**Final line:** ")]
        assert not [finding for finding in quick_check(prose, limits) if finding.blocking or finding.rule == "cut-off"]


@needs_samples
@pytest.mark.parametrize(
    ("name", "rules"),
    [("one-paragraph", ["unbroken"]), ("repeated-paragraphs", ["repeated-passage"] * 3), ("literal-backslash-n", [])],
)
def test_a_misshapen_chinese_draft_is_mended_or_blocks(tmp_path, endpoint, name, rules):
    stages = of_any_length(tmp_path / "b", endpoint, "zh-CN")
    endpoint.script("writer", (SAMPLES / f"files/zh-reply-{name}.txt").read_text("utf-8"), "雪停了。")
    stages.write(until="S3")
    assert [finding.rule for finding in stages.progress.findings() if finding.blocking] == rules
    assert "\\n" not in stages.text()
