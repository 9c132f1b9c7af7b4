"""A run's report: one HTML file that loads nothing and runs nothing."""

from pathlib import Path

from evals.harness import plots, results
from evals.harness.baseline import TITLES, TREND_TITLES, Comparison
from evals.harness.judge import rubric, rubric_sha256
from evals.harness.results import Result
from manuscripts.markup import templates_in
from manuscripts.prose import Prose
from schemas.words import Language, _, translator

_CONDITIONS = {
    "one-prompt": _("the set-up, the contract and the earlier text, in one call"),
    "no-review": _("contract and context, with no check or review"),
    "economy": _("the economy mode"),
    "standard": _("the standard mode"),
    "deep": _("the deep mode"),
    "no-state": _("standard, without story state"),
}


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
        rubric=rubric(language) if result.rubric_sha256 == rubric_sha256() else None,
    )
