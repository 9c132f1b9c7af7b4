"""Reading what an author typed as what they plainly meant, guided by the model that it must fit.

What is not plain is left as it is, for validation to refuse by name. Stored records never pass through here.
"""

import json
import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from schemas.cards import Card, LedgerEntry
from schemas.contract import Contract
from schemas.errors import Wrong
from schemas.intent import AuthorSetup, Dialogue, StyleProfile, Surface
from schemas.plans import Outline
from schemas.settings import BookSettings
from schemas.spellings import meant
from schemas.words import _

TYPED = (AuthorSetup, StyleProfile, Contract, BookSettings, Outline, Card, LedgerEntry)
_CANONLOOMS: dict[type[BaseModel], str] = {
    AuthorSetup: "review_profile",
    Dialogue: "dialogue_must_change",
    Surface: "required_patterns",
    Contract: "open_questions causal_change character_agency reveal_updates reader_effect status engine "
    "style_profile_ref current_reader_question lu_zhao_choice visible_cost ending_consequence schema_version",
}
"""The fields that CanonLoom's own files have, and Inkgate keeps without reading."""
_OF_NAMES = ("aliases", "cast", "closes", "tone", "subgenres")
_MAY_HOLD_COMMAS = ("forbidden_terms", "forbidden_punctuation")
_NOTHING = ("", "null", "none", "~", "-", "无", "無")
# 3.000 may be three or three thousand, so it is not read here.
_NUMBER = re.compile(
    r"(?:第|chapter|ch\.?|[$¥€£#])? ?(?P<digits>\d{1,3}(?:[, _]\d{3})+|\d{1,15})(?P<fraction>\.(?!\d{3}$)\d{1,9})? ?"
    r"(?P<scale>[%k千万萬]?) ?(?:章|字|词|元|chapters?|words|characters|tokens)?"
)
_SCALES: dict[str, int | Decimal] = {"": 1, "%": Decimal("0.01"), "k": 1000, "千": 1000, "万": 10_000, "萬": 10_000}
_PAIRS = ('""', "''", "“”", "‘’", "„“", "””", "「」", "『』", "«»")
_QUOTED = "|".join(f"{pair[0]}[^{pair[1]}]*{pair[1]}" for pair in _PAIRS)
_ENTRY = re.compile(rf"\s*+((?:{_QUOTED})(?=\s*(?:[,，、;；]|$))|(?:[(（][^()（）]*[)）]|[^,，、;；\n])+)")
_MARKS = str.maketrans("，、：＝｛｝［］【】＃\xa0\u3000\u200b０１２３４５６７８９", ",,:={}[][]#   0123456789")
_TOKEN = re.compile(
    r"""(?:"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')(?=\s*+(?:[,，、:：=＝.#\]}】］｝]|$))|#.*"""
    r"""|["“”„＂](?P<curly>(?:[^"“”＂\n]|“[^“”\n]*+”)*+)["“”＂]"""
    r"|(?P<last_comma>[,，](?=\s*+[\]}】］｝]))|(?P<bare>[\u3400-\u9fff]+)|(?P<mark>[^\x00-\x7f])",
    re.MULTILINE,
)


def as_meant(model: type[BaseModel], data: Any) -> Any:
    """The same data under the model's own names and types. Fields that it does not know are kept as they are."""
    return _value(model, data, "")


def unread(record: BaseModel) -> Iterator[str]:
    """The keys that nothing reads, each after those that it stands under. One that begins with _ or $ is a remark."""
    kept = _CANONLOOMS.get(type(record), "").split()
    yield from (key for key in record.model_extra or {} if not key.startswith(("_", "$")) and not meant(key, kept))
    for name in type(record).model_fields:
        for inner in value if isinstance(value := getattr(record, name), list) else [value]:
            if isinstance(inner, BaseModel):
                yield from (f"{name}.{key}" for key in unread(inner))


