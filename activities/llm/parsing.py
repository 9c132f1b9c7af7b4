"""Reading what a model sent back."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

import json_repair
from pydantic import BaseModel, ValidationError

from schemas.base import storable
from schemas.errors import faults

A = TypeVar("A", bound=BaseModel)

_TAG = "(?:think|thinking|thought|reasoning)"
_THOUGHT = re.compile(rf"<{_TAG}>.*?(?:</{_TAG}>|\Z)", re.DOTALL | re.IGNORECASE)
_OPENED_BY_TEMPLATE = re.compile(rf"\A.*</{_TAG}>", re.DOTALL | re.IGNORECASE)
_OBJECT_START = re.compile(r"""\{\s*(?:["'“]|\w+\s*:)""")
_CURLY_DELIMITER = re.compile(r"(?<=[{\[,:])(\s*)“|”(?=\s*[:,}\]])")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"', re.DOTALL)


def without_reasoning(text: str) -> str:
    return _OPENED_BY_TEMPLATE.sub("", _THOUGHT.sub("", text)).strip()


def read_answer(text: str, shape: type[A]) -> A:
    """Raise ValueError, in words that the model can act on, unless the text holds one whole answer."""
    text = without_reasoning(text)
    answers, errors = [], []
    for data in _objects(text):
        try:
            answers.append(shape.model_validate(storable(data)))
        except ValidationError as error:
            errors.append((bool(isinstance(data, dict) and data.keys() & shape.model_fields.keys()), faults(error)))
    # A well-formed example must not stand in for the real answer beside it, however broken that is.
    if attempts := [fault for meant, fault in errors if meant or not answers]:
        raise ValueError(attempts[-1])
    if not answers:
        raise ValueError("it holds no JSON object" if text else "it is blank")
    if any(answer != answers[0] for answer in answers):
        raise ValueError("it holds several different JSON objects; give one")
    return answers[0]


def _objects(text: str) -> Iterator[Any]:
    at = 0
    while match := _OBJECT_START.search(text, at):
        try:
            data, at = json.JSONDecoder(strict=False).raw_decode(text, match.start())
        except (ValueError, RecursionError):
            yield _repaired(text[match.start() :])
            return
        yield data


def _repaired(text: str) -> Any:
    """Mend quotes, commas and literals. json-repair would also close a cut-off object, so that is ruled out first."""
    end = text.rfind("}") + 1
    body, rest = text[:end], text[end:]
    if '"' not in body.partition(":")[0]:
        body = _CURLY_DELIMITER.sub(lambda match: (match[1] or "") + '"', body)
    bare = _STRING.sub("", body)
    balanced = bare.count("{") == bare.count("}") and bare.count("[") == bare.count("]")
    if not body or not balanced or re.match(r"\s*[,\]]", rest) or "{" in rest:
        raise ValueError("the JSON is cut off, or its brackets do not match")
    with suppress(RecursionError):
        data = json_repair.loads(body)
        # Repair may not swallow anything: every object in the text must be an object in the result.
        if isinstance(data, dict) and _count_objects(data) == bare.count("{"):
            return data
    raise ValueError("it is not valid JSON")


def _count_objects(data: Any) -> int:
    if isinstance(data, dict):
        return 1 + sum(map(_count_objects, data.values()))
    return sum(map(_count_objects, data)) if isinstance(data, list) else 0
