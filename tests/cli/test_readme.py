"""The README's first example, read out of the README, against a server that holds to its provider's documents."""

import json
import re
import shlex
from pathlib import Path

import pytest

from tests.support.command import Command
from tests.support.deepseek import DeepSeek
from workers.processes import live_workers

TOP = Path(__file__).parents[2]
REPLIES = TOP.parent / "shared/samples/replies"
KEY = "sk-0123456789"


def first_example(readme):
    [block, *_] = re.findall(r"```sh\n(export OPENAI_BASE_URL=.*?)```", (TOP / readme).read_text("utf-8"), re.DOTALL)
    return [shlex.split(line, comments=True) for line in block.splitlines()]


@pytest.fixture
def deepseek():
    with (server := DeepSeek(KEY)).in_background():
        yield server


@pytest.fixture
def follow(deepseek, shared_home, capsys, monkeypatch):
    """Types the lines up to `approve`. Only the host is changed, and the key filled in."""
    monkeypatch.setenv("INKGATE_HOME", str(shared_home.config.parent))
    inkgate = Command(capsys, None)

    def follow(lines):
        for program, *arguments in lines:
            if program == "export":
                for name, value in (argument.split("=", 1) for argument in arguments):
                    here = value.replace("https://api.deepseek.com/v1", deepseek.url)
                    assert name != "OPENAI_BASE_URL" or here == deepseek.url
                    monkeypatch.setenv(name, KEY if value == "..." else here)
            elif program == "cd":
                monkeypatch.chdir(*arguments)
            else:
                inkgate(*arguments)
            if arguments[0] == "approve":
                break
        return inkgate

    yield follow
    for worker in live_workers(shared_home):
        worker.stop()


def settled_text():
    [chapter] = Path("manuscript").glob("*001*.md")
    return chapter.read_text("utf-8")


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_the_first_example_settles_a_chapter_and_counts_what_was_billed(follow, deepseek, readme):
    inkgate = follow(first_example(readme))
    assert inkgate("status", "--json").json["settled"] == 1
    assert "Let me see" not in settled_text()
    # On loopback the address does not say who the provider is, so one refusal teaches it which JSON mode to use.
    assert [message for _, message in deepseek.refusals] == ["This response_format type is unavailable now"]
    total = inkgate("cost", "--json").json["total"]
    assert (total["calls"], total["unpriced_calls"]) == (len(deepseek.billed), 0) and total["cost"] > 0
    assert total["tokens"] == sum(usage["total_tokens"] for usage in deepseek.billed)
    assert total["cached_tokens"] == sum(usage["prompt_cache_hit_tokens"] for usage in deepseek.billed) > 0
    inkgate("models", "--check")


@pytest.mark.skipif(not REPLIES.is_dir(), reason="the real replies in ../shared are absent")
@pytest.mark.parametrize(("pick", "drafts"), [(max, 1), (min, 2)], ids=["longest", "shortest"])
def test_the_first_example_settles_a_chapter_that_a_real_model_wrote(follow, deepseek, pick, drafts):
    """The shortest is under half of a new book's least length, so it is drafted again."""
    samples = [each for each in json.loads((REPLIES / "edges.json").read_text("utf-8")) if "degenerate" not in each]
    sample = pick(samples, key=lambda each: len(each["reply"].split()))
    deepseek.script("writer", *[sample["reply"]] * 9)
    follow(first_example("README.md"))
    _, story = settled_text().strip().split("\n\n", 1)
    assert story.startswith(sample["story_begins"]) and story.endswith(sample["story_ends"])
    assert deepseek.roles().count("writer") == drafts


def test_a_retired_name_is_refused_with_the_names_that_work(follow):
    inkgate = follow([first_example("README.md")[0], ["export", "INKGATE_MODEL=deepseek-chat"]])
    said = " ".join(inkgate("models", "--check", code=1).out.split())
    assert "does not list deepseek-chat; it has deepseek-flash, deepseek-v4-pro" in said