def table_of(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A key that is typed twice loses neither value: `as_meant` joins the two, or refuses them."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        table[f"{key}\0{len(table)}" if key in table else key] = value
    return table


def straightened(text: str, *, toml: bool) -> str:
    """JSON or TOML with plain marks wherever they stand outside a string, and no comma before a closing bracket."""

    def straight(found: re.Match[str]) -> str:
        if (words := found["curly"]) is not None or (toml and (words := found["bare"])):
            return json.dumps(words, ensure_ascii=False)
        if found["mark"]:
            return found["mark"].translate(_MARKS)
        return "" if found["last_comma"] else found[0]

    return _TOKEN.sub(straight, text)


def unquoted(text: str) -> str:
    inner = text[1:-1]
    return inner if len(text) > 1 and text[0] + text[-1] in _PAIRS and text[-1] not in inner else text


def _value(kind: Any, value: Any, field: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _value(arguments[0], value, field)
    if origin in (Union, UnionType):
        if NoneType in arguments and str not in arguments and str(value).strip().casefold() in _NOTHING:
            return None
        return None if value is None else _value(arguments[0], value, field)
    if origin is Literal:
        return meant(str(value), map(str, arguments)) or value
    if origin is list:
        entries = _entries(value, field)
        return [_value(arguments[0], entry, "") for entry in entries] if isinstance(entries, list) else value
    if origin is dict:
        names = get_args(arguments[0]) if get_origin(arguments[0]) is Literal else ()
        return _table(value, dict.fromkeys(names, arguments[1]), arguments[1])
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return _record(kind, value)
    return _scalar(kind, value, field)


def _record(model: type[BaseModel], value: Any) -> Any:
    fields = model.model_fields
    if len(fields) == 2 and meant("min", fields):
        bounds = re.split("[-–—~～－到至]|to", value) if isinstance(value, str) else value
        value = dict(zip(fields, bounds, strict=True)) if isinstance(bounds, list) and len(bounds) == 2 else value
    table = _table(value, {name: field.annotation for name, field in fields.items()}, Any)
    if not isinstance(table, dict):
        return table
    # A field that is left blank is one that is not set.
    return {
        name: value
        for name, value in table.items()
        if value != "" or name not in fields or fields[name].is_required() or fields[name].annotation not in (int, bool)
    }


def _table(value: Any, kinds: dict[str, Any], otherwise: Any) -> Any:
    parts = [] if value in ("", None) else value if isinstance(value, list) else [value]
    if not all(isinstance(part, dict) for part in parts):
        return value
    table: dict[str, Any] = {}
    for key, typed in (pair for part in parts for pair in part.items()):
        name = meant(key := key.partition("\0")[0].replace("\xa0", " ").strip(), kinds) or key
        table[name] = _joined(name, table.get(name), _value(kinds.get(name, otherwise), typed, name))
    return table


def _joined(name: str, first: Any, second: Any) -> Any:
    if first in (None, "") or first == second:
        return second
    if second in (None, ""):
        return first
    if isinstance(first, list) and isinstance(second, list):
        return first + [entry for entry in second if entry not in first]
    if isinstance(first, dict) and isinstance(second, dict):
        return {key: _joined(key, first.get(key), second.get(key)) for key in first | second}
    raise Wrong(_("{name} is given twice, with different values", name=name), name)


def _entries(value: Any, field: str) -> Any:
    if value in ("", None):
        return []
    if isinstance(value, str) and field not in _MAY_HOLD_COMMAS:
        return _names(value) if field in _OF_NAMES else [value]
    if isinstance(value, list) and field in ("aliases", "cast"):
        return [name for entry in value for name in (_names(entry) if _holds_several(entry) else [entry])]
    return value


def _holds_several(entry: object) -> bool:
    """A plain comma may be part of a name that stands alone in a list, as in `Smith, John`."""
    return isinstance(entry, str) and any(mark in entry for mark in "，、；")


def _names(text: str) -> list[str]:
    bracketed = re.fullmatch(r"\s*[\[【［〔(（](.*)[\]】］〕)）]\s*", text, re.DOTALL)
    listed = re.sub(r"[】］\]]\s*[,，、]?\s*[【［\[]", ",", bracketed[1]) if bracketed else text
    listed = re.sub(r"(?<=[\u3400-\u9fff])[ \u3000/／]+(?=[\u3400-\u9fff])|(?<=[”」])\s*(?=[“「])", ",", listed)
    return [name for entry in _ENTRY.findall(listed) if (name := unquoted(entry.strip()))]


def _scalar(kind: Any, value: Any, field: str) -> Any:
    if kind is str and isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        return ", ".join(value)
    if kind is str and type(value) in (int, float):
        return str(value)
    if not isinstance(value, str):
        return value
    if kind is str:
        return "en" if field == "language" and value.strip() in ("英文", "英语", "英語") else value.replace("\xa0", " ")
    if kind is bool:
        return {"true": True, "false": False}.get(meant(value, ("true", "false")) or "", value)
    return _number(value, whole=kind is int) if kind in (int, float) else value


def _number(text: str, *, whole: bool) -> float | str:
    found = _NUMBER.fullmatch(unicodedata.normalize("NFKC", text).strip().casefold())
    if not found:
        return text
    number = Decimal(re.sub(r"\D", "", found["digits"]) + (found["fraction"] or "")) * _SCALES[found["scale"]]
    return int(number) if whole and number == int(number) else float(number)
