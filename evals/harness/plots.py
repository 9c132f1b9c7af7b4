"""The report's plots, as inline SVG. Colours and fonts come from the page's style sheet."""

import math
from collections.abc import Iterable

from markupsafe import Markup

from evals.harness.results import COST_TITLES, CRITERIA, CRITERION_TITLES, SCORE_TITLES, TrialResult
from schemas.words import Language, _

WIDTH, _LEFT, _RIGHT = 460, 92, 46


def _tag(name: str, content: object = "", kind: str = "", **attributes: float | str) -> Markup:
    """Every value is escaped."""
    values = {key.replace("_", "-"): round(v, 1) if isinstance(v, float) else v for key, v in attributes.items()}
    pairs = Markup("").join(Markup(' {}="{}"').format(*pair) for pair in ({"class": kind} | values).items() if pair[1])
    return Markup("<{0}{1}>{2}</{0}>").format(name, pairs, content)


def _svg(height: float, title: str, parts: Iterable[Markup]) -> Markup:
    return _tag("svg", Markup("").join(parts), viewBox=f"0 0 {WIDTH} {height}", role="img", aria_label=title)


def _across(share: float) -> float:
    return _LEFT + share * (WIDTH - _LEFT - _RIGHT)


def _scale(top: int, steps: int, height: float) -> list[Markup]:
    parts = []
    for step in range(steps + 1):
        x = _across(step / steps)
        parts.append(_tag("line", kind="grid", x1=x, x2=x, y1=2, y2=height - 20))
        parts.append(_tag("text", f"{top * step // steps:,}", "tick", x=x, y=height - 5, text_anchor="middle"))
    return parts


def _label(text: str, y: float, kind: str = "") -> Markup:
    return _tag("text", text, kind, x=_LEFT - 8, y=y + 4, text_anchor="end")


def _bar(trial: TrialResult, share: float, y: float, said: str, *, after: float = 0) -> list[Markup]:
    """`after` is how far the figure must keep clear of the bar's start."""
    return [
        _tag("rect", kind=f"bar {trial.condition}", x=_LEFT, y=y - 7, width=_across(share) - _LEFT, height=14, rx=2),
        _label(trial.condition[:13], y),
        _tag("text", said, "figure", x=_across(max(share, after)) + 7, y=y + 4),
    ]


def scores_plot(trials: list[TrialResult], language: Language) -> Markup:
    """Bars from zero. Each of the judge's readings is a dot on its bar."""
    parts, y = list[Markup](), 0.0
    for name, title in SCORE_TITLES.items():
        if scored := [(trial, score) for trial in trials if (score := getattr(trial.scores, name)) is not None]:
            parts.append(_tag("text", title.say(language), "group", x=0, y=(y := y + 16)))
            for trial, score in scored:
                read = [reading.score / 100 for reading in trial.readings] if name == "judged" else []
                parts += _bar(trial, score / 100, y := y + 20, f"{score:.1f}", after=max(read, default=0))
                parts += [_tag("circle", kind="reading", cx=_across(share), cy=y, r=3) for share in read]
            y += 14
    return _svg(y + 22, _("Scores").say(language), [*_scale(100, 4, y + 22), *parts])


def criteria_plot(trials: list[TrialResult], language: Language) -> Markup:
    """For each criterion, each condition's mean mark, on a line from its lowest to its highest."""
    parts, y, judged = list[Markup](), 2.0, [trial for trial in trials if trial.readings]
    step = 14.0 if len(judged) > 2 else 20.0
    for name in CRITERIA:
        parts.append(_label(CRITERION_TITLES[name].say(language), y + step * (len(judged) + 1) / 2))
        for trial in judged:
            marks, y = [reading.marks[name].score for reading in trial.readings], y + step
            low, middle, high = (_across(mark / 10) for mark in (min(marks), sum(marks) / len(marks), max(marks)))
            hint = _tag("title", f"{trial.condition}: {', '.join(map(str, marks))}")
            parts.append(_tag("line", kind=f"range {trial.condition}", x1=low, x2=high, y1=y, y2=y))
            parts.append(_tag("circle", hint, f"dot {trial.condition}", cx=middle, cy=y, r=4.5))
            parts.append(_tag("text", f"{sum(marks) / len(marks):.1f}", "tick", x=_across(1) + 14, y=y + 4))
        y += step
        parts.append(_tag("line", kind="grid", x1=_LEFT, x2=_across(1), y1=y, y2=y))
    return _svg(y + 20, _("Marks by criterion").say(language), [*_scale(10, 5, y + 20), *parts])


def cost_plot(trials: list[TrialResult], name: str, language: Language) -> Markup:
    trials = [trial for trial in trials if trial.costs]
    values = [getattr(trial.costs, name) for trial in trials]
    top, height = _round_up(max(values)), 20.0 * len(trials) + 30
    parts = _scale(top, 4, height)
    for place, (trial, value) in enumerate(zip(trials, values, strict=True)):
        parts += _bar(trial, value / top, 20.0 * place + 14, f"{value:,.0f}")
    return _svg(height, COST_TITLES[name].say(language), parts)


def _round_up(value: float) -> int:
    """To four steps of a round size, with room for the longest bar's figure."""
    quarter = max(1, 1.05 * value / 4)
    unit: int = 10 ** math.floor(math.log10(quarter))
    return 4 * unit * math.ceil(quarter / unit)
