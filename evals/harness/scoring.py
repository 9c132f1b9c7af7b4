"""Scoring a run from its files. No engine and no model is needed, and nothing in a book is changed."""

from contextlib import suppress

from evals.harness.cases import Allowance
from evals.harness.costs import call_costs
from evals.harness.gate_checks import flagged_plants, sound_repairs
from evals.harness.integrity import complete_artifacts, located_quotes, writes_in_bounds
from evals.harness.judge import readings_of
from evals.harness.matches import matches, total_costs
from evals.harness.questions import rubric_sha256
from evals.harness.results import COST_TITLES, Check, CheckName, Costs, JudgeReading, Result, Scores, TrialResult
from evals.harness.run import Run
from evals.harness.text_checks import limits_kept, recalled
from evals.harness.trace import Trace
from evals.harness.trial import Trial
from novel_store.book.folder import Book
from novel_store.chapters.chapter import Chapter
from schemas.errors import InkgateError
from schemas.steps import Decided


def score_run(run: Run) -> Result:
    plan, made = run.plan, readings_of(run)

    def read(name: str) -> list[JudgeReading]:
        return [reading for __, reading in sorted(made.read.get(name, {}).items())]

    trials = [score_trial(trial, read(trial.name)) for trial in run.trials]
    trials += [_score_given(story, read(f"{story.case}/{story.condition}")) for story in run.given]
    trials.sort(key=lambda trial: (plan.cases.index(trial.case), plan.conditions.index(trial.condition)))
    for trial in trials:
        if trial.costs and (total := total_costs(trials, [trial.case], trial.condition)):
            trial.costs.against_one_prompt = total.against_one_prompt
    pairs = [made.pairs[name][number] for name in sorted(made.pairs) for number in sorted(made.pairs[name])]
    return Result(
        plan=plan,
        rubric_sha256=made.rubric_sha256 or rubric_sha256(),
        credits={case.name: case.file.credit for case in run.cases},
        trials=trials,
        pair_rubric_sha256=made.pair_rubric_sha256 or None,
        pairs=pairs,
        matches=matches(plan, trials, pairs),
    )


def _score_given(story: TrialResult, readings: list[JudgeReading]) -> TrialResult:
    scores = Scores.of(story.checks, readings, text_only=not story.costs)
    return story.model_copy(update={"readings": readings, "scores": scores})


def score_trial(trial: Trial, readings: list[JudgeReading]) -> TrialResult:
    book, trace, given = trial.book, trial.trace(), trial.chapters()
    opened = {number: _readable(book, number) for number in given}
    chapters = [chapter for chapter in opened.values() if chapter]
    texts = {c.number: c.stored(c.progress.current.text) for c in chapters if trial.is_done(c)}
    caught, passed, others = flagged_plants(given, chapters)
    costs = _costs(book, trace, list(given), chapters)
    limits = {c.number: c.progress.frozen.package.limits for c in chapters if c.progress.frozen}
    checks: dict[CheckName, Check] = {
        "artifacts": complete_artifacts(trial, opened),
        "boundaries": writes_in_bounds(book, trace),
        "quotes": located_quotes(chapters),
        "contradictions": caught,
        "look-alikes": passed,
        "repairs": sound_repairs(chapters),
        "limits": limits_kept({number: limits.get(number) for number in given}, texts),
        "recalls": recalled(given, texts),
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


def _costs(book: Book, trace: Trace, numbers: list[int], chapters: list[Chapter]) -> Costs:
    costs, steps = call_costs(book, numbers), [entry.step for chapter in chapters for entry in chapter.progress.entries]
    costs.seconds = round(sum(event.seconds for event in trace.events), 1)
    costs.decisions = sum(isinstance(step, Decided) and step.decision.kind == "resolve" for step in steps)
    return costs


def _within_allowance(costs: Costs, allowance: Allowance, chapters: int) -> Check:
    check = Check()
    for name in COST_TITLES:
        used, most = getattr(costs, name), getattr(allowance, name) * chapters
        check.count(f"{name}: {used:,} > {most:,}" if used > most else None)
    return check
