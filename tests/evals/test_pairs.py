"""Judging in pairs, and stories that come from a folder or an earlier run."""

import json
import re
from os.path import commonprefix
from pathlib import Path
from random import Random

import pytest
from lxml import html

from evals.harness.cases import shipped_cases
from evals.harness.costs import CACHE_BLOCK, LEAST_CACHED, PrefixCache, call_costs
from evals.harness.folder import EvalFolder
from evals.harness.outline import plain_brief
from evals.harness.results import CRITERIA
from evals.harness.scoring import score_run
from manuscripts.prose import estimate_tokens
from novel_store.calls.log import calls_of
from schemas.pipeline import CONDITIONS
from tests.support.command import Command
from tests.support.trials import HEAD, WRITTEN, make_case, make_run, write

TWO_CHAPTERS = HEAD + WRITTEN + WRITTEN + '[[chapters.recalls]]\nwhat = "The pole"\nany_of = ["Old Tom"]\n'
POLED = ["Orla took the pole that was called Old Tom.", "She brought Old Tom home again."]
ROWED = ["Orla rowed over in the rain.", "She rowed back in the sun."]


@pytest.fixture
def inkgate(capsys, tmp_path, alone):
    make_case(tmp_path / "ferry", TWO_CHAPTERS)
    for name, texts in {"poled": POLED, "rowed": ROWED}.items():
        save(tmp_path / name, {f"{n}.md": f"# Chapter {n}: By {name}\n\n{text}\n" for n, text in enumerate(texts, 1)})
    return Command(capsys, None)


def save(folder, files, encoding="utf-8"):
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode(encoding))


def verdict(preferred, quote=""):
    reasons = {letter: {"paragraph": 2, "quote": quote * (letter == preferred), "reason": "<b>"} for letter in "AB"}
    marks = {letter: dict.fromkeys(CRITERIA, 9 if letter == preferred else 6) for letter in "AB"}
    return {"reasons": dict.fromkeys(CRITERIA, reasons), "marks": marks, "why": "<script>", "preferred": preferred}


def for_the_pole(prompt):
    return verdict("A" if prompt.index(POLED[0]) < prompt.index(ROWED[0]) else "B", POLED[0])


BOTH = ["eval", "--case", "ferry", "--condition", "poled", "--condition", "rowed", "--readings", 0, "--json"]


def test_each_pair_is_read_blind_in_both_orders_and_the_wins_go_to_the_story_preferred(inkgate, endpoint):
    endpoint.script("pair_judge", *5 * [lambda exchange: for_the_pole(exchange.asked.user)], verdict("C"), verdict("B"))
    done = inkgate(*BOTH, "--pairs", 3, "--jobs", 1).json
    prompts = endpoint.prompts("pair_judge")[:6]
    assert set(endpoint.roles()) == {"pair_judge"} and len(set(prompts)) == 2
    assert not [name for name in (*CONDITIONS, "poled", "By rowed") for prompt in prompts if name in prompt]
    assert len({re.sub(r"<story .*</story>", "", prompt, flags=re.S) for prompt in prompts}) == 1

    [match], last_won = done["result"]["matches"], prompts[5].index(POLED[0]) > prompts[5].index(ROWED[0])
    poled, rowed = match["sides"]
    assert (match["readings"], poled["won"], rowed["won"]) == (6, 5 + last_won, 1 - last_won)
    assert (poled["won_when_first"], poled["read_first"], rowed["won_when_first"]) == (2 + last_won, 3, 0)
    assert poled["marks"]["continuity"] == (9 if last_won else 8.5)
    quotes = {
        (name, story["marks"]["pull"]["quote"])
        for reading in done["result"]["pairs"]
        for name, story in reading["stories"].items()
    }
    assert {(name, quote) for name, quote in quotes if quote} == {("poled", POLED[0])}
    page = html.parse(done["report"]).getroot()
    assert "OPENAI_BASE_URL" in page.text_content() and not page.xpath("//script")


