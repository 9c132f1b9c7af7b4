"""`inkgate eval`: finding or starting the run that is asked for, and taking it as far as it will go."""

import json
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from http.client import HTTPException
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

from activities.llm.routing import Route, route
from evals.harness.author import INTERRUPTED, Author, Hold
from evals.harness.cases import Case, find_case, shipped_cases
from evals.harness.folder import EvalFolder
from evals.harness.judge import Judge, readings_of
from evals.harness.results import Plan, Result, TrialResult
from evals.harness.run import Run
from evals.harness.stories import earlier_stories, read_stories
from schemas.base import now
from schemas.errors import InkgateError
from schemas.pipeline import CONDITIONS, Condition
from schemas.settings import BOOK_FORMAT, BookSettings
from schemas.stages import ROLES
from schemas.words import Language, _, language_of
from workers.config import load_config
from workers.home import Home
from workers.program import Tell

USUAL_CONDITIONS: list[Condition] = ["one-prompt", "economy", "standard"]
USUAL_READINGS = 3


@dataclass(frozen=True)
class Request:
    """What the flags ask for. Whatever they leave out, an unfinished run may have as it likes."""

    language: Language
    settings: BookSettings | None
    """Of the book that the command was given in, whose models are used."""
    cases: list[str]
    conditions: list[Condition]
    readings: int | None = None
    judge: str | None = None
    label: str | None = None
    new: bool = False
    pairs: int | None = None
    folders: dict[str, Path] = field(default_factory=dict)
    """Of chapters, by the name of the condition that each stands for."""
    earlier: list[str] = field(default_factory=list)
    """The runs whose stories are taken over."""


def is_finished(run: Run) -> bool:
    return all(trial.finished for trial in run.trials) and readings_of(run).count == run.plan.readings_due


def open_run(stored: EvalFolder, asked: Request, tell: Tell) -> tuple[Run, bool]:
    """The latest run, if it is unfinished and fits the request, or else a new one; and whether it is new."""
    earlier = [stored.result(name) for name in asked.earlier]
    named = list({case.folder: case for case in map(find_case, asked.cases)}.values()) or _cases_of(earlier, asked)
    cases = named or [case for case in shipped_cases() if language_of(case.setup.language) == asked.language]
    _check_names(cases)
    given = _given([result for result, __ in earlier], cases, asked, tell)
    latest = next((run for run in stored.runs()[-1:] if not (asked.new or is_finished(run))), None)
    try:
        routes = _routes(asked)
    except InkgateError:
        # A run keeps its models' names, so one that is answered by an agent needs nothing set.
        if latest and _fits(latest, asked, named, given, {}):
            return latest, False
        raise
    models = {role: chosen.name for role, chosen in routes.items()}
    if latest and _fits(latest, asked, named, given, {role: name for role, name in models.items() if role != "judge"}):
        return latest, False
    folder, taken = stored.new_folder(), list(dict.fromkeys(story.condition for story in given))
    names = [*asked.conditions, *taken] or list(USUAL_CONDITIONS)
    if asked.pairs and len(names) < 2:
        raise InkgateError(_("A pair needs two conditions. Add one with --condition or --with."))
    addresses = {chosen.endpoint.base_url for chosen in routes.values() if chosen.endpoint}
    plan = Plan(
        id=folder.name,
        started_at=now(),
        version=version("inkgate"),
        cases=[case.name for case in cases],
        conditions=[
            *(name for name in CONDITIONS if name in names),
            *(name for name in names if name not in CONDITIONS),
        ],
        given=taken,
        readings=USUAL_READINGS if asked.readings is None else asked.readings,
        pairs=asked.pairs or 0,
        models=models,
        simulated=any(result.plan.simulated for result, __ in earlier) or any(map(_is_simulated, addresses)),
        label=asked.label or "",
    )
    return Run.create(folder, plan, cases, given), True


def _cases_of(earlier: list[tuple[Result, Run | None]], asked: Request) -> list[Case]:
    """With no case named: those that a folder of chapters has folders for, or else those of the earlier runs."""
    ran = [case for result, run in earlier for case in (run.cases if run else map(find_case, result.plan.cases))]
    known = list({case.sha256: case for case in ran}.values())
    folders = asked.folders.values()
    held = [case for case in known or shipped_cases() if any((folder / case.name).is_dir() for folder in folders)]
    return held or known


