"""The simulated model's answer to an author's question: the source that has the most of its words."""

import re

from evals.sim.asked import Asked
from novel_store.story.search_terms import telling_terms
from schemas.base import Json
from schemas.words import Words

_SOURCE = re.compile(r"^\[(\d+)\] \([^)]*\) (?:.* \[…\] )?(.*)", re.MULTILINE)
_SAYS = Words("Simulated: the nearest words are «{}»", "模拟内容：最接近的是«{}»")


def searches(asked: Asked) -> Json:
    question = asked.section("question")
    return {"searches": [telling_terms(question)], "broad": bool(re.search("so far|到现在", question))}


def statements(asked: Asked) -> Json:
    sought, sources = set(telling_terms(asked.section("question"))), _SOURCE.findall(asked.section("sources"))
    shared = {source: len(sought.intersection(telling_terms(source[1]))) for source in sources}
    if shared[best := max(shared, key=shared.__getitem__)] < max(1, len(sought) / 2):
        return {"statements": []}
    evidence = [{"source": int(best[0]), "quote": best[1]}]
    return {"statements": [{"evidence": evidence, "says": _SAYS.say(asked.language).format(best[1][:60])}]}
