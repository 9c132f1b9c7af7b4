"""Of the lines that are worded like one family's headings, those whose numbers make the best sequence."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from manuscripts.headings import Label, Trust

# A doubtful line is worth taking only to close a gap, a fair one to go on by one, and a firm one even misnumbered.
_WORTH = {Trust.DOUBTFUL: -2.5, Trust.FAIR: -0.4, Trust.FIRM: 4.0}
_NEXT, _SKIP, _RESTART, _SAME, _JUMP = 2.0, -0.5, -0.5, -1.0, -1.5
_ONLY_ONE, _COPY = 2.0, 6.0


class Candidate(NamedTuple):
    at: int
    """Its place among the document's lines."""
    label: Label
    opening: str = ""
    """The line below it."""

    @property
    def number(self) -> int:
        return self.label.number or 0


class _Chain(NamedTuple):
    score: float
    last: Candidate | None
    before: "_Chain | None"


def best_sequence(candidates: list[Candidate]) -> list[Candidate]:
    """In one pass: all that matters about the headings so far is the last one's number."""
    firm = Counter(each.number for each in candidates if each.label.trust == Trust.FIRM)
    copies = Counter((each.number, each.label.heading, each.opening) for each in candidates)
    best = empty = _Chain(0, None, None)
    ending_in = {0: empty}
    for each in candidates:
        number, worth = each.number, _WORTH[each.label.trust]
        if each.label.trust == Trust.FIRM and firm[number] == 1:
            worth += _ONLY_ONE
        if each.label.trust > Trust.DOUBTFUL and copies[number, each.label.heading, each.opening] > 1:
            worth += _COPY
        steps = [(ending_in.get(number - by), gain) for by, gain in enumerate((_SAME, _NEXT, _SKIP, _SKIP))]
        steps.append((best, _RESTART if number == 1 and best.last and best.last.number > 1 else _JUMP))
        score, before = max(((c.score + gain, c) for c, gain in steps if c), key=lambda step: step[0])
        chain = _Chain(score + worth, each, before)
        if number not in ending_in or chain.score > ending_in[number].score:
            ending_in[number] = chain
        best = chain if chain.score > best.score else best
    chosen = []
    while best.last and best.before:
        chosen.append(best.last)
        best = best.before
    return chosen[::-1]


def in_order(chain: list[Candidate]) -> float:
    """The share of the steps that go on by one. Starting again at 1 counts for half."""
    steps = [1 if b.number == a.number + 1 else 0.5 if b.number == 1 < a.number else 0 for a, b in pairwise(chain)]
    return sum(steps) / len(steps) if steps else 0
