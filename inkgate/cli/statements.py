"""Story state in a Chinese author's words. Prompts, records and JSON keep the archivist's English terms."""

import re

from schemas.vocabulary import VOCABULARY
from schemas.words import Language


def _one_of(group: str) -> str:
    terms = (key.partition(".")[2] for key in VOCABULARY if key.startswith(f"{group}."))
    return f"(?P<{group}>{'|'.join(terms)})"


# The shapes that `Row.line` gives. The text is read, and not the row, since a rewrite's findings store only the text.
_ENTRY = re.compile(rf"{_one_of('ledger')} «(?P<name>.*?)» {_one_of('status')}(?:: |$)", re.DOTALL)
_ENTRY_FIELD = re.compile(rf"(?:(?<=\()|(?<=; )){_one_of('entry')}: ")
_AFTER_SUBJECT = re.compile(
    rf" · {_one_of('aspect')}(?:\((?P<key>.*?)\))?(?:: |$)"
    rf"| \({_one_of('type')}(?P<aliases>；.*?)?\)(?: |$)"
    rf"| {_one_of('stance')} «"
)
_FRAME = re.compile(rf" \[{_one_of('frame')}\]$")
_LIFE = re.compile(rf"^{_one_of('life')}(?![A-Za-z ])")


def worded(statement: str, language: Language) -> str:
    if language != "zh":
        return statement
    if found := _ENTRY.match(statement):
        rest = _ENTRY_FIELD.sub(lambda field: f"{_word(field, 'entry')}：", statement[found.end() :])
        return f"{_word(found, 'ledger')} «{found['name']}» {_word(found, 'status')}{'：' if rest else ''}{rest}"
    if not (found := _AFTER_SUBJECT.search(statement)):
        return statement
    subject, rest = statement[: found.start()], statement[found.end() :]
    if found["type"]:
        return f"{subject}（{_word(found, 'type')}{found['aliases'] or ''}）{rest}"
    if found["stance"]:
        return f"{subject} {_word(found, 'stance')} «{rest}"
    return _fact(subject, found, _FRAME.sub(lambda frame: f"（{_word(frame, 'frame')}）", rest))


def _fact(subject: str, found: re.Match[str], value: str) -> str:
    aspect, key, label = found["aspect"], found["key"], _word(found, "aspect")
    if key:
        label = key if aspect == "trait" else f"{label}（{key}）"
    if aspect == "life":
        value = _LIFE.sub(lambda life: _word(life, "life"), value)
    said = f"{label}：{value or '不再如此'}"
    return said if (subject, aspect) == ("story", "time") else f"{subject} · {said}"


def _word(found: re.Match[str], group: str) -> str:
    return VOCABULARY[f"{group}.{found[group]}"].zh
