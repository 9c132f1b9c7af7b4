"""A run's report: one HTML file that loads nothing and runs nothing."""

from pathlib import Path

from evals.harness import plots, results
from evals.harness.baseline import TITLES, VERDICT_TITLES, Comparison
from evals.harness.judge import rubric, rubric_sha256
from evals.harness.results import Result
from manuscripts.markup import templates_in
from manuscripts.prose import Prose
from schemas.words import Language, Words

_CONDITIONS = {
    "one-prompt": Words("the set-up, the contract and the earlier text, in one call", "设定、契约加前文，只调用一次"),
    "no-review": Words("contract and context, with no check or review", "有契约和上下文，不检查、不审读"),
    "economy": Words("the economy mode", "economy 模式"),
    "standard": Words("the standard mode", "standard 模式"),
    "deep": Words("the deep mode", "deep 模式"),
    "no-state": Words("standard, without story state", "standard，但不用故事状态"),
}


def render_report(result: Result, comparison: Comparison | None, language: Language) -> str:
    files = templates_in(Path(__file__).parent)
    files.filters["say"] = lambda words: words.say(language)
    return files.get_template("report.html").render(
        result=result,
        plan=result.plan,
        comparison=comparison,
        language=language,
        words=lambda en, zh: Words(en, zh).say(language),
        plots=plots,
        results=results,
        titles=TITLES,
        verdicts=VERDICT_TITLES,
        conditions=_CONDITIONS,
        prose=Prose,
        rubric=rubric(language) if result.rubric_sha256 == rubric_sha256() else None,
    )
