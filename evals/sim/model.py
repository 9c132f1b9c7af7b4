"""The simulated model's answer for each role. The same request always gets the same answer."""

import json
import re
from bisect import bisect_left
from dataclasses import replace
from itertools import accumulate
from random import Random
from typing import Literal

from evals.harness.results import CRITERIA
from evals.sim.answering import searches, statements
from evals.sim.asked import Asked
from evals.sim.learning import lessons
from evals.sim.lines import read_line
from evals.sim.sentences import VOCABULARY, Sentences
from evals.sim.setting import setting
from evals.sim.study import studied
from evals.sim.world import Episode, World
from manuscripts.prose import Prose, length
from schemas.base import Json
from schemas.delta import Frame
from schemas.settings import LengthRule
from schemas.words import Language, Words

Flaw = Literal["audit", "upheld", "split"]

FLAWS: dict[Flaw, Words] = {
    # Who notices: the auditor; only the reviewer, whom a fresh auditor then backs; only the reviewer, alone.
    "audit": Words(
        "The ferry that had burned last winter lay whole at its mooring.", "去年冬天烧毁的渡船，好端端地泊在岸边。"
    ),
    "upheld": Words("The locked door stood open, as it had all week.", "那扇锁着的门敞开着，七天来一直如此。"),
    "split": Words("The bell, which nobody could hear, woke the whole town.", "那口谁也听不见的钟，把全镇都吵醒了。"),
}
_RULES: dict[str, LengthRule] = {"words": "words", "han": "han", "characters": "characters"}

_HARMLESS: list[Frame] = ["dream", "speech"]


class SimulatedModel:
    def __init__(self, *, seed: int = 0, plant: float = 0, twins: float = 0) -> None:
        self.seed = seed
        self._plant = plant
        self._twins = twins
        self.worlds: dict[Language, World] = {"en": World(seed, "en"), "zh": World(seed, "zh")}

    def answer(self, asked: Asked) -> str:
        random = Random(f"{self.seed}:{asked.user}")
        sentences = Sentences(random, asked.language, asked.forbidden)
        reply: Json
        match asked.role:
            case "writer" | "one_prompt":
                return self._draft(asked, sentences, random)
            case "planner":
                reply = _directions(asked, sentences, self._episode(asked))
            case "outliner":
                reply = _outlines(asked, sentences)
            case "editor" | "reviser":
                reply = (_patch if asked.role == "editor" else _versions)(asked, sentences)
            case "archivist" | "reconciler" | "setting" | "learner" | "student" | "linker":
                readers = {"archivist": extraction, "reconciler": corrections, "setting": setting, "learner": lessons}
                reply = readers.get(asked.role, studied)(asked)
            case "auditor":
                reply = _findings(asked, "audit")
            case "joint_auditor" | "change_auditor" | "change_reviewer":
                reply = (
                    extraction(asked) | _findings(asked, "audit") if asked.role == "joint_auditor" else _change(asked)
                )
            case "reviewer" if re.search(r"^- (?:Continuity|连贯)", asked.section("task"), re.MULTILINE):
                reply = _findings(asked, "upheld", "split")
            case "reviewer" | "self_review" | "book_auditor" | "second_look":
                reply = {"findings": []}
            case "doubter":
                reply = {"doubts": _doubts(asked)}
            case "stylist" | "voice_sample":
                manner = {"paragraph": 1, "quote": asked.paragraphs[1], "aspect": "voice", "value": _simulated(asked)}
                reply = {"manners": [manner], "names": re.findall(r"(?<=[a-z] )[A-Z][a-z]+", asked.section("chapter"))}
            case "arbiter":
                upheld = FLAWS["upheld"].say(asked.language) in asked.section("complaint")
                reply = {"paragraph": 0, "quote": "", "reason": _simulated(asked), "upheld": upheld}
            case "judge" | "pair_judge" | "searcher" | "answerer":
                reply = {"searcher": searches, "answerer": statements}.get(asked.role, _judgement)(asked)
            case _:
                reply = {"ready": True}
        return json.dumps(reply, ensure_ascii=False)

    def _episode(self, asked: Asked) -> Episode:
        return self.worlds[asked.language].chapter(max(1, asked.chapter))

    def _draft(self, asked: Asked, sentences: Sentences, random: Random) -> str:
        """The story's lines, a paragraph each, between paragraphs that say nothing."""
        rule, target = _RULES[asked.attribute("length", "unit")], asked.number("length", "target")
        episode, told = self._episode(asked), []
        if not asked.section("so_far"):
            told = self._planted(episode, asked.language, random)
            told += [line.text(asked.language) for line in episode.lines]
            told = [line for line in told if not any(term in line.casefold() for term in asked.forbidden)]
        while told and length("\n".join(told), rule) > 0.9 * target:
            told.pop()
        first, *rest = sentences.paragraphs(target - length("\n".join(told), rule), rule, asked.dialogue_share)
        return "\n\n".join([first, *told, *rest])

    def _planted(self, episode: Episode, language: Language, random: Random) -> list[str]:
        lines, planted = list(episode.contradictions.values()), []
        if random.random() < self._plant:
            flaws = [flaw.say(language) for flaw in FLAWS.values()]
            planted.append(random.choice([line.text(language) for line in lines] + flaws))
        if lines and random.random() < self._twins:
            line = random.choice(lines)
            # A memory may not change what is fixed, so it is a twin only of the rest.
            frames: list[Frame] = _HARMLESS if line.kind in ("trait", "kin") else [*_HARMLESS, "flashback"]
            planted.append(replace(line, frame=random.choice(frames)).text(language))
        return planted