def test_an_agent_gets_every_reading_at_once_in_the_language_of_its_case(inkgate, tmp_path, monkeypatch):
    monkeypatch.setenv("INKGATE_MODEL", "agent")
    make_case(tmp_path / "渡口", TWO_CHAPTERS.replace('"en"', '"zh-CN"'))
    for name, texts in {"one": POLED, "two": ROWED}.items():
        for case in ("ferry", "渡口"):
            save(tmp_path / name / case, {f"{n}.txt": text for n, text in enumerate(texts, 1)})
    asked = "eval --case ferry --case 渡口 --condition one,two --readings 1 --pairs 3 --json".split()
    [held] = inkgate(*asked).json["held"]
    texts = {task: Path(task).read_text(encoding="utf-8") for task in held["tasks"]}
    pairs = {task: text for task, text in texts.items() if "pair_judge" in text}
    assert (len(texts), len(pairs), sum("Answer from this file" in text for text in pairs.values())) == (16, 12, 6)
    for task, text in texts.items():
        alone = {name: {"paragraph": 0, "quote": "", "reason": "-", "score": 7} for name in CRITERIA}
        (tmp_path / "answer.json").write_text(json.dumps(for_the_pole(text) if task in pairs else alone))
        inkgate("eval", "submit", task, "answer.json")
    result = inkgate(*asked).json["result"]
    assert [[side["won"] for side in match["sides"]] for match in result["matches"]] == [[12, 0], [6, 0], [6, 0]]
    assert [trial["scores"]["judged"] for trial in result["trials"]] == 4 * [70]
    assert len(EvalFolder(None).runs()) == 1


def test_a_folder_is_read_as_authors_save_it_and_is_given_no_score_that_it_has_not_earned(inkgate, tmp_path):
    save(
        tmp_path / "standard",
        {"ch 10.txt": f"Chapter 2\r\n{POLED[1]}\r\n", "ch 9.txt": f"Chapter 1\r\n{POLED[0]}"},
        "utf-16",
    )
    asked = ["--condition", "./standard", "--condition", "my tool=poled", "--condition", "rowed"]
    saved, clean, other = inkgate("eval", "--case", "ferry", *asked, "--readings", 1, "--json").json["result"]["trials"]
    assert (saved["condition"], clean["condition"]) == ("folder-standard", "my-tool")
    assert saved["chapters"] == clean["chapters"]
    assert [len(trial["checks"]["recalls"]["faults"]) for trial in (saved, other)] == [0, 1]
    assert saved["scores"]["judged"] == 50 and not (saved["scores"].get("combined") or saved.get("costs"))
    inkgate("eval", "freeze")
    assert inkgate("eval", "compare", "--json").json["worse"] == []


@pytest.mark.parametrize(
    ("words", "code", "named"),
    [
        ("--case ferry --condition empty", 1, "holds no .txt"),
        ("--case ferry --condition short", 1, "has 2 chapters, and"),
        ("--case ferry --case salt-road --condition poled", 1, "no folder called ferry"),
        ("--case ferry --condition poled --pairs 1", 1, "two conditions"),
        ("--condition a=poled --condition a=rowed", 2, "NAME=DIR"),
        ("--case ferry --with published", 1, "no story of ferry"),
        ("--with nothing", 1, "no run nothing"),
    ],
)
def test_stories_that_cannot_be_judged_are_named_and_nothing_starts(inkgate, tmp_path, words, code, named):
    save(tmp_path / "empty", {})
    save(tmp_path / "short", {"1.md": POLED[0]})
    assert named in inkgate("eval", *words.split(), code=code).err
    assert not (tmp_path / "inkgate-evals").exists()


