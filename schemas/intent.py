"""The files in `intent/`: what the author wants, kept apart from what a model has proposed."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from schemas.base import NonBlank, Record
from schemas.errors import Wrong
from schemas.field_names import FIELD_NAMES
from schemas.pipeline import Mode
from schemas.words import _

Ratio = Annotated[float, Field(ge=0, le=1)]


def check_order(record: Record, low: str, high: str) -> None:
    lower, upper = getattr(record, low), getattr(record, high)
    if lower and upper and lower > upper:
        by_key = _("{low} ({lower}) is above {high} ({upper})", low=low, lower=lower, high=high, upper=upper)
        label = FIELD_NAMES.get(high, _("The upper limit"))
        by_label = _("{lower} is above “{label}”, which is {upper}.", lower=lower, label=label, upper=upper)
        raise Wrong(by_key, low, in_a_form=by_label)


class LengthRange(Record):
    """Counted by the book's length rule. The field names are CanonLoom's."""

    min_cjk: NonNegativeInt | None = None
    max_cjk: NonNegativeInt | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        check_order(self, "min_cjk", "max_cjk")
        return self


class RatioRange(Record):
    min: Ratio | None = None
    max: Ratio | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        check_order(self, "min", "max")
        return self


class AuthorSetup(Record):
    schema_version: Literal["0.1"] = "0.1"
    project_title: str
    language: str = "zh-CN"
    premise: str | None = ""
    genre: str | None = ""
    subgenres: list[str] = []
    audience: str | None = ""
    pov: str | None = ""
    tense: str | None = ""
    tone: list[str] = []
    content_boundaries: list[NonBlank] = []
    chapter_length: LengthRange | None = Field(default_factory=LengthRange)
    dialogue_ratio: RatioRange | None = Field(default_factory=RatioRange)
    exact_limits: bool | None = None
    """Whether a near miss of a number blocks, as a wide one does."""
    automation_mode: Mode = "standard"
    author_notes: str | None = ""
    author_confirmed: bool
    confirmed_at: str | None = None


class Rhythm(Record):
    min_avg_sentence_cjk: float | None = None
    max_avg_sentence_cjk: float | None = None
    min_avg_paragraph_cjk: float | None = None
    max_avg_paragraph_cjk: float | None = None
    max_long_sentence_cjk: float | None = None


class Dialogue(Record):
    min_ratio: Ratio | None = None
    max_ratio: Ratio | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        check_order(self, "min_ratio", "max_ratio")
        return self


class Surface(Record):
    forbidden_terms: list[NonBlank] = []
    forbidden_punctuation: list[NonBlank] = []


class StyleProfile(Record):
    schema_version: Literal["0.1"] = "0.1"
    profile_id: str = "default"
    name: str = "default"
    description: str | None = ""
    narrative: dict[str, Any] = {"distance": "", "register": "", "voice_keywords": [], "avoid_tendencies": []}
    rhythm: Rhythm = Field(default_factory=Rhythm)
    dialogue: Dialogue = Field(default_factory=Dialogue)
    surface: Surface = Field(default_factory=Surface)
    review_questions: list[str] = []


class Recognition(Record):
    """What a model believes about the book. None of it binds until the author confirms it."""

    schema_version: Literal["0.1"] = "0.1"
    status: Literal["PENDING", "PROPOSED", "AUTHOR_CONFIRMED", "REJECTED"] = "PENDING"
    source_refs: list[str] = []
    extracted: dict[str, Any] = {}
    unresolved_questions: list[Any] = []
