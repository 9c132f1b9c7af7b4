"""Two conditions side by side: the readings that each won, its marks, and what it cost."""

from itertools import combinations
from statistics import mean

from evals.harness.results import (
    CRITERIA,
    CRITERION_TITLES,
    SCORE_TITLES,
    Costs,
    Match,
    PairReading,
    Plan,
    Side,
    TrialResult,
)
from schemas.words import Words, _

_SUMMED = ("calls", "tokens", "input_tokens", "cached_tokens", "output_tokens", "weighted")


def total_costs(trials: list[TrialResult], cases: list[str], condition: str) -> Costs | None:
    """With its ratio to one prompt on the same cases."""
    costs, plain = (
        [trial.costs for trial in trials if trial.condition == name and trial.case in cases and trial.costs]
        for name in (condition, "one-prompt")
    )
    if not costs:
        return None
    total = Costs.model_validate({name: sum(getattr(each, name) for each in costs) for name in _SUMMED})
    total.estimated = any(each.estimated for each in costs)
    if total.weighted and (base := sum(each.weighted for each in plain)):
        total.against_one_prompt = round(total.weighted / base, 2)
    return total


def matches(plan: Plan, trials: list[TrialResult], readings: list[PairReading]) -> list[Match]:
    """For each two conditions: over all the cases, and then case by case."""
    found, scopes = [], [plan.cases] + ([[case] for case in plan.cases] if len(plan.cases) > 1 else [])
    for both in combinations(plan.conditions, 2):
        for cases in scopes:
            if read := [each for each in readings if each.case in cases and each.stories.keys() == set(both)]:
                sides = [_side(condition, read, total_costs(trials, cases, condition)) for condition in both]
                found.append(Match(cases=cases, readings=len(read), sides=sides))
    return found


def _side(condition: str, readings: list[PairReading], costs: Costs | None) -> Side:
    won, own = (
        [each for each in readings if each.preferred == condition],
        [each.stories[condition] for each in readings],
    )
    return Side(
        condition=condition,
        won=len(won),
        won_when_first=sum(each.first == condition for each in won),
        read_first=sum(each.first == condition for each in readings),
        marks={name: round(mean(each.marks[name].score for each in own), 2) for name in CRITERIA},
        judged=round(mean(each.score for each in own), 1),
        costs=costs,
    )


def match_rows(match: Match) -> list[tuple[Words, list[str]]]:
    sides, count = match.sides, match.readings
    return [
        (_("Readings won"), [f"{side.won}/{count}" for side in sides]),
        (_("Won when read first"), [f"{side.won_when_first}/{side.read_first}" for side in sides]),
        (_("Won when read second"), [f"{s.won - s.won_when_first}/{count - s.read_first}" for s in sides]),
        *((title, [f"{side.marks[name]:.2f}" for side in sides]) for name, title in CRITERION_TITLES.items()),
        (SCORE_TITLES["judged"], [f"{side.judged:.1f}" for side in sides]),
        (_("Calls"), [f"{side.costs.calls:,}" if side.costs else "–" for side in sides]),
        (_("Tokens"), [f"{side.costs.tokens:,}" if side.costs else "–" for side in sides]),
        *cost_rows([side.costs for side in sides]),
    ]


def cost_rows(costs: list[Costs | None]) -> list[tuple[Words, list[str]]]:
    known = [each if each and each.weighted else None for each in costs]
    estimated = any(each and each.estimated for each in known)
    rows = [
        (
            _("Input cached (estimated)") if estimated else _("Input cached"),
            [f"{each.cached_tokens / max(1, each.input_tokens):.0%}" if each else "–" for each in known],
        ),
        (
            _("Cost in fresh tokens (estimated)") if estimated else _("Cost in fresh tokens"),
            [f"{each.weighted:,}" if each else "–" for each in known],
        ),
        (
            _("Cost against one prompt"),
            [f"{each.against_one_prompt:.2f}×" if each and each.against_one_prompt else "–" for each in known],
        ),
    ]
    return [(title, cells) for title, cells in rows if set(cells) != {"–"}]