def test_runs_written_apart_are_judged_together_with_their_costs_and_exported(inkgate, endpoint, tmp_path):
    plain, standard = (make_run(tmp_path / name, [name], TWO_CHAPTERS) for name in ("one-prompt", "standard"))
    asked = ["eval", "--with", plain.folder, "--with", standard.folder, "--readings", 0, "--pairs", 1, "--json"]
    write(plain.trials[0], endpoint)
    assert "no finished story of ferry/standard" in inkgate(*asked, code=1).out
    write(standard.trials[0], endpoint)
    before, result = len(endpoint.exchanges), inkgate(*asked).json["result"]
    assert endpoint.roles()[before:] == 2 * ["pair_judge"]

    calls = [[call.usage for n in (1, 2) for call in calls_of(run.trials[0].book, n)] for run in (plain, standard)]
    paid = [sum(u.input_tokens - 0.9 * u.cached_tokens + 4 * u.output_tokens for u in each) for each in calls]
    costs = [side["costs"] for side in result["matches"][0]["sides"]]
    assert [each["weighted"] for each in costs] == pytest.approx(paid, abs=1)
    assert [each["against_one_prompt"] for each in costs] == pytest.approx([1, paid[1] / paid[0]], abs=0.01)

    inkgate("eval", "export", "-o", "out")
    again = inkgate("eval", "--case", "ferry", "--condition", "out/standard", "--readings", 0, "--json").json
    assert again["result"]["trials"][0]["chapters"] == score_run(standard).trials[0].chapters
    (edited := tmp_path / "out/standard/ferry/chapter-001.md").write_text("Mine.")
    assert "left as it is" in inkgate("eval", "export", result["plan"]["id"], "-o", "out", code=1).err
    assert edited.read_text() == "Mine."


def test_the_published_stories_come_back_whole_from_their_export(inkgate):
    inkgate("eval", "export", "published", "-o", "out")
    asked = ["eval", "--with", "published", "--condition", "copy=out/one-prompt", "--readings", 0, "--json"]
    stories = {(t["condition"], t["case"]): t["chapters"] for t in inkgate(*asked).json["result"]["trials"]}
    copies = {case: chapters for (name, case), chapters in stories.items() if name == "copy"}
    assert copies and copies == {case: stories["one-prompt", case] for case in copies}


@pytest.mark.parametrize("field", ["case", "condition"])
def test_a_result_cannot_export_outside_its_folder(inkgate, tmp_path, field):
    result = EvalFolder(None).baseline("published").data()
    result["trials"][0][field] = "../../elsewhere"
    (tmp_path / "theirs.json").write_text(json.dumps(result))
    assert field in inkgate("eval", "export", "theirs.json", code=1).err


def test_a_brief_has_every_contract_and_draft_and_none_of_the_labels(inkgate):
    assert "Orla gets the ferry" in Path(inkgate("eval", "brief", "ferry", "--json").json["brief"]).read_text("utf-8")
    for case in shipped_cases():
        brief = plain_brief(case)
        assert case.setup.premise in brief and str(case.setup.chapter_length.max_cjk) in brief
        for chapter in case.chapters:
            assert all(line in brief for line in chapter.contract_for(1).lines().values())
            assert all(plant.quote in brief for plant in chapter.plants)
            chapter.plants, chapter.recalls = [], []
        assert plain_brief(case) == brief


def test_the_longest_shared_prefix_is_found_among_all_earlier_prompts():
    random, cache, earlier = Random(1), PrefixCache(), [""]
    for __ in range(40):
        prompt = "".join(900 * random.choice("a墨") for __ in range(random.randint(1, 7)))
        shared = max(estimate_tokens(commonprefix([prompt, other])) for other in earlier)  # noqa: RUF071
        assert cache.tokens_held(prompt) == (shared // CACHE_BLOCK * CACHE_BLOCK if shared >= LEAST_CACHED else 0)
        cache.add(prompt)
        earlier.append(prompt)


def test_an_agents_cached_share_is_worked_out_from_its_recorded_prompts(tmp_path, endpoint):
    case = HEAD + f'premise = "{"The ferry must cross. " * 300}"\n' + 2 * WRITTEN
    book = write(make_run(tmp_path, ["one-prompt"], case).trials[0], endpoint).book
    for file in book.root.glob("runs/*/*/calls/*.json"):
        call = json.loads(file.read_text("utf-8"))
        file.write_text(json.dumps(call | {"backend": "agent", "reply": call["reply"] | {"cached_tokens": 0}}))
    sent = [f"{exchange.asked.system}\n\n{exchange.asked.user}" for exchange in endpoint.exchanges]
    shared = estimate_tokens(commonprefix(sent))  # noqa: RUF071
    assert LEAST_CACHED < shared - CACHE_BLOCK < call_costs(book, [1, 2]).cached_tokens <= shared
