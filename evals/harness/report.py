"""A run's report: one HTML file that loads nothing and runs nothing."""

import shlex
from pathlib import Path

from evals.harness import plots, results
from evals.harness.baseline import TITLES, TREND_TITLES, Comparison
from evals.harness.matches import cost_rows, match_rows
from evals.harness.questions import rubric, rubric_sha256
from evals.harness.results import Plan, Result
from manuscripts.markup import templates_in
from manuscripts.prose import Prose
from schemas.pipeline import CONDITIONS
from schemas.words import Language, _, translator

_CONDITIONS = {
    "one-prompt": _("the set-up, the contract and the earlier text, in one call"),
    "no-review": _("contract and context, with no check or review"),
    "economy": _("the economy mode"),
    "standard": _("the standard mode"),
    "deep": _("the deep mode"),
    "no-state": _("standard, without story state"),
}


def repeat_commands(plan: Plan) -> tuple[str, str]:
    """For writing the run again at any endpoint, and for judging another tool's chapters against its stories."""
    cases = " ".join(f"--case {shlex.quote(case)}" for case in plan.cases)
    own = [name for name in plan.conditions if name in CONDITIONS]
    written = f" --condition {','.join(own)}" if own else ""
    others = " --with result.json" if own != plan.conditions else ""
    return (
        "export OPENAI_BASE_URL=ADDRESS OPENAI_API_KEY=KEY INKGATE_MODEL=MODEL\n"
        f"inkgate eval {cases}{written}{others} --readings {plan.readings} --pairs {plan.pairs}",
        "".join(f"inkgate eval brief {shlex.quote(case)}\n" for case in plan.cases)
        + f"inkgate eval {cases} --with result.json --condition FOLDER --readings 0 --pairs {plan.pairs or 3}",
    )


def render_report(result: Result, comparison: Comparison | None, language: Language) -> str:
    files = templates_in(Path(__file__).parent)
    files.filters["say"] = lambda words: words.say(language)
    return files.get_template("report.html").render(
        result=result,
        plan=result.plan,
        comparison=comparison,
        language=language,
        _=translator(language),
        plots=plots,
        results=results,
        titles=TITLES,
        verdicts=TREND_TITLES,
        conditions=_CONDITIONS,
        prose=Prose,
        match_rows=match_rows,
        cost_rows=cost_rows,
        repeat=repeat_commands(result.plan),
        rubric=rubric(language) if result.rubric_sha256 == rubric_sha256() else None,
    )
