"""Reading what a model sent back."""

import json
import re
from collections import Counter
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import json_repair
from pydantic import BaseModel, ValidationError

from schemas.base import storable
from schemas.errors import Wrong, faults
from schemas.words import Words, _

A = TypeVar("A", bound=BaseModel)

_TAG = "(?:think|thinking|thought|reasoning)"
_THOUGHT = re.compile(rf"<{_TAG}>.*?(?:</{_TAG}>|\Z)", re.DOTALL | re.IGNORECASE)
_OPENED_BY_TEMPLATE = re.compile(rf"\A.*</{_TAG}>", re.DOTALL | re.IGNORECASE)
_ANY_TAG = re.compile(rf"<(?P<closing>/)?{_TAG}>", re.IGNORECASE)
_LANDMARK = re.compile(
    rf"""(?P<thought>{_THOUGHT.pattern})|(?P<end></{_TAG}>)|\{{\s*(?:["'“]|\w+\s*:|\Z)""",
    re.DOTALL | re.IGNORECASE,
)
_GOES_ON = re.compile(r"""[\s\]}]*,\s*(?:["'“{]|\Z)""")
_CURLY_DELIMITER = re.compile(r"(?<=[{\[,:])(\s*)“|”(?=\s*[:,}\]])")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*(?:"|\\?\Z)', re.DOTALL)
_NOT_CONTENT = re.compile(r"\\u[0-9a-f]{4}|\\.|\b(?:none|null)\b|\W|_", re.DOTALL)
_CUT = _("the JSON is cut off, or its brackets do not match")
_LONGEST_TO_REPAIR = 100_000


class _Repeated(Exception):
    pass


def without_reasoning(text: str) -> str:
    # A file with a NUL in it is not read as text.
    return _OPENED_BY_TEMPLATE.sub("", _THOUGHT.sub("", text.replace("\0", ""))).strip()


def unfinished_without_reasoning(text: str) -> str:
    """A reply that is still coming may end in the first half of a tag."""
    return without_reasoning(re.sub(r"</?[a-zA-Z]*\Z", "", text))


def opens_in_thought(text: str) -> bool:
    """Whether the server's template had opened a thought, so that only its end is marked."""
    return bool((first := _ANY_TAG.search(text)) and first["closing"])


def read_answer(text: str, shape: type[A]) -> A:
    """Raise ValueError, in words that the model can act on, unless the text holds one whole answer."""
    try:
        objects = [storable(_without_nul(data)) for data in _objects(text)]
    except RecursionError:
        raise Wrong(_("it is nested too deeply")) from None
    answers, errors = [], []
    for data in objects:
        try:
            answers.append(shape.model_validate(data))
        except ValidationError as error:
            errors.append((bool(data.keys() & _field_names(shape)), faults(error)))
    # A well-formed example must not stand in for the real answer beside it, however broken that is.
    if attempts := [fault for meant, fault in errors if meant or not answers]:
        raise Wrong(attempts[-1])
    if not answers:
        raise Wrong(_("it holds no JSON object") if without_reasoning(text) else _("it is blank"))
    if any(answer != answers[0] for answer in answers):
        raise Wrong(_("it holds several different JSON objects; give one"))
    return answers[0]


@cache
def _field_names(shape: type[BaseModel]) -> set[str]:
    """At any depth: a finding that has strayed out of its list is still part of the answer."""
    schema = shape.model_json_schema()
    return {name for part in (schema, *schema.get("$defs", {}).values()) for name in part.get("properties", {})}


def _objects(text: str) -> list[dict[str, Any]]:
    """Those outside the reasoning. A tag inside one of their strings is only text."""
    decoder, found, at = json.JSONDecoder(strict=False, object_pairs_hook=_unrepeated), list[Any](), 0
    fault: Words | None = None
    while match := _LANDMARK.search(text, at):
        at = match.end()
        if match["end"]:  # The chat template had opened it, so all before it was reasoning.
            found, fault = [], None
        elif not match["thought"]:
            try:
                data, at = decoder.raw_decode(text, match.start())
                found.append(data)
                fault = _CUT if _GOES_ON.match(text, at) else fault
            except (ValueError, RecursionError, _Repeated) as error:
                if (tag := _ANY_TAG.search(text, at)) and tag["closing"]:
                    at = tag.start()
                    continue
                fault = _("it gives {key} twice; give it once", key=error) if isinstance(error, _Repeated) else fault
                found += [] if fault else [_repaired(text[match.start() :])]
                break
    if fault:
        raise Wrong(fault)
    return found


def _unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The last would win, and an empty list of findings could wipe out a full one."""
    data = dict(pairs)
    for key, value in pairs if len(data) < len(pairs) else ():
        if data[key] != value:
            raise _Repeated(json.dumps(key[:40]))
    return data


def _repaired(text: str) -> Any:
    """Mend quotes, commas and literals. json-repair would also close a cut-off object, so that is ruled out first."""
    text = _THOUGHT.sub("", text) if not text.rstrip("` \n").endswith("}") else text
    end = text.rfind("}") + 1
    body, rest = text[:end], text[end:]
    if '"' not in body.partition(":")[0]:
        body = _CURLY_DELIMITER.sub(lambda match: (match[1] or "") + '"', body)
    bare = _STRING.sub("", body)
    balanced = bare.count("{") == bare.count("}") and bare.count("[") == bare.count("]")
    if not body or not balanced or re.match(r"\s*[,\]]", rest) or "{" in rest:
        raise Wrong(_CUT)
    if re.search(r"[\[{,]\s*(?:\.\.|…)", bare):
        raise Wrong(_("it has an ellipsis where entries should be; give them all"))
    with suppress(RecursionError, ValueError):
        data = json_repair.loads(body) if len(body) <= _LONGEST_TO_REPAIR else None
        # Repair may not swallow anything: every object and every letter in the text must be in the result.
        if isinstance(data, dict) and _count_objects(data) == bare.count("{") and not _lost(body, data):
            return data
    raise Wrong(_("it is not valid JSON"))


def _lost(body: str, data: Any) -> Counter[str]:
    before, after = (_NOT_CONTENT.sub("", text.lower()) for text in (body, json.dumps(data, ensure_ascii=False)))
    return Counter(before) - Counter(after)


def _count_objects(data: Any) -> int:
    if isinstance(data, dict):
        return 1 + sum(map(_count_objects, data.values()))
    return sum(map(_count_objects, data)) if isinstance(data, list) else 0


def _without_nul(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _without_nul(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_without_nul(value) for value in data]
    return data.replace("\0", "") if isinstance(data, str) else data
