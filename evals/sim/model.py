"""The simulated model's answer for each role. The same request always gets the same answer."""

import json
import re
from random import Random
from typing import Any, Literal

from evals.sim.reading import Asked
from evals.sim.sentences import VOCABULARY, Sentences
from novel_store.prose import Prose
from schemas.settings import LengthRule
from schemas.words import Words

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

Json = dict[str, Any]


class SimulatedModel:
    def __init__(self, *, seed: int = 0, plant: float = 0) -> None:
        self.seed = seed
        self._plant = plant

    def answer(self, asked: Asked) -> str:
        random = Random(f"{self.seed}:{asked.user}")
        sentences = Sentences(random, asked.language, asked.forbidden)
        reply: Json
        match asked.role:
            case "writer":
                return self._draft(asked, sentences, random)
            case "planner":
                reply = _directions(asked, sentences)
            case "editor":
                reply = _patch(asked, sentences)
            case "archivist":
                reply = _extraction(asked)
            case "auditor":
                reply = _findings(asked, "audit")
            case "joint_auditor":
                reply = _extraction(asked) | _findings(asked, "audit")
            case "reviewer" if re.search(r"^- (?:Continuity|连贯)", asked.section("task"), re.MULTILINE):
                reply = _findings(asked, "upheld", "split")
            case "reviewer" | "self_review":
                reply = {"findings": []}
            case "arbiter":
                upheld = FLAWS["upheld"].say(asked.language) in asked.section("complaint")
                reply = {"paragraph": 0, "quote": "", "reason": _simulated(asked), "upheld": upheld}
            case _:
                reply = {"ready": True}
        return json.dumps(reply, ensure_ascii=False)

    def _draft(self, asked: Asked, sentences: Sentences, random: Random) -> str:
        rule = _RULES[asked.attribute("length", "unit")]
        paragraphs = sentences.paragraphs(asked.number("length", "target"), rule, asked.dialogue_share)
        if random.random() < self._plant:
            paragraphs.insert(len(paragraphs) // 2, random.choice(list(FLAWS.values())).say(asked.language))
        return "\n\n".join(paragraphs)


def _simulated(asked: Asked) -> str:
    return Words("Simulated.", "模拟内容。").say(asked.language)


def _directions(asked: Asked, sentences: Sentences) -> Json:
    words = VOCABULARY[asked.language]
    options = [
        {
            "title": Words("Simulated ", "模拟").say(asked.language)
            + words.things[(asked.chapter + n) % len(words.things)],
            "summary": sentences.one(),
            "objective": sentences.one(),
            "viewpoint": words.people[0],
            "time": words.times[n % len(words.times)],
            "location": words.places[(asked.chapter + n) % len(words.places)],
            "cast": words.people[:3],
            "beats": [sentences.one() for _ in range(asked.number("options", "beats"))],
            "required_changes": [sentences.one()],
            "forbidden_changes": [],
            "exit_state": sentences.one(),
            "risk": "",
        }
        for n in range(asked.number("options", "count"))
    ]
    return {"options": options, "why": _simulated(asked), "recommended": 1}


def _extraction(asked: Asked) -> Json:
    openings = {number: Prose(text).sentences[0].text for number, text in list(asked.paragraphs.items())[:4]}
    subject, action = VOCABULARY[asked.language].people[0], Words("notes that", "记下").say(asked.language)
    events = [
        {"paragraph": number, "quote": sentence, "subject": subject, "action": action, "object": sentence}
        for number, sentence in openings.items()
    ]
    return {"events": events, "summary": " ".join([_simulated(asked), *openings.values()])}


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
