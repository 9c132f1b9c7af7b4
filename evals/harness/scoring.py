"""Scoring a run from its files. No engine and no model is needed, and nothing in a book is changed."""

from contextlib import suppress

from activities.checks.limits import occurrences
from activities.checks.quick import quick_check
from evals.harness.cases import Allowance, CaseChapter
from evals.harness.gate_checks import flagged_plants, sound_repairs
from evals.harness.integrity import complete_artifacts, located_quotes, writes_in_bounds
from evals.harness.judge import readings_of, rubric_sha256
from evals.harness.results import COST_TITLES, Check, CheckName, Costs, JudgeReading, Result, Scores, TrialResult
from evals.harness.run import Run
from evals.harness.trace import Trace
from evals.harness.trial import Trial
from manuscripts.prose import Prose
from novel_store.book.folder import Book
from novel_store.calls.log import calls_of, tokens_spent, totals
from novel_store.chapters.chapter import Chapter
from schemas.errors import InkgateError
from schemas.steps import Decided


def score_run(run: Run) -> Result:
    readings = readings_of(run)
    return Result(
        plan=run.plan,
        rubric_sha256=readings.rubric_sha256 or rubric_sha256(),
        credits={trial.case.name: trial.case.file.credit for trial in run.trials},
        trials=[score_trial(trial, list(readings.read.get(trial.name, {}).values())) for trial in run.trials],
    )


def score_trial(trial: Trial, readings: list[JudgeReading]) -> TrialResult:
    book, trace, given = trial.book, trial.trace(), trial.chapters()
    opened = {number: _readable(book, number) for number in given}
    chapters = [chapter for chapter in opened.values() if chapter]
    texts = {c.number: c.stored(c.progress.current.text) for c in chapters if trial.is_done(c)}
    caught, passed, others = flagged_plants(given, chapters)
    costs = _costs(book, trace, list(given), chapters)
    checks: dict[CheckName, Check] = {
        "artifacts": complete_artifacts(trial, opened),
        "boundaries": writes_in_bounds(book, trace),
        "quotes": located_quotes(chapters),
        "contradictions": caught,
        "look-alikes": passed,
        "repairs": sound_repairs(chapters),
        "limits": _limits_kept(opened, texts),
        "recalls": _recalled(given, texts),
        "allowance": _within_allowance(costs, trial.case.file.allowance, len(given)),
    }
    return TrialResult(
        case=trial.case.name,
        case_sha256=trial.case.sha256,
        condition=trial.condition,
        finished=len(texts) == len(given),
        scores=Scores.of(checks, readings),
        checks=checks,
        costs=costs,
        other_alarms=others,
        readings=readings,
        chapters=[prose.text for prose in texts.values()],
    )


def _readable(book: Book, number: int) -> Chapter | None:
    """A chapter whose journal or texts are damaged has nothing that can be believed."""
    with suppress(InkgateError):
        chapter = Chapter(book, number)
        for entry in chapter.progress.entries:
            if text := getattr(entry.step, "text", None):
                chapter.stored(text)
        return chapter
    return None


def _limits_kept(chapters: dict[int, Chapter | None], texts: dict[int, Prose]) -> Check:
    """The checks of S2, on the last text of every condition alike."""
    check = Check()
    for number, chapter in chapters.items():
        if chapter and chapter.progress.frozen and number in texts:
            found = quick_check(texts[number], chapter.progress.frozen.package.limits)
            check.count(next((f"{number}: {finding.issue}" for finding in found if finding.blocking), None))
        else:
            check.count(f"{number}: –")
    return check


def _recalled(given: dict[int, CaseChapter], texts: dict[int, Prose]) -> Check:
    check = Check()
    for number, chapter in given.items():
        for recall in chapter.recalls:
            there = number in texts and any(occurrences(texts[number], words) for words in recall.any_of)
            check.count(None if there else f"{number}: {recall.what}")
    return check


def _costs(book: Book, trace: Trace, numbers: list[int], chapters: list[Chapter]) -> Costs:
    calls = [call for number in numbers for call in calls_of(book, number)]
    steps, sums = [entry.step for chapter in chapters for entry in chapter.progress.entries], totals(calls)
    return Costs(
        calls=int(sums["calls"]),
        tokens=tokens_spent(calls),
        seconds=round(sum(event.seconds for event in trace.events), 1),
        decisions=sum(isinstance(step, Decided) and step.decision.kind == "resolve" for step in steps),
        estimated=any(call.usage.estimated for call in calls if call.usage),
        money=sums.get("cost"),
    )


def _within_allowance(costs: Costs, allowance: Allowance, chapters: int) -> Check:
    check = Check()
    for name in COST_TITLES:
        used, most = getattr(costs, name), getattr(allowance, name) * chapters
        check.count(f"{name}: {used:,} > {most:,}" if used > most else None)
    return check