def _given(earlier: list[Result], cases: list[Case], asked: Request, tell: Tell) -> list[TrialResult]:
    """A condition that is named is written or read anew, whatever an earlier run has under its name."""
    named = {*asked.conditions, *asked.folders}
    stories = [story for story in earlier_stories(earlier, cases, asked.language) if story.condition not in named]
    there = {(story.case, story.condition) for story in stories if story.finished}
    if lacking := sorted({(case.name, story.condition) for case in cases for story in stories} - there):
        raise InkgateError(
            _(
                "The earlier runs have no finished story of {names}. Finish them, or name the cases with --case.",
                names=", ".join(map("/".join, lacking)),
            )
        )
    return stories + [
        story for name, folder in asked.folders.items() for story in read_stories(name, folder, cases, tell)
    ]


def _routes(asked: Request) -> dict[str, Route]:
    config = load_config(Home.current())
    routes: dict[str, Route] = {role: route(role, asked.settings, config) for role in ROLES}
    own = BookSettings(format=BOOK_FORMAT, models={"default": asked.judge}) if asked.judge else asked.settings
    return routes | {"judge": route("reviewer", own, config)}


def _fits(run: Run, asked: Request, cases: list[Case], given: list[TrialResult], models: dict[str, str]) -> bool:
    plan = run.plan
    asked_for, kept = ({(each.case, each.condition): each.chapters for each in side} for side in (given, run.given))
    return (
        (not cases or {case.sha256 for case in cases} == {case.sha256 for case in run.cases})
        and (not (asked.conditions or given) or (set(asked.conditions) == set(plan.written) and asked_for == kept))
        and asked.readings in (None, plan.readings)
        and asked.pairs in (None, plan.pairs)
        and asked.judge in (None, plan.models["judge"])
        and asked.label in (None, plan.label)
        and models.items() <= plan.models.items()
    )


def _check_names(cases: list[Case]) -> None:
    names = [case.name.casefold() for case in cases]
    for case in cases:
        if names.count(case.name.casefold()) > 1:
            raise InkgateError(_("Two of the cases are called {name}. Rename one's folder.", name=case.name))


def _is_simulated(address: str) -> bool:
    """`inkgate sim` takes any name for its model, but lists only itself. It is never off this machine."""
    if urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1"):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with (
            suppress(OSError, HTTPException, ValueError, LookupError, TypeError),
            direct.open(f"{address.rstrip('/')}/models", timeout=5) as listed,
        ):
            return bool(json.load(listed)["data"][0]["id"] == "simulated")
    return False


def least_calls(run: Run) -> int:
    """For a whole run in which nothing needs repair."""
    calls = run.plan.readings_due
    for trial in run.trials:
        pipeline = trial.pipeline
        calls += len(trial.case.chapters) * len(pipeline.s4_calls + pipeline.s5_calls)
        if "auditor" in pipeline.readers:
            calls += len(trial.case.chapters) - 1  # Each chapter after the first is looked up.
        calls += sum(1 + pipeline.self_review for chapter in trial.case.chapters if not chapter.draft)
    return calls


def carry_on(run: Run, tell: Tell, *, jobs: int, wait: bool) -> list[Hold]:
    """Write the trials side by side, then judge those that are finished. Return whatever holds up the rest."""
    stop, holds = threading.Event(), list[Hold | None]()
    tell = cache(tell)  # A task that is still open when another is answered is not announced again.
    # A trial that waits for an agent must not keep another from showing its task.
    threads = max(jobs, len(run.trials)) if "agent" in run.plan.models.values() else jobs
    with run.lock(), ThreadPoolExecutor(threads) as pool:
        try:
            authors = [Author(trial, tell, stop, wait=wait) for trial in run.trials]
            holds += pool.map(Author.write, authors)
            holds.append(Judge(run, tell, stop, jobs=jobs, wait=wait).read())
        except KeyboardInterrupt:
            holds.append(Hold(run.plan.id, INTERRUPTED))
        finally:
            stop.set()
    return [hold for hold in holds if hold]
