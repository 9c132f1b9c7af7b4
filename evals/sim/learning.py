"""The simulated model's lessons: whatever was cut, or said, in the same words in two chapters."""

import re
from collections import defaultdict

from rapidfuzz.distance import Postfix, Prefix

from evals.sim.asked import Asked
from schemas.base import Json
from schemas.words import Words

_CORRECTION = re.compile(r"^\[(c\d+)\] chapter \d+, \w+\n((?:  .*\n)*)", re.MULTILINE)
_RULE = Words("No more of «{}».", "不要再有«{}»。")


def lessons(asked: Asked) -> Json:
    known = {words: name for name, words in re.findall(r"^\[(L\d+)\] .*«(.*)»", asked.section("lessons"), re.MULTILINE)}
    cases = defaultdict[str, list[Json]](list)
    for label, lines in _CORRECTION.findall(asked.section("corrections")):
        parts = dict(re.findall(r"  (\w+): (.*)", lines))
        if words := (parts.get("why") or _cut(parts.get("before", ""), parts.get("after", "")))[:60].strip():
            cases[words].append({"correction": label, "quote": words})
    rule = _RULE.say(asked.language)
    return {
        "again": [{"lesson": known[words], "evidence": cited} for words, cited in cases.items() if words in known],
        "lessons": [
            {"evidence": cited, "rule": rule.format(words), "roles": []}
            for words, cited in cases.items()
            if cited[1:] and words not in known
        ],
    }


def _cut(before: str, after: str) -> str:
    start = Prefix.similarity(before, after)
    return before[start : len(before) - Postfix.similarity(before[start:], after[start:])]
