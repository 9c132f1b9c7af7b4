"""The simulated model's study of a reference novel. It cannot read, so its quotes are true and its verdicts drawn."""

import re
from random import Random
from typing import get_args

from evals.sim.asked import Asked
from schemas.base import Json
from schemas.study import HookKind, PayoffKind, chapter_in
from schemas.words import Words

_SIMULATED = Words("Simulated: {}", "模拟内容：{}")
_CHAPTERS_AN_ARC = 6


def studied(asked: Asked) -> Json:
    return (_dissection if asked.role == "student" else _links)(asked, Random(asked.user))


def _dissection(asked: Asked, random: Random) -> Json:
    numbers = list(asked.paragraphs)

    def seen(number: int = 0) -> Json:
        quote = asked.paragraphs[number := number or random.choice(numbers)][:60]
        return {"paragraph": number, "quote": quote, "note": _SIMULATED.say(asked.language).format(quote[:24])}

    return {
        "summary": seen(1)["note"],
        "hook": seen(numbers[-1]) | {"kind": random.choice(get_args(HookKind))} if random.random() < 0.8 else None,
        "payoff": seen() | {"kind": random.choice(get_args(PayoffKind))} if random.random() < 0.6 else None,
        "pace": seen() | {"level": random.randint(1, 5)},
        "opens": [seen() | {"major": random.random() < 0.2}],
        "answers": [seen()],
    }


def _links(asked: Asked, random: Random) -> Json:
    notes, said = asked.section("notes"), _SIMULATED.say(asked.language).format(asked.chapter)
    threads, closed = re.findall(r"^\[(\d+\.q\d)\]", asked.section("open") + notes, re.MULTILINE), []
    for answer in re.findall(r"^\[(\d+\.a\d)\]", notes, re.MULTILINE):
        earlier = [label for label in threads if chapter_in(label) < chapter_in(answer)]
        if earlier and random.random() < 0.8:
            threads.remove(thread := random.choice(earlier))
            closed.append({"thread": thread, "answer": answer})
    chapters = [int(number) for number in re.findall(r"^\((\d+)\) ", notes, re.MULTILINE)]
    runs = (chapters[at : at + _CHAPTERS_AN_ARC] for at in range(0, len(chapters), _CHAPTERS_AN_ARC))
    arcs = [{"first": run[0], "peak": random.choice(run), "title": said, "summary": said} for run in runs]
    return {"repeats": [], "closed": closed, "arcs": arcs}
