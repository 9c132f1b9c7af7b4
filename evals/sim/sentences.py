"""Procedural prose: grammatical, varied enough to pass the checks, and of no literary worth."""

from dataclasses import dataclass
from random import Random

from manuscripts.prose import length
from schemas.settings import LengthRule
from schemas.words import Language


@dataclass(frozen=True)
class Vocabulary:
    people: list[str]
    verbs: list[str]
    qualities: list[str]
    things: list[str]
    places: list[str]
    times: list[str]
    narration: list[str]
    speech: str
    joiner: str


VOCABULARY: dict[Language, Vocabulary] = {
    "en": Vocabulary(
        people=["Orla", "Bram", "Tamsin", "Idris", "Wenna", "Corin"],
        verbs="mended weighed counted wrapped carried studied dried moved marked cleaned lifted stacked".split(),
        qualities="damp heavy narrow cracked plain grey spare worn crooked small dusty bent".split(),
        things="rope ledger lantern crate sail kettle chart basket oar blanket bucket net".split(),
        places="quay loft gate mill bridge cellar stair yard chapel weir market shed".split(),
        times=["At dawn", "By noon", "Toward evening", "Later", "After the rain", "Before supper"],
        narration=[
            "{time} {person} {verb} the {quality} {thing} near the {place}.",
            "Beside the {quality} {place}, {person} {verb} one {thing}.",
            "{person} walked past the {place} and {verb} another {quality} {thing}.",
        ],
        speech="“I {verb} the {quality} {thing} by the {place},” said {person}.",
        joiner=" ",
    ),
    "zh": Vocabulary(
        people=["沈砚", "陆青", "何九", "苏棠", "韩渡", "柳七"],
        verbs="修好 称过 清点 包好 搬走 看过 晾干 挪开 记下 擦净 抬起 码齐".split(),
        qualities="潮湿 沉重 细长 开裂 朴素 灰白 备用 破旧 歪斜 小巧 蒙尘 弯曲".split(),
        things="缆绳 账册 灯笼 木箱 船帆 水壶 河图 竹筐 船桨 毡毯 木桶 渔网".split(),
        places="码头 阁楼 城门 磨坊 石桥 地窖 台阶 后院 祠堂 水闸 集市 草棚".split(),
        times=["天亮时", "晌午", "傍晚", "稍后", "雨停后", "晚饭前"],
        narration=[
            "{time}，{person}在{place}{verb}了{quality}的{thing}。",
            "{person}走过{place}，又{verb}了一件{quality}的{thing}。",
            "{place}旁边，{quality}的{thing}被{person}{verb}了。",
        ],
        speech="{person}说：“{place}那件{quality}的{thing}，我{verb}了。”",
        joiner="",
    ),
}


class Sentences:
    def __init__(self, random: Random, language: Language, forbidden: list[str]) -> None:
        self._random = random
        self._words = VOCABULARY[language]
        self._forbidden = forbidden
        self._used: set[str] = set()

    def one(self, *, spoken: bool = False) -> str:
        words, pick = self._words, self._random.choice
        for _ in range(200):
            sentence = (words.speech if spoken else pick(words.narration)).format(
                person=pick(words.people),
                verb=pick(words.verbs),
                quality=pick(words.qualities),
                thing=pick(words.things),
                place=pick(words.places),
                time=pick(words.times),
            )
            if sentence not in self._used and not any(term in sentence.casefold() for term in self._forbidden):
                break
        self._used.add(sentence)
        return sentence

    def paragraphs(self, target: int, rule: LengthRule, dialogue_share: float = 0) -> list[str]:
        paragraphs: list[list[str]] = []
        total = spoken = 0
        while total < target or not paragraphs:
            # Speech stays just under its share, since going over is what blocks.
            speaks = spoken + length(self._words.speech, rule) < dialogue_share * total
            sentence = self.one(spoken=speaks)
            size = length(sentence, rule)
            if paragraphs and total + size / 2 > target:
                break
            if not paragraphs or len(paragraphs[-1]) >= 4:
                paragraphs.append([])
            paragraphs[-1].append(sentence)
            total, spoken = total + size, spoken + size * speaks
        return [self._words.joiner.join(sentences) for sentences in paragraphs]
