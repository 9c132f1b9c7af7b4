"""The JSON that a model is asked for when it studies a novel."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from schemas.base import NonBlank
from schemas.replies import Answer
from schemas.study import HookKind, Pace, PayoffKind


def _unless_none(value: object) -> object:
    """Models write "there is none" as null, as {}, or as a kind of its own."""
    if not isinstance(value, dict):
        return None if not value or value == "none" else value
    kind = str(value.get("kind") or "none").strip().lower()
    return None if kind == "none" else value | {"kind": kind}


_List = BeforeValidator(lambda value: value or [])


class Sighting(Answer):
    paragraph: int
    quote: str
    note: NonBlank


class HookSighting(Sighting):
    kind: HookKind


class PayoffSighting(Sighting):
    kind: PayoffKind


class PaceSighting(Sighting):
    level: Pace


class QuestionSighting(Sighting):
    major: bool = False


class DissectionReply(Answer):
    summary: NonBlank
    hook: Annotated[HookSighting | None, BeforeValidator(_unless_none)]
    payoff: Annotated[PayoffSighting | None, BeforeValidator(_unless_none)]
    pace: PaceSighting
    opens: Annotated[list[QuestionSighting], _List]
    answers: Annotated[list[Sighting], _List]


class ArcReply(Answer):
    first: int
    peak: int
    title: NonBlank
    summary: NonBlank


class Closing(Answer):
    thread: str
    answer: str


class LinksReply(Answer):
    repeats: Annotated[list[str], _List]
    closed: Annotated[list[Closing], _List]
    arcs: list[ArcReply] = Field(min_length=1)
