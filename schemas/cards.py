"""The front matter of a card and of a ledger entry, as an author may write it."""

import unicodedata
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, NonNegativeInt

from schemas.base import NonBlank, Record
from schemas.delta import EntityType


def _as_text(value: Any) -> Any:
    if value is None or isinstance(value, dict | list):
        return "" if value is None else value
    # macOS may save an accent as a character of its own, and a name so spelled would be found in no chapter.
    return unicodedata.normalize("NFC", str(value)).strip()


def _as_list(value: Any) -> Any:
    if isinstance(value, str):
        value = value.replace("、", ",").replace("，", ",").split(",")
    return [text for entry in value or [] if (text := _as_text(entry))] if isinstance(value, list | None) else value


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[NonBlank, BeforeValidator(_as_text)]
Names = Annotated[list[NonBlank], BeforeValidator(_as_list)]
Table = Annotated[dict[Name, Text], BeforeValidator(lambda value: value or {})]


class Card(Record):
    name: Name
    type: Annotated[EntityType, BeforeValidator(lambda value: value or "other")] = "other"
    aliases: Names = []
    description: Text = ""
    life: Annotated[Literal["alive", "dead", ""], BeforeValidator(_as_text)] = ""
    place: Text = ""
    holder: Text = ""
    traits: Table = {}
    status: Table = {}
    kin: Table = {}
    relations: Table = {}
    rules: Table = {}


class LedgerEntry(Record):
    name: Name
    status: Text = ""
    text: Text = ""
    weight: Literal["major", "minor"] | None = None
    due: NonNegativeInt | None = None
    debtor: Text = ""
    creditor: Text = ""
    gain: Text = ""
    trigger: Text = ""
    reader_knows: bool | None = None
    who: Table = {}
    """For a secret: each person's stance, as `knows` or `believes: what they think`."""