def _judgement(asked: Asked) -> Json:
    """It cannot read, so it marks every story alike. Of a pair it prefers the first, and the two orders cancel out."""
    reason: Json = {"paragraph": 0, "quote": "", "reason": _simulated(asked)}
    if asked.role == "judge":
        return dict.fromkeys(CRITERIA, reason | {"score": 5})
    both, marks = dict.fromkeys("AB", reason), dict.fromkeys(CRITERIA, 5)
    return {"reasons": dict.fromkeys(CRITERIA, both), "marks": {"A": marks, "B": marks}, "why": "-", "preferred": "A"}


def _simulated(asked: Asked) -> str:
    return Words("Simulated.", "模拟内容。").say(asked.language)


def _directions(asked: Asked, sentences: Sentences, episode: Episode) -> Json:
    """Every direction leads to the same events, since the story is fixed."""
    words, count = VOCABULARY[asked.language], asked.number("options", "beats")
    beats = [words.joiner.join(episode.beats[n::count]) for n in range(count)]
    options = [
        {
            "title": Words("Simulated ", "模拟").say(asked.language)
            + words.things[(asked.chapter + n) % len(words.things)],
            "scene_shape": _simulated(asked),
            "whats_new": sentences.one(),
            "summary": sentences.one(),
            "objective": sentences.one(),
            "viewpoint": episode.cast[0],
            "time": words.times[n % len(words.times)],
            "location": episode.place,
            "cast": episode.cast,
            "beats": [beat or sentences.one() for beat in beats],
            "required_changes": [sentences.one()],
            "forbidden_changes": [],
            "exit_state": sentences.one(),
            "look_up": [f"{name} {episode.place}" for name in episode.cast[:3]],
            "holds": _points_in(asked)[:1],
            "risk": "",
        }
        for n in range(asked.number("options", "count"))
    ]
    weighed = [sentences.one() for __ in range(asked.number("options", "weigh"))]
    return {"weighed": weighed, "options": options, "why": _simulated(asked), "recommended": 1}


def _points_in(asked: Asked) -> list[int]:
    return [int(number) for number in re.findall(r"^(\d+)\. ", asked.section("points"), re.MULTILINE)]


def _outlines(asked: Asked, sentences: Sentences) -> Json:
    longest, founding = asked.number("outline", "longest"), asked.number("outline", "founding")
    total, size = asked.number("outline", "chapters") or 3 * longest // 2, {1: 1, 15: 10}.get(longest, 100)
    lengths = [min(size, total - first) for first in range(0, total, size)]
    lengths = [size] * asked.section("volumes").count("\n") or lengths
    points = _points_in(asked)
    closes = re.findall(r"^\w+ «(.*?)»", asked.section("closes"), re.MULTILINE)
    cast = [{"name": name, "description": _simulated(asked)} for name in VOCABULARY[asked.language].people[:3]]

    def outline() -> Json:
        parts = [
            {
                "title": _simulated(asked),
                "goal": sentences.one(),
                "chapters": chapters,
                "closes": closes[n :: len(lengths)],
                "holds": _share_of(asked, points, n, lengths),
            }
            for n, chapters in enumerate(lengths)
        ]
        said = {"title": _simulated(asked), "goal": sentences.one(), "ending": sentences.one()}
        return said | {"parts": parts, "cast": cast if founding else []}

    options = [outline() for _ in range(asked.number("outline", "count"))]
    return {"options": options, "why": _simulated(asked), "recommended": 1}


