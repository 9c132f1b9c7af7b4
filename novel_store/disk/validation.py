"""Loading a file into a model, with errors that name the file and the field."""

import json
import re
import tomllib
import unicodedata
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from manuscripts.decoding import decode, merged
from novel_store.disk.typed_values import TYPED, as_meant, straightened, table_of
from schemas.base import storable
from schemas.errors import InkgateError, Wrong, faults, system_fault
from schemas.form_errors import Invalid, field_faults
from schemas.words import NOTHING, Words, _, sentences

_PLACE = re.compile(r"line (\d+),? column (\d+)")
_FILES = (".json", ".toml", ".md")

M = TypeVar("M", bound=BaseModel)


def read_text(path: Path, name: str, *, record: bool = False) -> str:
    """A missing file is an error, never an empty text. A `record` is what it is; anything else must be merged."""
    try:
        text = decode(path.read_bytes(), name)
    except FileNotFoundError:
        raise InkgateError(_("{name} is missing. Check the path, or restore the file.", name=name)) from None
    except OSError as error:
        raise InkgateError(
            _(
                "{name} cannot be read ({why}). Check that it is a file that you may open.",
                name=name,
                why=system_fault(error),
            )
        ) from None
    return text if record else merged(text, name)


def parse(text: str, name: str, *, typed: bool = False) -> Any:
    """Parse TOML or JSON, by the file's suffix. In a text that an author `typed`, marks may be an input method's."""
    kind = "TOML" if name.endswith(".toml") else "JSON"
    loads = tomllib.loads if kind == "TOML" else partial(_json, typed=typed)
    if typed:
        with suppress(ValueError, RecursionError):
            return loads(text)
        text = straightened(merged(text, name), toml=kind == "TOML")
    try:
        return loads(text)
    except (ValueError, RecursionError) as error:
        merged(text, name)
        what = _("{name} is not valid {kind}: {error}.", name=name, kind=kind, error=_syntax_fault(error))
        raise InkgateError(sentences(what, _look_alike(text, str(error)), _("Mend it there and try again."))) from None


def _syntax_fault(error: Exception) -> Words:
    """The parsers speak only English, so a Chinese author is told the place alone."""
    said = _("it cannot be read")
    if place := _PLACE.search(str(error)):
        said = _("see line {line}, column {column}", line=place[1], column=place[2])
    return said._replace(en=str(error))


def _look_alike(text: str, error: str) -> Words:
    """A full-width comma or a no-break space looks right to whoever is sent to that line."""
    place = _PLACE.search(error)
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    if found.isascii() or found.isalnum():
        return NOTHING
    called = f"«{found}» ({unicodedata.name(found, ascii(found))})"
    return _("It has {character} where a plain one belongs.", character=called)


def _json(text: str, *, typed: bool) -> Any:
    data = json.loads(text, object_pairs_hook=table_of if typed else None)
    return storable(data) if "\\u" in text else data


def validate(model: type[M], data: object, name: str, *, about: Words = NOTHING) -> M:
    """`name` is the file that the data is from, or whatever else gave it. `about` introduces a form's faults."""
    try:
        return model.model_validate(plainly(model, data, name) if model in TYPED else data)
    except ValidationError as error:
        refusal = _refusal(name, faults(error))
        raise (refusal if name.endswith(_FILES) else Invalid(refusal.words, field_faults(error), about)) from None


def plainly(model: type[BaseModel], data: object, name: str) -> Any:
    """What an author typed, under the model's own names, for a caller that will change it and write it back."""
    try:
        return as_meant(model, data)
    except Wrong as error:
        raise _refusal(name, error.words) from None


def _refusal(name: str, why: Words) -> InkgateError:
    return InkgateError(_("{name}: {why}. Mend it and try again.", name=name, why=why))


def load(model: type[M], text: str, name: str) -> M:
    return validate(model, parse(text, name, typed=model in TYPED), name)


def read_model(model: type[M], path: Path, name: str) -> M:
    return load(model, read_text(path, name), name)
