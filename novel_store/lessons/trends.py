"""Whether a correction is getting rarer, from how often it was made in each chapter."""

from collections import Counter
from dataclasses import dataclass
from math import comb

from schemas.lessons import Trend

FEWEST_BEFORE, FEWEST_SINCE = 2, 5
_CHANCE = 0.05


@dataclass(frozen=True)
class Rate:
    chapters: int
    corrections: int
    per_chapter: float | None

    @classmethod
    def of(cls, counts: list[int]) -> "Rate":
        return cls(len(counts), sum(counts), round(sum(counts) / len(counts), 2) if counts else None)


@dataclass(frozen=True)
class Comparison:
    before: Rate
    since: Rate
    trend: Trend


def compared(before: list[int], since: list[int]) -> Comparison:
    return Comparison(Rate.of(before), Rate.of(since), _trend(before, since))


def _trend(before: list[int], since: list[int]) -> Trend:
    """A permutation test: how many ways of shuffling the chapters would make as great a difference?"""
    if len(before) < FEWEST_BEFORE or len(since) < FEWEST_SINCE:
        return "too_early"
    ways = [Counter({0: 1}), *(Counter[int]() for __ in before)]  # By how many are picked, and then by their sum.
    for corrections in before + since:
        for picked in range(len(before), 0, -1):
            ways[picked].update({total + corrections: n for total, n in ways[picked - 1].items()})
    rare = _CHANCE * comb(len(before) + len(since), len(before))
    if sum(n for total, n in ways[-1].items() if total >= sum(before)) <= rare:
        return "rarer"
    return "commoner" if sum(n for total, n in ways[-1].items() if total <= sum(before)) <= rare else "unclear"
