"""Habits that creep into a long book. Each chapter is measured once, when it is indexed."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain
from typing import Any

from manuscripts.prose import HAN, Prose
from novel_store.story.state import State
from schemas.words import Words

WINDOW = 8
"""The latest chapters are compared with this many at the start of the book."""

Measure = dict[str, Any]

_MARKS = {
    "dashes": (re.compile(r"—+|--"), "破折号"),
    "ellipses": (re.compile(r"…+|\.{3,}"), "省略号"),
    "exclamation marks": (re.compile(r"[!！]+"), "感叹号"),
}
# The end of a clause, since its start is usually a name.
_TAIL = re.compile(rf"\b(?:[a-z’']+ ){{3}}[a-z’']+(?=[.,;!?])|{HAN.pattern}{{5}}(?=[，。！？；])")
_SHAPES = {
    "question": (re.compile(r"[?？]\W*$"), Words("a question", "一个问句")),
    "speech": (re.compile(r"^[“\"「]|[”\"」]$"), Words("a line of dialogue", "一句对话")),
    "trailing": (re.compile(r"(?:…|—|\.\.\.)\W*$"), Words("a sentence that trails off", "一句没说完的话")),
    "short": (
        re.compile(rf"^(?:(?:\S+ ){{1,5}}\S+|(?:{HAN.pattern}|\W){{1,10}})$"),
        Words("a very short paragraph", "单独成段的短句"),
    ),
}


def measure_habits(prose: Prose) -> Measure:
    body, paragraphs = prose.body, [paragraph.text for paragraph in prose.paragraphs] or [""]
    return {
        "size": len(body),
        "marks": {name: len(pattern.findall(body)) for name, (pattern, _) in _MARKS.items()},
        "phrases": sorted(set(_TAIL.findall(body))),
        "opening": _shape(paragraphs[0]),
        "ending": _shape(paragraphs[-1]),
    }


def _shape(paragraph: str) -> str:
    """A kind of paragraph, or else its first words."""
    first = paragraph[:3] if HAN.match(paragraph) else " ".join(paragraph.split()[:2])
    return next((name for name, (pattern, _) in _SHAPES.items() if pattern.search(paragraph)), f"«{first}»")


@dataclass(frozen=True)
class Habits:
    early: list[Measure]
    recent: list[Measure]

    @classmethod
    def of(cls, state: State) -> "Habits":
        return state.memo.get("habits", lambda: cls._read(state))

    @classmethod
    def _read(cls, state: State) -> "Habits":
        sql = "SELECT since, habits FROM chapters WHERE since <= ? ORDER BY since {} LIMIT ?"
        first, last = (dict(state.query(sql.format(way), (state.moment, WINDOW))) for way in ("ASC", "DESC"))
        return cls(
            [json.loads(first[at]) for at in first if at not in last], [json.loads(last[at]) for at in sorted(last)]
        )

    def thickening(self) -> list[Words]:
        warnings = []
        for name, (_, chinese) in _MARKS.items():
            before, lately = _rate(name, self.early), _rate(name, self.recent)
            if lately > 8 or (self.early and lately > 2 and lately > 1.5 * before):
                warnings.append(
                    Words(
                        f"Use far fewer {name}: {lately:.1f} per 1,000 characters lately.",
                        f"少用{chinese}：近几章每千字 {lately:.1f} 处。",
                    )
                )
        return warnings

    def pet_phrases(self) -> dict[str, Words]:
        chapters, total = Counter(chain.from_iterable(each["phrases"] for each in self.recent)), len(self.recent)
        common = [(phrase, count) for phrase, count in chapters.items() if count >= max(3, total // 2)]
        return {
            phrase: Words(
                f"“{phrase}” is in {count} of the last {total} chapters.",
                f"“{phrase}”在最近 {total} 章里有 {count} 章出现。",
            )
            for phrase, count in sorted(common, key=lambda pair: (-pair[1], pair[0]))[:8]
        }

    def worn_shapes(self) -> dict[tuple[str, str], Words]:
        """By place (`opening` or `ending`) and shape, what three of the last four chapters have in common."""
        worn = {}
        for place, where in (("opening", Words("open", "开头")), ("ending", Words("end", "结尾"))):
            for shape, count in Counter(measure[place] for measure in self.recent[-4:]).items():
                what = _SHAPES[shape][1] if shape in _SHAPES else Words(shape, shape)
                if count >= 3:
                    worn[place, shape] = Words(
                        f"{count} recent chapters {where.en} with {what.en}.",
                        f"近来有 {count} 章的{where.zh}都是{what.zh}。",
                    )
        return worn

    def warnings(self) -> list[Words]:
        return [*self.thickening(), *self.pet_phrases().values(), *self.worn_shapes().values()]


def _rate(mark: str, measures: list[Measure]) -> float:
    marks: int = sum(measure["marks"][mark] for measure in measures)
    size: int = sum(measure["size"] for measure in measures)
    return 1000 * marks / max(1, size)
