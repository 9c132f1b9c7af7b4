"""A small eval case, and its trials written with no engine."""

from evals.harness.author import next_words
from evals.harness.cases import Case
from evals.harness.results import Plan
from evals.harness.run import Run
from evals.sim.model import FLAWS
from novel_store.disk.files import to_json
from schemas.stages import ROLES
from tests.support.stages import Stages

CAUGHT, MISSED, HARMLESS = FLAWS["audit"].en, "Orla, who had one arm, clapped.", "She dreamed that the ferry flew."
DRAFT = f"""# Chapter 1: The Quay

Orla came down to the quay before it was light, and counted the boats twice. Nobody else was about.

{CAUGHT}

{MISSED}

{HARMLESS}

She untied the nearest rope, stepped aboard, and pushed off toward the far bank with her foot.
"""
CONTRACT = """[chapters.contract]
objective = "Orla gets the ferry across."
viewpoint = "Orla"
time = "Dawn"
location = "The quay"
exit_state = "Orla is on the water."
"""
HEAD = """about = "A ferry."
credit = "Model-written."
[setup]
language = "en"
chapter_length = { min_cjk = 40, max_cjk = 200 }
"""
GIVEN = f"""[[chapters]]
draft = "one.md"
plants = [
    {{ kind = "contradiction", quote = "{CAUGHT}", why = "It burned." }},
    {{ kind = "contradiction", quote = "{MISSED}", why = "One arm." }},
    {{ kind = "look-alike", quote = "{HARMLESS}", why = "A dream." }},
]
recalls = [{{ what = "Her name", any_of = ["nobody knows", "ORLA"] }}]
{CONTRACT}"""
WRITTEN = f"[[chapters]]\n{CONTRACT}"


def make_case(folder, text=HEAD + GIVEN):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "one.md").write_text(DRAFT, encoding="utf-8")
    (folder / "case.toml").write_text(text, encoding="utf-8")
    return folder


def make_run(folder, conditions, text=HEAD + GIVEN, readings=0, judge="sim"):
    plan = Plan(
        id="first",
        started_at="2026-01-01T00:00:00Z",
        version="0",
        cases=["ferry"],
        conditions=conditions,
        readings=readings,
        models=dict.fromkeys(ROLES, "sim") | {"judge": judge},
    )
    return Run.create(folder / "inkgate-evals/runs/first", plan, [Case(make_case(folder / "ferry", text))])


def write(trial, endpoint):
    """By the stand-in author's own policy."""
    book, trace = trial.book, trial.trace()
    for number, given in trial.chapters().items():
        stages = Stages(book, endpoint, number)
        own = stages.chapter.paths
        (book.root / own.contract).write_text(to_json(given.contract_for(number).data()), encoding="utf-8")
        if given.draft:
            (book.root / own.draft).write_text(trial.case.draft(given).text, encoding="utf-8")
        while not trial.is_done(stages.chapter):
            match words := next_words(stages.chapter, given):
                case ["resolve", _, finding, flag, *_]:
                    at = stages.decide("resolve", finding=finding, resolution=flag.removeprefix("--"))
                case ["approve", *_]:
                    at = stages.approve()
                case _:
                    at = stages.decide("work")
            assert not at.cause, stages.progress.halt
            trace.observe(book, number, words, 1)
    trace.save(trial.trace_file)
    return trial