def _share_of(asked: Asked, points: list[int], part: int, lengths: list[int]) -> list[int]:
    """In order and evenly, but none before the chapters that the author gave it."""
    starts = dict(re.findall(r"^(\d+)\. \((\d+)–", asked.section("points"), re.MULTILINE))
    ends = list(accumulate(lengths, initial=asked.chapter - 1))[1:]

    def place(point: int) -> int:
        return max((point - 1) * len(lengths) // len(points), bisect_left(ends, int(starts.get(str(point), 0))))

    return [point for point in points if place(point) == part]


def extraction(asked: Asked) -> Json:
    """From the page alone, as a real archivist must."""
    found: Json = {name: [] for name in ("entities", "facts", "ledger", "knowledge", "events", "uses")}
    for number, text in asked.paragraphs.items():
        line = read_line(text, asked.language)
        for name, fields in line.records(asked.language) if line else []:
            found[name].append({"paragraph": number, "quote": text, **fields})
    openings = {number: Prose(text).sentences[0].text for number, text in list(asked.paragraphs.items())[:8]}
    subject, action = VOCABULARY[asked.language].people[0], Words("notes that", "记下").say(asked.language)
    found["events"] = [
        {"paragraph": number, "quote": sentence, "subject": subject, "action": action, "object": sentence}
        for number, sentence in list(openings.items())[:3]
    ]
    summary = " ".join([_simulated(asked), *openings.values()])
    recaps = {name: summary for name in ("arc", "volume") if asked.section(name)}
    return found | {"summary": summary} | recaps


def _doubts(asked: Asked) -> list[Json]:
    lines = {number: read_line(text, asked.language) for number, text in asked.paragraphs.items()}
    return [
        {"paragraph": number, "question": _simulated(asked), "words": list(line.slots.values())}
        for number, line in lines.items()
        if line
    ]


def corrections(asked: Asked) -> Json:
    """Its readers all use the same names, so it has only the recaps to write."""
    due = re.findall(r'^<recap name="(\w+)" chapter="(\d+)"', asked.section("task"), re.MULTILINE)
    summaries = dict(re.findall(r"^\[chapter-(\d+)\] (.*)", asked.section("notes"), re.MULTILINE))
    recaps = [{"name": name, "chapter": int(end), "text": summaries[end]} for name, end in due]
    return {name: [] for name in ("names", "entries", "ledger", "knowledge", "keys", "days")} | {"recaps": recaps}


def _findings(asked: Asked, *flaws: Flaw) -> Json:
    findings = [
        {
            "paragraph": number,
            "quote": sentence,
            "cites": "",
            "issue": Words("A planted contradiction.", "预先埋下的矛盾。").say(asked.language),
            "breach": "canon",
            "category": "continuity",
            "severity": "MAJOR",
            "fix": Words("Replace it.", "改写这一句。").say(asked.language),
        }
        for number, text in asked.paragraphs.items()
        for flaw in flaws
        if (sentence := FLAWS[flaw].say(asked.language)) in text
    ]
    return {"findings": findings}


def _versions(asked: Asked, sentences: Sentences) -> Json:
    numbers = range(asked.number("passage", "first"), asked.number("passage", "last") + 1)
    sizes = [len(Prose(asked.paragraphs[number]).sentences) for number in numbers]

    def version() -> str:
        if words := re.search("⟦(.*)⟧", asked.section("words"), re.DOTALL):
            return sentences.one() if not words[1][-1].isalnum() else re.sub(r"\W+$", "", sentences.one())
        return "\n".join(VOCABULARY[asked.language].joiner.join(sentences.one() for _ in range(n)) for n in sizes)

    return {"versions": [version() for _ in range(asked.number("passage", "versions"))]}


def _change(asked: Asked) -> Json:
    if asked.role == "change_reviewer":
        return _findings(asked, "upheld", "split")
    return extraction(asked) | {"events": _events_again(asked), "summary": ""} | _findings(asked, "audit")


def _events_again(asked: Asked) -> list[Json]:
    """Of a changed text: the events that were recorded from a sentence which is still there."""
    recorded = re.findall(r"^- kind=event; subject=(.*?); action=(.*?); object=(.*); $", asked.user, re.MULTILINE)
    return [
        {"paragraph": number, "quote": sentence, "subject": subject, "action": action, "object": sentence}
        for subject, action, sentence in recorded
        for number, text in asked.paragraphs.items()
        if text.startswith(sentence)
    ]


def _patch(asked: Asked, sentences: Sentences) -> Json:
    """Rewrite each paragraph that was quoted. If none was, bring the length to its target, or else touch the first."""
    rule: LengthRule = "words" if asked.language == "en" else "characters"
    quoted = {int(number) for number in re.findall(r"^- \[(\d+)\]", asked.section("repairs"), re.MULTILINE)}
    size, target, last = asked.number("repairs", "length"), asked.number("repairs", "target"), len(asked.paragraphs)
    edits = []
    if not quoted and size < 0.9 * target:
        added = "\n".join(sentences.paragraphs(target - size, rule))
        edits = [{"action": "insert_after", "paragraph": last - 1, "text": added}]
    elif not quoted and size > 1.1 * target:
        edits = [{"action": "cut", "paragraph": n, "text": ""} for n in range(max(1, last * target // size), last)]
    for number in sorted(quoted) or ([] if edits else [1]):
        count = len(Prose(asked.paragraphs[number]).sentences)
        text = VOCABULARY[asked.language].joiner.join(sentences.one() for _ in range(count))
        edits.append({"action": "replace", "paragraph": number, "text": text})
    return {"edits": edits}
