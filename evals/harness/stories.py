"""Stories that a run does not write: another tool's folder of chapters, or an earlier run's. And the way out again."""

import re
from pathlib import Path

from evals.harness.cases import Case
from evals.harness.outline import outline_of
from evals.harness.results import Result, Scores, TrialResult
from evals.harness.text_checks import limits_kept, recalled
from manuscripts.manuscript import listed
from manuscripts.prose import Prose
from manuscripts.readers.path import read_manuscript
from schemas.errors import InkgateError
from schemas.pipeline import CONDITIONS
from schemas.words import Language, _
from workers.program import Tell


def condition_for(name: str) -> str:
    """A folder's name as a condition's. It must not pass for one that the eval writes itself."""
    plain = re.sub(r"[^\w-]+", "-", name).strip("-")[:40] or "folder"
    return f"folder-{plain}" if plain.casefold() in CONDITIONS else plain


def read_stories(condition: str, folder: Path, cases: list[Case], tell: Tell) -> list[TrialResult]:
    """The folder has a folder for each case. Where there is one case, it may hold the chapters itself."""
    stories = []
    for case in cases:
        if not (own := folder / case.name).is_dir() and len(cases) > 1:
            raise InkgateError(
                _(
                    "{folder} has no folder called {name}. Give it one for each case, or name one case with --case.",
                    folder=folder,
                    name=case.name,
                )
            )
        stories.append(_read_story(condition, own if own.is_dir() else folder, case, tell))
    return stories


def _read_story(condition: str, folder: Path, case: Case, tell: Tell) -> TrialResult:
    outline, manuscript = outline_of(case), read_manuscript(folder, keep_notices=True)
    chapters = [section for section in manuscript.sections if section.kind != "volume"]
    if len(chapters) != len(case.chapters):
        raise InkgateError(
            _(
                "The case {name} has {wanted} chapters, and {folder} has {count}: {headings}. Leave only the "
                "case's chapters in it, a file for each.",
                name=case.name,
                wanted=len(case.chapters),
                folder=folder,
                count=len(chapters),
                headings=listed([section.heading for section in chapters], 12),
            )
        )
    for warning in manuscript.warnings:
        tell(_("{name}: {what}", name=folder, what=warning))
    numbered = zip(outline.contracts, chapters, strict=True)
    texts = {number: Prose.of(outline.heading(number), section.blocks()) for number, section in numbered}
    given = dict(zip(texts, case.chapters, strict=True))
    return TrialResult(
        case=case.name,
        case_sha256=case.sha256,
        condition=condition,
        finished=True,
        scores=Scores(),
        checks={"limits": limits_kept(dict(outline.limits), texts), "recalls": recalled(given, texts)},
        chapters=[prose.text for prose in texts.values()],
    )


def earlier_stories(results: list[Result], cases: list[Case], language: Language) -> list[TrialResult]:
    """Their stories of these very cases, with what they cost. Of two alike, the later result's is taken."""
    names, stories = {case.sha256: case.name for case in cases}, {}
    for result in results:
        plan, usable = result.plan, [each for each in result.trials if each.case_sha256 in names]
        if not usable:
            raise InkgateError(
                _(
                    "Run {id} has no story of {names}. Give --case the cases that it ran, unchanged.",
                    id=plan.id,
                    names=", ".join(names.values()),
                )
            )
        for trial in usable:
            author = f"{plan.answered_by.say(language)}; {plan.id}" if trial.condition in plan.written else None
            taken = stories[trial.case_sha256, trial.condition] = trial.model_copy(deep=True)
            taken.case, taken.readings, taken.written_by = names[trial.case_sha256], [], author or trial.written_by
    return list(stories.values())


def chapter_files(result: Result) -> dict[Path, str]:
    """Each finished story, by the paths at which `read_stories` looks for it in its condition's folder."""
    return {
        Path(trial.condition, trial.case, f"chapter-{place:03d}.md"): text
        for trial in result.trials
        if trial.finished
        for place, text in enumerate(trial.chapters, 1)
    }
