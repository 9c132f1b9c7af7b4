"""The JSON that models are asked for. Output follows key order, so evidence always comes before a verdict."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from schemas.base import NonBlank
from schemas.findings import Category, Severity

_Upper = BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value)
_Lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
_Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
_Paragraph = Annotated[int, BeforeValidator(lambda value: value or 0)]


class Answer(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Direction(Answer):
    title: NonBlank
    summary: NonBlank
    objective: NonBlank
    viewpoint: NonBlank
    time: NonBlank
    location: NonBlank
    cast: list[NonBlank]
    beats: list[NonBlank] = Field(min_length=1)
    required_changes: list[NonBlank]
    forbidden_changes: list[NonBlank]
    exit_state: NonBlank
    risk: _Text


class Directions(Answer):
    options: list[Direction] = Field(min_length=1)
    why: _Text
    recommended: int


class Claim(Answer):
    paragraph: _Paragraph
    quote: _Text
    cites: _Text
    issue: NonBlank
    breach: Annotated[Literal["contract", "canon", "limits", "none"], _Lower]
    category: Annotated[Category, _Lower]
    severity: Annotated[Severity, _Upper]
    fix: _Text


class Claims(Answer):
    findings: list[Claim]


class SeenEvent(Answer):
    paragraph: _Paragraph
    quote: _Text
    subject: NonBlank
    action: NonBlank
    object: _Text


class Extraction(Answer):
    events: list[SeenEvent]
    summary: NonBlank


class JointAudit(Claims, Extraction):
    pass


class Edit(Answer):
    action: Annotated[Literal["replace", "insert_after", "cut"], _Lower]
    paragraph: int
    text: _Text


class Patch(Answer):
    edits: list[Edit] = Field(min_length=1)


class Verdict(Answer):
    paragraph: _Paragraph
    quote: _Text
    reason: NonBlank
    upheld: bool
