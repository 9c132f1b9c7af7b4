"""`inkgate eval`: finding or starting the run that is asked for, and taking it as far as it will go."""

import json
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from http.client import HTTPException
from importlib.metadata import version
from urllib.parse import urlsplit

from activities.llm.routing import Route, route
from evals.harness.author import INTERRUPTED, Author, Hold
from evals.harness.cases import Case, find_case, shipped_cases
from evals.harness.folder import EvalFolder
from evals.harness.judge import Judge, readings_of
from evals.harness.results import Plan
from evals.harness.run import Run
from schemas.base import now
from schemas.errors import InkgateError
from schemas.pipeline import Condition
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


def is_finished(run: Run) -> bool:
    read = readings_of(run).read
    return all(trial.finished and len(read.get(trial.name, {})) == run.plan.readings for trial in run.trials)


def open_run(stored: EvalFolder, asked: Request) -> tuple[Run, bool]:
    """The latest run, if it is unfinished and fits the request, or else a new one; and whether it is new."""
    cases = list({case.folder: case for case in map(find_case, asked.cases)}.values())
    latest = next((run for run in stored.runs()[-1:] if not (asked.new or is_finished(run))), None)
    try:
        routes = _routes(asked)
    except InkgateError:
        # A run keeps its models' names, so one that is answered by an agent needs nothing set.
        if latest and _fits(latest, asked, cases, {}):
            return latest, False
        raise
    models = {role: chosen.name for role, chosen in routes.items()}
    if latest and _fits(latest, asked, cases, {role: name for role, name in models.items() if role != "judge"}):
        return latest, False
    cases = cases or [case for case in shipped_cases() if language_of(case.setup.language) == asked.language]
    _check_names(cases)
    folder = stored.new_folder()
    plan = Plan(
        id=folder.name,
        started_at=now(),
        version=version("inkgate"),
        cases=[case.name for case in cases],
        conditions=asked.conditions or USUAL_CONDITIONS,
        readings=USUAL_READINGS if asked.readings is None else asked.readings,
        models=models,
        simulated=any(map(_is_simulated, {r.endpoint.base_url for r in routes.values() if r.endpoint})),
        label=asked.label or "",
    )
    return Run.create(folder, plan, cases), True


def _routes(asked: Request) -> dict[str, Route]:
    config = load_config(Home.current())
    routes: dict[str, Route] = {role: route(role, asked.settings, config) for role in ROLES}
    own = BookSettings(format=BOOK_FORMAT, models={"default": asked.judge}) if asked.judge else asked.settings
    return routes | {"judge": route("reviewer", own, config)}


def _fits(run: Run, asked: Request, cases: list[Case], models: dict[str, str]) -> bool:
    plan = run.plan
    return (
        (not cases or {case.sha256 for case in cases} == {trial.case.sha256 for trial in run.trials})
        and (not asked.conditions or set(asked.conditions) == set(plan.conditions))
        and asked.readings in (None, plan.readings)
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
    calls = 0
    for trial in run.trials:
        pipeline = trial.pipeline
        calls += run.plan.readings + len(trial.case.chapters) * len(pipeline.s4_calls + pipeline.s5_calls)
        calls += sum(1 + pipeline.self_review for chapter in trial.case.chapters if not chapter.draft)
    return calls


def carry_on(run: Run, tell: Tell, *, jobs: int, wait: bool) -> list[Hold]:
    """Write the trials side by side, then judge those that are finished. Return whatever holds up the rest."""
    stop, holds = threading.Event(), list[Hold | None]()
    tell = cache(tell)  # A task that is still open when another is answered is not announced again.
    with run.lock(), ThreadPoolExecutor(jobs) as pool:
        try:
            authors = [Author(trial, tell, stop, wait=wait) for trial in run.trials]
            holds += pool.map(Author.write, authors)
            holds.append(Judge(run, tell, stop, jobs=jobs, wait=wait).read())
        except KeyboardInterrupt:
            holds.append(Hold(run.plan.id, INTERRUPTED))
        finally:
            stop.set()
    return [hold for hold in holds if hold]
