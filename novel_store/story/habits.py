"""Habits that creep into a long book. Each chapter is measured once, when it is indexed."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain
from typing import Any

from manuscripts.prose import HAN, Prose
from novel_store.story.state import State
from schemas.words import Words, _

WINDOW = 8
"""The latest chapters are compared with this many at the start of the book."""

Measure = dict[str, Any]

_MARKS = {
    "dashes": (re.compile(r"—+|--"), _("dashes")),
    "ellipses": (re.compile(r"…+|\.{3,}"), _("ellipses")),
    "exclamation marks": (re.compile(r"[!！]+"), _("exclamation marks")),
}
# The end of a clause, since its start is usually a name.
_TAIL = re.compile(rf"\b(?:[a-z’']+ ){{3}}[a-z’']+(?=[.,;!?])|{HAN.pattern}{{5}}(?=[，。．！？；])")
_SHAPES = {
    "question": (re.compile(r"[?？]\W*$"), _("a question")),
    "speech": (re.compile(r"^[“\"「]|[”\"」]$"), _("a line of dialogue")),
    "trailing": (re.compile(r"(?:…|—|\.\.\.)\W*$"), _("a sentence that trails off")),
    "short": (
        re.compile(rf"^(?:(?:\S+ ){{1,5}}\S+|(?:{HAN.pattern}|\W){{1,10}})$"),
        _("a very short paragraph"),
    ),
}


def measure_habits(prose: Prose) -> Measure:
    body, paragraphs = prose.body, [paragraph.text for paragraph in prose.paragraphs] or [""]
    return {
        "size": len(body),
        "marks": {name: len(pattern.findall(body)) for name, (pattern, __) in _MARKS.items()},
        "phrases": sorted(set(_TAIL.findall(body))),
        "opening": _shape(paragraphs[0]),
        "ending": _shape(paragraphs[-1]),
    }


def _shape(paragraph: str) -> str:
    """A kind of paragraph, or else its first words."""
    first = paragraph[:3] if HAN.match(paragraph) else " ".join(paragraph.split()[:2])
    return next((name for name, (pattern, __) in _SHAPES.items() if pattern.search(paragraph)), f"«{first}»")


@dataclass(frozen=True)
class Habits:
    early: list[Measure]
    recent: list[Measure]

    @classmethod
    def of(cls, state: State) -> "Habits":
        return state.cache.get("habits", lambda: cls._read(state))

    @classmethod
    def _read(cls, state: State) -> "Habits":
        sql = "SELECT since, habits FROM chapters WHERE since <= ? ORDER BY since {} LIMIT ?"
        first, last = (dict(state.query(sql.format(way), (state.moment, WINDOW))) for way in ("ASC", "DESC"))
        return cls(
            [json.loads(first[at]) for at in first if at not in last], [json.loads(last[at]) for at in sorted(last)]
        )

    def overused_marks(self) -> list[Words]:
        warnings = []
        for name, (__, marks) in _MARKS.items():
            before, lately = _rate(name, self.early), _rate(name, self.recent)
            if lately > 8 or (self.early and lately > 2 and lately > 1.5 * before):
                warnings.append(
                    _("Use far fewer {marks}: {lately:.1f} per 1,000 characters lately.", marks=marks, lately=lately)
                )
        return warnings

    def pet_phrases(self) -> dict[str, Words]:
        chapters, total = Counter(chain.from_iterable(each["phrases"] for each in self.recent)), len(self.recent)
        common = [(phrase, count) for phrase, count in chapters.items() if count >= max(3, total // 2)]
        return {
            phrase: _("“{phrase}” is in {count} of the last {total} chapters.", phrase=phrase, count=count, total=total)
            for phrase, count in sorted(common, key=lambda pair: (-pair[1], pair[0]))[:8]
        }

    def worn_shapes(self) -> dict[tuple[str, str], Words]:
        """By place (`opening` or `ending`) and shape, what three of the last four chapters have in common."""
        worn = {}
        for place in ("opening", "ending"):
            for shape, count in Counter(measure[place] for measure in self.recent[-4:]).items():
                what = _SHAPES[shape][1] if shape in _SHAPES else shape
                if count >= 3:
                    opens = _("{count} recent chapters open with {what}.", count=count, what=what)
                    ends = _("{count} recent chapters end with {what}.", count=count, what=what)
                    worn[place, shape] = opens if place == "opening" else ends
        return worn

    def warnings(self) -> list[Words]:
        return [*self.overused_marks(), *self.pet_phrases().values(), *self.worn_shapes().values()]


def _rate(mark: str, measures: list[Measure]) -> float:
    marks: int = sum(measure["marks"][mark] for measure in measures)
    size: int = sum(measure["size"] for measure in measures)
    return 1000 * marks / max(1, size)
