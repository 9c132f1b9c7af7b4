"""The sentences that carry the simulated story: how each is written, and what an archivist makes of it."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from schemas.base import Json
from schemas.delta import Frame
from schemas.words import Language, Words

Records = list[tuple[str, Json]]
"""Each is the list of the archivist's answer that it belongs in, and its fields."""


def _entity(kind: str, name: str = "{who}", **more: object) -> tuple[str, Json]:
    return "entities", {"name": name, "type": kind, **more}


def _fact(subject: str, aspect: str, value: str, key: str = "", *, changed: bool = False) -> tuple[str, Json]:
    return "facts", {"subject": subject, "aspect": aspect, "key": key, "value": value, "changed": changed}


def _move(ledger: str, status: str, **more: str) -> tuple[str, Json]:
    return "ledger", {"ledger": ledger, "name": "{matter}", "status": status, **more}


def _use(how: str, what: str = "") -> tuple[str, Json]:
    return "uses", {"who": "{who}", "how": how, "what": what}


def _learns(who: str, source: str = "") -> tuple[str, Json]:
    return "knowledge", {"who": who, "secret": "{matter}", "stance": "knows", "source": source}


# Each stands as a paragraph, so all but the day are too long for S2 to count as a few words set apart for effect.
_KINDS: dict[str, tuple[Words, Records]] = {
    "day": (Words("This was day {value}", "这是第{value}天"), [_fact("story", "time", "{value}", "{value}")]),
    "person": (
        Words("A stranger came, {who}, whose {key} was {value}", "来了个生人，名叫{who}，{key}为{value}"),
        [_entity("character"), _fact("{who}", "trait", "{value}", "{key}")],
    ),
    "place": (Words("A new path was found to {place}", "有人探出了通往{place}的小路"), [_entity("place", "{place}")]),
    "thing": (
        Words("{who} took a spade and dug up the {thing}", "{who}拿起铁锹，挖出了{thing}"),
        [_entity("item", "{thing}"), _fact("{thing}", "holder", "{who}", changed=True)],
    ),
    "rule": (
        Words("The {key} of using the {thing} is {value}", "动用{thing}，{key}是{value}"),
        [_fact("{thing}", "rule", "{value}", "{key}")],
    ),
    "alias": (
        Words("People took to calling {who} by the name {value}", "众人从此管{who}叫{value}"),
        [_entity("character", aliases=["{value}"])],
    ),
    "trait": (
        Words("As for {who}, the {key} was {value}", "说起{who}，那{key}是{value}的"),
        [_fact("{who}", "trait", "{value}", "{key}")],
    ),
    "kin": (
        Words("By birth {other} was {value} to {who}", "论亲缘，{other}是{who}的{value}"),
        [_fact("{who}", "kin", "{value}", "{other}")],
    ),
    "goes": (
        Words("{who} packed a bag and travelled to {place}", "{who}收拾行李，动身去了{place}"),
        [_fact("{who}", "place", "{place}", changed=True), _use("acts")],
    ),
    "speaks": (Words("{who} spoke up at the supper table", "晚饭时，{who}在席上开了口"), [_use("acts")]),
    "dies": (
        Words("{who} took to bed and died of a fever", "{who}染了病，不久就死了"),
        [_fact("{who}", "life", "dead", changed=True)],
    ),
    "mourns": (Words("{who} knelt and lit a candle for {other}", "{who}跪下来，给{other}上了一炷香"), [_use("acts")]),
    "gives": (
        Words("{who} handed the {thing} over to {other}", "{who}亲手把{thing}交给了{other}"),
        [_fact("{thing}", "holder", "{other}", changed=True)],
    ),
    "uses": (Words("{who} made good use of the {thing}", "情急之下，{who}使出了{thing}"), [_use("handles", "{thing}")]),
    "hides": (
        Words("{who} alone had ever seen the {matter}", "镇上只有{who}亲眼见过{matter}"),
        [_move("secret", "hidden", text="{sentence}"), _learns("{who}")],
    ),
    "tells": (
        Words("{who} told {other} all about the {matter}", "{who}把{matter}的事告诉了{other}"),
        [_use("knows", "{matter}"), _learns("{other}", "{who}")],
    ),
    "knows": (
        Words("{who} let slip a word about the {matter}", "{who}无意间提到了{matter}"),
        [_use("knows", "{matter}")],
    ),
    "reveals": (
        Words("{who} told the whole town about the {matter}", "{who}当众说破了{matter}"),
        [_move("secret", "revealed")],
    ),
    "borrows": (
        Words("{who} borrowed from {other} against the {matter}", "{who}押上{matter}，向{other}借了钱"),
        [_move("cost", "incurred", text="{sentence}", debtor="{who}", creditor="{other}")],
    ),
    "repays": (
        Words("{who} paid {other} and redeemed the {matter}", "{who}还清{other}的钱，赎回了{matter}"),
        [_move("cost", "settled")],
    ),
    "wants": (
        Words("{who} swore an oath to win the {matter}", "{who}发誓，一定要拿到{matter}"),
        [_move("desire", "opened", text="{sentence}")],
    ),
    "wins": (
        Words("{who} won the {matter} at long last", "几经周折，{who}拿到了{matter}"),
        [_move("desire", "fulfilled")],
    ),
    "plants": (
        Words("{who} could make nothing of the {matter}", "{who}怎么也想不通{matter}"),
        [_move("thread", "planted", text="{sentence}")],
    ),
    "pays": (
        Words("{who} saw the meaning of the {matter}", "到这时，{who}总算看懂了{matter}"),
        [_move("thread", "paid")],
    ),
}
_FRAMES: dict[Frame, Words] = {
    "dream": Words("In a dream: ", "梦里："),
    "flashback": Words("Years before: ", "多年以前："),
    "speech": Words("A rumour went: ", "有人传言："),
    "present": Words("", ""),
}
_STOP = Words(".", "。")


@dataclass(frozen=True)
class Line:
    kind: str
    slots: dict[str, str]
    frame: Frame = "present"

    def text(self, language: Language) -> str:
        said = _KINDS[self.kind][0].say(language).format(**self.slots)
        return _FRAMES[self.frame].say(language) + said + _STOP.say(language)

    def records(self, language: Language) -> Records:
        values = self.slots | {"sentence": self.text(language)}

        def filled(value: Any) -> Any:
            if isinstance(value, list):
                return [filled(part) for part in value]
            return value.format(**values) if isinstance(value, str) else value

        return [
            (name, {field: filled(value) for field, value in fields.items()} | {"frame": self.frame})
            for name, fields in _KINDS[self.kind][1]
        ]


def read_line(paragraph: str, language: Language) -> Line | None:
    frame = next(name for name, opening in _FRAMES.items() if paragraph.startswith(opening.say(language)))
    said = paragraph.removeprefix(_FRAMES[frame].say(language))
    for kind, pattern in _patterns(language).items():
        if match := pattern.fullmatch(said):
            return Line(kind, match.groupdict(), frame)
    return None


@cache
def _patterns(language: Language) -> dict[str, re.Pattern[str]]:
    stop = re.escape(_STOP.say(language))
    return {
        kind: re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[\\w ]{1,40}?)", words.say(language)) + stop)
        for kind, (words, _) in _KINDS.items()
    }
